/* Keeps what lies in the plan's range: instants inside it, and the parts of stretches. */
#include "plan/held.h"

static const rl_parameter parameters[] = {{0}};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    if (rl_step_has(step, "_time"))
        return true;
    if (!rl_has_stretch(step))
        return rl_step_fault(err, "its input has no time");
    rl_step_add(step, plan, RL_STRINGS("_from", "_to"));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    (void)arena, (void)step;
    return "keep what lies in the plan's range";
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_input(stage, step);
    if (rl_plan_has_range(stage->plan))
        rl_held_then(stage, &rows, (rl_op){.kind = rows.of_steps ? RL_OP_TOUCH : RL_OP_CLIP});
    rows.is_clipped = rows.of_steps;
    return rows;
}

/* Whether the times are a dataset's own, of which none is missing. */
static bool is_stored(const rl_step *step) {
    rl_strings keeps_times =
        RL_STRINGS("clip", "filter", "convert", "respell", "relabel", "at_columns");
    while (rl_strings_has(keeps_times, step->kind->op))
        step = step->inputs.items[0];
    return rl_step_is(step, "read");
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *from = rl_integer(stage, stage->plan->from_us);
    const char *to = rl_integer(stage, stage->plan->to_us);
    if (rl_step_has(step, "_time") && !rl_plan_has_range(stage->plan) && is_stored(step))
        return rl_map(stage, step, (rl_strings){0});
    if (rl_step_has(step, "_time"))
        return rl_sql(stage, "SELECT * FROM %s WHERE _time >= %s AND _time < %s",
                      rl_input(stage, step, 0), from, to);
    rl_stretch stretch = rl_stretch_of(stage, step->inputs.items[0], "r.");
    /* With no range, a row that has no span stays. */
    if (!rl_plan_has_range(stage->plan))
        return rl_map(stage, step, RL_STRINGS("_from", stretch.from, "_to", stretch.to));
    return rl_sql(stage, "%s WHERE %s < %s AND %s >= %s",
                  rl_map(stage, step,
                         RL_STRINGS("_from", rl_sql(stage, "greatest(%s, %s)", stretch.from, from),
                                    "_to", rl_sql(stage, "least(%s, %s)", stretch.to, to))),
                  stretch.from, to, rl_last_instant(stage, stretch), from);
}

const rl_step_kind rl_step_clip = {
    .op = "clip",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
