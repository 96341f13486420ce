/* Joins rows to the link's instants that fall inside them, without cutting the rows. Rows with no
 * time hold every instant. See plan/join.h; "divide" is equal here, and "once" does not apply. */
#include "plan/join.h"

static const rl_parameter parameters[] = {RL_JOIN_PARAMETERS, {0}};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    return rl_step_needs(step->inputs.items[1], RL_NAMES("_time"), err) &&
           rl_join_derive(step, plan, err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_join_describe(arena, step, " to the instants inside each row");
}

static const char *write(rl_stage *stage, const rl_step *step) {
    const rl_step *rows = step->inputs.items[0];
    rl_stretch stretch = rl_stretch_of(stage, rows, "r.");
    /* The rows are numbered, since two equal ones are still two. */
    const char *pairs = rl_sql(
        stage,
        "SELECT DISTINCT r.*, %s1 AS _one\n"
        "FROM (SELECT *, row_number() OVER () AS _number FROM %s) r\n"
        "%s %s l ON %s AND l._time >= %s AND l._time < %s",
        rl_leading(stage, "l.", rl_step_list(stage->arena, step, "take")), rl_input(stage, step, 0),
        rl_join_keyword(step), rl_input(stage, step, 1),
        rl_same(stage, "r", "l", rl_step_list(stage->arena, step, "on")), stretch.from, stretch.to);
    const char *share = rl_step_has(rows, "_share") ? "_share" : "1e0";
    if (rl_step_flag(step, "divide"))
        share = rl_sql(stage, "%s / count(*) OVER (PARTITION BY _number)", share);
    return rl_sql(stage, "SELECT %s FROM (%s)",
                  rl_output(stage, step, "", RL_NAMES("_share", share)), pairs);
}

const rl_step_kind rl_step_event_join = {
    .op = "event_join",
    .least_inputs = 2,
    .most_inputs = 2,
    .parameters = parameters,
    .derive = derive,
    .describe = describe,
    .write = write,
};
