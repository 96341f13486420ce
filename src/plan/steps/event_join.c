/* Joins rows to the link's instants that fall inside them, without cutting the rows. Rows with no
 * time hold every instant. See plan/join.h; "divide" is equal here, and "once" does not apply. */
#include "plan/binned.h"
#include "plan/join.h"

static const rl_parameter parameters[] = {RL_JOIN_PARAMETERS, {0}};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    return rl_step_needs(step->inputs.items[1], RL_STRINGS("_time"), err) &&
           rl_join_derive(step, plan, err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_join_describe(arena, step, " to the instants inside each row");
}

/* A query for each distinct stretch of the rows, with what it takes and its _share of that. */
static const char *members(rl_plan_stage *stage, const rl_step *step) {
    rl_strings keys = rl_step_list(stage->arena, step, "on");
    const char *lead = rl_leading(stage, "", keys);
    const char *link = rl_input(stage, step, 1);
    rl_stretch stretch = rl_stretch_of(stage, step->inputs.items[0], "");
    const char *stretches = rl_sql(stage, "(SELECT DISTINCT %s%s AS _from, %s AS _to FROM %s)",
                                   lead, stretch.from, stretch.to, rl_input(stage, step, 0));
    const char *pairs =
        stage->bins ? rl_binned_pairing(stage, stretches, (rl_series_input){step, link, keys})
                    : rl_sql(stage, "%s s JOIN %s l ON %s", stretches, link,
                             rl_same(stage, "s", "l", keys));
    return rl_sql(stage,
                  "SELECT *, 1e0 / count(*) OVER (PARTITION BY %s_from, _to) AS _share\n"
                  "FROM (SELECT DISTINCT %s%ss._from, s._to\n"
                  "FROM %s AND l._time >= s._from AND l._time < s._to)",
                  lead, rl_leading(stage, "s.", keys),
                  rl_leading(stage, "l.", rl_step_list(stage->arena, step, "take")), pairs);
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_stretch stretch = rl_stretch_of(stage, step->inputs.items[0], "r.");
    rl_strings computed = rl_join_columns(stage, step);
    if (!rl_step_flag(step, "divide")) {
        RL_PUSH(stage->arena, &computed, "_share");
        RL_PUSH(stage->arena, &computed,
                rl_step_has(step->inputs.items[0], "_share") ? "r._share" : "1e0");
    }
    return rl_sql(stage, "SELECT %s FROM %s r\n%s (%s) m\nON %s AND m._from = %s AND m._to = %s",
                  rl_output(stage, step, "r.", computed), rl_input(stage, step, 0),
                  rl_join_keyword(step), members(stage, step),
                  rl_same(stage, "r", "m", rl_step_list(stage->arena, step, "on")), stretch.from,
                  stretch.to);
}

const rl_step_kind rl_step_event_join = {
    .op = "event_join",
    .least_inputs = 2,
    .most_inputs = 2,
    .parameters = parameters,
    .rereads = RL_FIRST_INPUT,
    .derive = derive,
    .describe = describe,
    .write = write,
};
