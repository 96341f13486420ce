/* Adds to each row the value that a series of the second input has at the row's time, or at the end
 * of its step. It is missing where no sample lies within the clock's window. */
#include "plan/review.h"
#include "plan/series.h"

static const rl_parameter parameters[] = {
    {"on", RL_PARAMETER_KEYS, true}, /* the whole key of a series */
    {"into", RL_PARAMETER_TEXT, true},
    {"clock", RL_PARAMETER_CLOCK, false}, /* none for events, which are met exactly or not at all */
    {"of", RL_PARAMETER_TEXT, true},      /* for the reader */
    {0},
};

static const char *time_column(const rl_step *step) {
    return rl_step_has(step->inputs.items[0], "_time") ? "_time" : "_end";
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_step_add(step, plan, RL_STRINGS(rl_step_text(step, "into")));
    return rl_step_needs(step->inputs.items[0], RL_STRINGS(time_column(step)), err) &&
           rl_step_needs(step->inputs.items[1], RL_STRINGS("_time", "_value"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "interpolate %s to each row's time, joined on %s",
                     rl_step_text(step, "of"), rl_step_words(arena, step, "on", "time alone"));
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_input(stage, step);
    rl_strings on = rl_step_list(stage->arena, step, "on");
    rl_positions parts = rl_held_parts(stage, &rows, on);
    if (!rows.flow)
        return rows;
    rl_held curve = rl_held_curve(stage, step->inputs.items[1], on, false);
    rl_op op = {RL_OP_INTERPOLATE,
                .slot = rl_held_slot_for(stage, &rows, rl_step_text(step, "into")),
                .second = rl_held_slot(&curve, "_value"),
                .from = stage->plan->from_us,
                .to = stage->plan->to_us,
                .window = rl_window_us(stage, rl_step_text(step, "clock")),
                .other = curve.flow};
    rows.flow = rl_flow_interpolate(rows.flow, op, parts);
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *held = rl_held_query(stage, step);
    if (held)
        return held;
    rl_series_input series = {step, rl_input(stage, step, 1),
                              rl_step_list(stage->arena, step, "on")};
    rl_sql_probe probe = rl_series_probe(stage, series, step->inputs.items[0], time_column(step),
                                         rl_window_us(stage, rl_step_text(step, "clock")));
    return rl_sql(stage, "SELECT %s\nFROM %s",
                  rl_output(stage, step, "r.", RL_STRINGS(rl_step_text(step, "into"), probe.value)),
                  probe.from);
}

static rl_op_tally count_misses(rl_plan_stage *stage, const rl_step *step) {
    const rl_flow *flow = rl_held_of(stage, step).flow;
    if (flow)
        return rl_flow_tally(flow);
    const char *time = time_column(step);
    const double *found = rl_ask_numbers(
        stage, 2,
        rl_sql(stage, "SELECT count(*), count(%s) FROM %s WHERE %s",
               rl_name(stage, rl_step_text(step, "into")), rl_relation(stage, step),
               rl_in_range(stage, (rl_stretch){time, rl_sql(stage, "%s + 1", time)})));
    return (rl_op_tally){.rows = found[0], .lost_rows = found[0] - found[1]};
}

static void review(rl_plan_stage *stage, const rl_step *step) {
    const char *time = time_column(step);
    rl_op_tally misses = count_misses(stage, step);
    if (misses.lost_rows == 0)
        return;
    const char *clock = rl_step_text(step, "clock");
    rl_note(stage, "%s has no sample %s %s of %s (%s)", rl_step_text(step, "of"),
            clock ? rl_sql(stage, "within %s of",
                           rl_duration(stage, (double)rl_window_us(stage, clock)))
                  : "at the time of",
            rl_counted(stage, misses.lost_rows, "row"), step->subject,
            rl_percent(stage, misses.lost_rows, misses.rows));
    rl_review_keys(stage, step, rl_step_list(stage->arena, step, "on"));
    if (2 * misses.lost_rows >= misses.rows)
        rl_review_times(
            stage, step->subject,
            rl_sql(stage, "SELECT min(%1$s), max(%1$s) FROM %2$s", time, rl_relation(stage, step)),
            step->inputs.items[1]->subject,
            rl_sql(stage, "SELECT min(_time), max(_time) FROM %s", rl_input(stage, step, 1)));
}

const rl_step_kind rl_step_interpolation_join = {
    .op = "interpolation_join",
    .least_inputs = 2,
    .most_inputs = 2,
    .parameters = parameters,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
    .orders = RL_FIRST_INPUT | RL_SECOND_INPUT,
    .review = review,
    .reviews_itself = true,
};
