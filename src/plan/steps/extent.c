/* Closes the open ends of the first input's stretches: with the plan's range where it has one, else
 * with the first and last time in the second input. Rows with no time stand for all time. */
#include "plan/stage.h"

static const rl_parameter parameters[] = {{"in_range", RL_PARAMETER_FLAG, false}, {0}};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    const rl_step *samples = step->inputs.items[1];
    rl_step_add(step, plan, RL_STRINGS("_from", "_to"));
    return rl_has_stretch(samples) || rl_step_needs(samples, RL_STRINGS("_time"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    (void)arena, (void)step;
    return "end open stretches at the first and last sample";
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const rl_step *samples = step->inputs.items[1];
    const rl_plan *plan = stage->plan;
    rl_stretch own = rl_stretch_of(stage, step->inputs.items[0], "r.");
    rl_stretch seen = rl_has_stretch(samples) ? rl_stretch_of(stage, samples, "")
                                              : (rl_stretch){"_time", "_time"};
    bool in_range = rl_step_flag(step, "in_range");
    const char *first =
        in_range && plan->from_us != -RL_FOREVER ? rl_integer(stage, plan->from_us) : "e._first";
    const char *last =
        in_range && plan->to_us != RL_FOREVER ? rl_integer(stage, plan->to_us) : "e._last";
    const char *from = rl_sql(stage, "coalesce(nullif(%s, %s), %s)", own.from,
                              rl_integer(stage, -RL_FOREVER), first);
    const char *to =
        rl_sql(stage, "coalesce(nullif(%s, %s), %s)", own.to, rl_integer(stage, RL_FOREVER), last);
    return rl_sql(stage,
                  "%s,\n(SELECT min(%s) AS _first, max(%s) AS _last FROM %s) e WHERE %s < %s",
                  rl_map(stage, step, RL_STRINGS("_from", from, "_to", to)), seen.from, seen.to,
                  rl_input(stage, step, 1), from, to);
}

const rl_step_kind rl_step_extent = {
    .op = "extent",
    .least_inputs = 2,
    .most_inputs = 2,
    .parameters = parameters,
    .derive = derive,
    .describe = describe,
    .write = write,
};
