/* What a span supplies: its length in seconds as _value, times a column or the size of a list, or
 * the seconds from a column to its start. A row that has none is dropped. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"times", RL_PARAMETER_COLUMN, false},
    {"times_members", RL_PARAMETER_COLUMN, false},
    {"since", RL_PARAMETER_COLUMN, false},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    if (!rl_has_stretch(step))
        return rl_step_fault(err, "its input has no span");
    rl_step_drop(step, plan, RL_STRINGS("_tilt", rl_step_text(step, "since")));
    rl_step_add(step, plan, RL_STRINGS("_value"));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    if (rl_step_text(step, "since"))
        return "take the seconds from submission to start";
    return rl_format(arena, "take the length in seconds%s",
                     rl_step_text(step, "times")           ? ", times what is held"
                     : rl_step_text(step, "times_members") ? ", times the size of the list"
                                                           : "");
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_of(stage, step->inputs.items[0]);
    for (const rl_parameter *parameter = parameters; parameter->name; parameter++)
        if (rl_step_text(step, parameter->name))
            return (rl_held){0};
    if (rows.is_portioned)
        return (rl_held){0};
    rows.is_portioned = rows.takes_seconds = true;
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const char *since = rl_step_text(step, "since");
    const char *times = rl_step_text(step, "times");
    const char *list = rl_step_text(step, "times_members");
    rl_stretch span = rl_stretch_of(stage, step->inputs.items[0], "");
    if (since)
        span = (rl_stretch){rl_name(stage, since), span.from};
    const char *value = rl_sql(stage, "(%s - %s) / 1e6", span.to, span.from);
    if (times)
        value = rl_sql(stage, "%s * %s", value, rl_name(stage, times));
    if (list)
        value = rl_sql(
            stage, "%s * nullif(%s, 0)", value,
            rl_say(stage, RL_SQL_LENGTH, rl_say(stage, RL_SQL_MEMBERS, rl_name(stage, list))));
    return rl_sql(stage, "SELECT * FROM (%s) WHERE _value IS NOT NULL",
                  rl_map(stage, step, RL_STRINGS("_value", value)));
}

const rl_step_kind rl_step_span_length = {
    .op = "span_length",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
