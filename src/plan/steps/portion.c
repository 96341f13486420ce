/* Makes each row's _value the part that the row stands for: its _share, of the fraction of time
 * that is left to it. "of" lists what that is a fraction of, as the overlap of any of "span",
 * "bucket" and "range"; with none, time plays no part. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"of", RL_PARAMETER_TEXTS, true},
    /* The part becomes the row's whole span, so that it can be cut again. */
    {"shorten", RL_PARAMETER_FLAG, false},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    const rl_step *input = step->inputs.items[0];
    rl_strings of = rl_step_list(&plan->arena, step, "of");
    RL_EACH (whole, of)
        if (!rl_strings_has(RL_STRINGS("span", "bucket", "range"), *whole))
            return rl_step_fault(err, "'of' cannot hold '%s'", *whole);
    rl_step_drop(step, plan, RL_STRINGS("_share"));
    rl_step_drop(step, plan,
                 rl_step_flag(step, "shorten") ? RL_STRINGS("_from", "_to") : RL_STRINGS("_tilt"));
    return rl_step_needs(input, RL_STRINGS("_value"), err) &&
           (!of.count || rl_step_needs(input, RL_STRINGS("_start", "_end"), err)) &&
           (!rl_strings_has(of, "bucket") ||
            rl_step_needs(input, RL_STRINGS("_bucket", "_bucket_end"), err));
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    rl_strings of = rl_step_list(arena, step, "of");
    return of.count ? rl_format(arena, "take each row's share, for its part of the %s",
                                rl_join(arena, of, " within the "))
                    : "take each row's share";
}

/* An allocation is a level: it counts by how much of the `of` it is held for. */
static const char *time_held(rl_plan_stage *stage, rl_strings of, rl_stretch part) {
    rl_strings starts = {0};
    rl_strings ends = {0};
    RL_EACH (whole, of) {
        bool is_span = rl_equal(*whole, "span");
        bool is_range = rl_equal(*whole, "range");
        RL_PUSH(stage->arena, &starts,
                is_range  ? rl_integer(stage, stage->plan->from_us)
                : is_span ? "_start"
                          : "_bucket");
        RL_PUSH(stage->arena, &ends,
                is_range  ? rl_integer(stage, stage->plan->to_us)
                : is_span ? "_end"
                          : "_bucket_end");
    }
    return rl_sql(
        stage, "coalesce((%s - %s) / nullif(CAST(least(%s) - greatest(%s) AS DOUBLE), 0), 1e0)",
        part.to, part.from, rl_join(stage->arena, ends, ", "), rl_join(stage->arena, starts, ", "));
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_of(stage, step->inputs.items[0]);
    rl_strings of = rl_step_list(stage->arena, step, "of");
    if (rows.is_portioned || rows.tick_us || rl_step_flag(step, "shorten") || of.count > 1 ||
        (of.count && !rl_equal(of.items[0], "span")))
        return (rl_held){0};
    rows.is_portioned = true;
    rows.takes_share = rl_step_has(step->inputs.items[0], "_share");
    rows.is_amount = of.count;
    rows.tilt_slot =
        rl_step_has(step->inputs.items[0], "_tilt") ? rl_held_slot(&rows, "_tilt") : RL_NO_SLOT;
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const rl_step *input = step->inputs.items[0];
    rl_strings of = rl_step_list(stage->arena, step, "of");
    rl_stretch part = rl_stretch_of(stage, input, "r.");
    rl_amount amount = {"r._value", "r._tilt"};
    if (of.count == 1 && rl_equal(of.items[0], "span"))
        amount = rl_amount_within(stage, input, "r.", part);
    else if (of.count)
        amount.value = rl_sql(stage, "r._value * %s", time_held(stage, of, part));

    const char *share = rl_step_has(input, "_share") ? " * r._share" : "";
    bool shorten = rl_step_flag(step, "shorten");
    return rl_map(stage, step,
                  RL_STRINGS("_value", rl_sql(stage, "%s%s", amount.value, share), "_tilt",
                             rl_sql(stage, "%s%s", amount.tilt, share), "_start",
                             shorten ? part.from : "r._start", "_end",
                             shorten ? part.to : "r._end"));
}

const rl_step_kind rl_step_portion = {
    .op = "portion",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
