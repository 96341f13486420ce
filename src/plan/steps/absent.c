/* Keeps the rows whose "column" is empty: those that a filter's "present" would not. */
#include "plan/stage.h"

static const rl_parameter parameters[] = {{"column", RL_PARAMETER_COLUMN, true}, {0}};

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "keep rows with no %s", rl_step_text(step, "column"));
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "SELECT * FROM %s WHERE %s IS NULL", rl_input(stage, step, 0),
                  rl_name(stage, rl_step_text(step, "column")));
}

const rl_step_kind rl_step_absent = {
    .op = "absent",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .describe = describe,
    .write = write,
};
