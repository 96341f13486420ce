/* All the rows of every input. A column that an input lacks is empty in its rows. */
#include "plan/stage.h"

static const rl_parameter parameters[] = {{0}};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    (void)err;
    RL_EACH (input, step->inputs)
        rl_step_add(step, plan, (*input)->columns);
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    (void)arena, (void)step;
    return "put the rows together";
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings parts = {0};
    RL_EACH (input, step->inputs) {
        rl_strings absent = {0};
        RL_EACH (column, step->columns)
            if (!rl_step_has(*input, *column)) {
                RL_PUSH(stage->arena, &absent, *column);
                RL_PUSH(stage->arena, &absent, "NULL");
            }
        RL_PUSH(stage->arena, &parts,
                rl_sql(stage, "SELECT %s FROM %s", rl_output(stage, step, "", absent),
                       rl_relation(stage, *input)));
    }
    return rl_union_all(stage, parts);
}

const rl_step_kind rl_step_append = {
    .op = "append",
    .least_inputs = 1,
    .most_inputs = SIZE_MAX,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
};
