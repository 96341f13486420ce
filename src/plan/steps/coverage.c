/* For each row of the first input, the second's _value as a fraction of its own: the seconds that
 * samples cover, out of those that they might have. */
#include "plan/stage.h"

static const rl_parameter parameters[] = {{"on", RL_PARAMETER_KEYS, true}, {0}};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_step_drop(step, plan, RL_STRINGS("_rows"));
    return rl_step_needs(step->inputs.items[0], RL_STRINGS("_value"), err) &&
           rl_step_needs(step->inputs.items[1], RL_STRINGS("_value"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    (void)arena, (void)step;
    return "divide the time covered by the time expected";
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(
        stage, "%s LEFT JOIN %s c ON %s WHERE r._value > 0",
        rl_map(stage, step, RL_STRINGS("_value", "least(coalesce(c._value, 0) / r._value, 1e0)")),
        rl_input(stage, step, 1), rl_same(stage, "r", "c", rl_step_list(stage->arena, step, "on")));
}

const rl_step_kind rl_step_coverage = {
    .op = "coverage",
    .least_inputs = 2,
    .most_inputs = 2,
    .parameters = parameters,
    .effort = RL_EFFORT_SMALL,
    .derive = derive,
    .describe = describe,
    .write = write,
};
