/* An amount per second of its step or span. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"at_end", RL_PARAMETER_FLAG, false}, /* as a sample at the later time */
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_step_drop(step, plan, RL_STRINGS("_tilt"));
    if (rl_step_flag(step, "at_end")) {
        rl_step_drop(step, plan, RL_STRINGS("_start", "_end"));
        rl_step_add(step, plan, RL_STRINGS("_time"));
    }
    return rl_step_needs(step->inputs.items[0], RL_STRINGS("_start", "_end", "_value"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    (void)arena;
    return rl_step_flag(step, "at_end") ? "divide by the step's seconds, as a sample at its end"
                                        : "divide by the span's seconds";
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_input(stage, step);
    rl_held_then(stage, &rows, (rl_op){RL_OP_RATE, .slot = rl_held_slot(&rows, "_value")});
    rows.of_steps = !rl_step_flag(step, "at_end");
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(
        stage, "%s WHERE _end > _start",
        rl_map(stage, step,
               RL_STRINGS("_time", "_end", "_value", "_value / ((_end - _start) / 1e6)")));
}

const rl_step_kind rl_step_rate = {
    .op = "rate",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
