/* Reads each series as a curve: its rows at one time become one, their mean. */
#include "plan/series.h"

static const rl_parameter parameters[] = {{"series", RL_PARAMETER_COLUMNS, true}, {0}};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    return rl_derive_series(step, plan, RL_STRINGS("_time", "_value"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "make one curve for each %s",
                     rl_step_words(arena, step, "series", "dataset"));
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    return rl_held_curve(stage, step->inputs.items[0], rl_step_list(stage->arena, step, "series"),
                         false);
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *held = rl_held_query(stage, step);
    if (held)
        return held;
    return rl_series_points(stage, rl_series_of(stage, step));
}

const rl_step_kind rl_step_curve = {
    .op = "curve",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .orders = RL_FIRST_INPUT,
};
