/* The amount in each step between neighbouring samples. If the input has a _residue it is a
 * counter, and this is its increase; otherwise each sample is the amount since the one before. */
#include "base/number.h"
#include "plan/review.h"
#include "plan/series.h"

static const rl_parameter parameters[] = {
    {"series", RL_PARAMETER_COLUMNS, true},
    {"clock", RL_PARAMETER_CLOCK, true},
    {"wraps_at", RL_PARAMETER_TEXT, false},
    {0},
};

static bool is_counter(const rl_step *step) {
    return rl_step_has(step->inputs.items[0], "_residue");
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    const char *wraps_at = rl_step_text(step, "wraps_at");
    double modulus = 0;
    if (wraps_at && !(rl_number_parse(&modulus, rl_slice_of(wraps_at)) && modulus > 0))
        return rl_step_fault(err, "'wraps_at' is not a positive number");
    return rl_derive_series(step, plan, RL_STRINGS("_start", "_end", "_value"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "take the %s between neighbouring samples of each %s",
                     is_counter(step) ? "counter's increase" : "amount",
                     rl_step_words(arena, step, "series", "series"));
}

static const char *are_neighbours(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "_end - _start < %s",
                  rl_integer(stage, rl_window_us(stage, rl_step_text(step, "clock"))));
}

static rl_count modulus_of(const rl_step *step) {
    const char *wraps_at = rl_step_text(step, "wraps_at");
    rl_slice digits = rl_slice_of(wraps_at ? wraps_at : "0");
    double number = 0;
    return (rl_count){rl_number_parse(&number, digits) ? number : 0, rl_number_residue(digits)};
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    return rl_held_steps(
        stage, step,
        (rl_op){is_counter(step) ? RL_OP_INCREASE : RL_OP_LATER, .modulus = modulus_of(step)});
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *held = rl_held_query(stage, step);
    if (held)
        return held;
    rl_series_input series = rl_series_of(stage, step);
    const char *value = is_counter(step) ? "_value" : "_last";
    const char *pairs = is_counter(step) ? rl_series_increases(stage, series, modulus_of(step))
                                         : rl_series_pairs(stage, series);
    return rl_sql(stage, "SELECT %s FROM %s WHERE %s AND %s IS NOT NULL",
                  rl_output(stage, step, "", RL_STRINGS("_value", value)), pairs,
                  are_neighbours(stage, step), value);
}

static rl_op_tally count_falls(rl_plan_stage *stage, const rl_step *step) {
    const rl_flow *flow = rl_held_of(stage, step).flow;
    if (flow)
        return rl_flow_tally(flow);
    const double *falls = rl_ask_numbers(
        stage, 2,
        rl_sql(stage, "SELECT count(*), count(_value) FROM %s WHERE _fell AND %s AND %s",
               rl_helper(stage, step, "pairs"), are_neighbours(stage, step),
               rl_in_range(stage, (rl_stretch){"_start", "_end"})));
    return (rl_op_tally){.resets = falls[0] - falls[1], .wraps = falls[1]};
}

static void review(rl_plan_stage *stage, const rl_step *step) {
    rl_review_gaps(stage, step);
    if (!is_counter(step))
        return;
    rl_op_tally falls = count_falls(stage, step);
    if (falls.resets > 0)
        rl_note(stage, "%s: %s, each leaving its step without a value", step->subject,
                rl_counted(stage, falls.resets, "counter reset"));
    if (falls.wraps > 0)
        rl_note(stage, "%s: %s at %s, allowed for", step->subject,
                rl_counted(stage, falls.wraps, "counter wrap"), rl_step_text(step, "wraps_at"));
}

const rl_step_kind rl_step_increase = {
    .op = "increase",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_PREPARED,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .orders = RL_FIRST_INPUT,
    .review = review,
};
