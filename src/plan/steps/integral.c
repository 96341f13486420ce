/* A gauge times seconds over each step between neighbouring samples, along the straight line. */
#include "plan/review.h"
#include "plan/series.h"

static const rl_parameter parameters[] = {
    {"series", RL_PARAMETER_COLUMNS, true},
    {"clock", RL_PARAMETER_CLOCK, true},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    return rl_derive_series(step, plan, RL_STRINGS("_start", "_end", "_value", "_tilt"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "integrate between neighbouring samples of each %s",
                     rl_step_words(arena, step, "series", "series"));
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    return rl_held_steps(stage, step, (rl_op){.kind = RL_OP_INTEGRAL});
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *held = rl_held_query(stage, step);
    if (held)
        return held;
    return rl_sql(stage, "SELECT %s\nFROM %s WHERE _end - _start < %s",
                  rl_output(stage, step, "",
                            RL_STRINGS("_value", "(_last + _first) / 2 * ((_end - _start) / 1e6)",
                                       "_tilt", "(_last - _first) / 2 * ((_end - _start) / 1e6)")),
                  rl_series_pairs(stage, rl_series_of(stage, step)),
                  rl_integer(stage, rl_window_us(stage, rl_step_text(step, "clock"))));
}

const rl_step_kind rl_step_integral = {
    .op = "integral",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_PREPARED,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .orders = RL_FIRST_INPUT,
    .review = rl_review_gaps,
};
