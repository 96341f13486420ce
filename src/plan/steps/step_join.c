/* Adds to each step of the first input how much of the second's amount falls inside it, so that two
 * amounts on different clocks can meet in a formula. It is missing where none of it does. */
#include "plan/series.h"

static const rl_parameter parameters[] = {
    {"on", RL_PARAMETER_KEYS, true}, /* the whole key of a series of the second input */
    {"into", RL_PARAMETER_TEXT, true},
    {0},
};

static const char *tilt_column(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "%s_tilt", rl_step_text(step, "into"));
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_step_add(step, plan,
                RL_STRINGS(rl_step_text(step, "into"), tilt_column(&plan->arena, step)));
    return rl_step_needs(step->inputs.items[0], RL_STRINGS("_start", "_end"), err) &&
           rl_step_needs(step->inputs.items[1], RL_STRINGS("_start", "_end", "_value"), err);
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "add the amount that falls in each step, joined on %s",
                     rl_step_words(arena, step, "on", "time alone"));
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    const rl_step *amounts = step->inputs.items[1];
    rl_strings keys = rl_step_list(stage->arena, step, "on");
    const char *lead = rl_leading(stage, "", keys);
    const char *steps =
        rl_keep(stage, step, "steps",
                rl_sql(stage, "SELECT DISTINCT %s_start AS _from, _end AS _to FROM %s", lead,
                       rl_input(stage, step, 0)));
    rl_time_grid grid = rl_time_grid_create(stage, step, steps, keys);
    const char *segments = rl_time_grid_spread(stage, grid, "l.*, ", steps);

    rl_stretch piece = {"greatest(o._start, g._from)", "least(o._end, g._to)"};
    rl_amount part = rl_amount_within(stage, amounts, "o.", piece);
    /* The tilt is that of the straight line with the same amount and the same mean time. */
    const char *tilt = rl_sql(
        stage, "(%s * (%s - %s) + 3 * %s * ((%s - s._from) - (s._to - %s))) / (s._to - s._from)",
        part.tilt, piece.to, piece.from, part.value, piece.from, piece.to);
    const char *totals =
        rl_sql(stage,
               "SELECT %1$ss._from, s._to, sum(%2$s) AS _value, sum(%3$s) AS _tilt\n"
               "FROM (%4$s) o JOIN %5$s g ON g._segment = o._segment JOIN (%6$s) s ON s._segment = "
               "o._segment\n"
               "GROUP BY %1$ss._from, s._to",
               rl_leading(stage, "s.", keys), part.value, tilt,
               rl_time_grid_place(stage, grid, amounts), grid.table, segments);
    return rl_sql(
        stage,
        "SELECT %s FROM %s r\nLEFT JOIN (%s) m ON %s AND m._from = r._start AND m._to = r._end",
        rl_output(stage, step, "r.",
                  RL_STRINGS(rl_step_text(step, "into"), "m._value",
                             tilt_column(stage->arena, step), "m._tilt")),
        rl_input(stage, step, 0), totals, rl_same(stage, "r", "m", keys));
}

const rl_step_kind rl_step_step_join = {
    .op = "step_join",
    .least_inputs = 2,
    .most_inputs = 2,
    .parameters = parameters,
    .rereads = RL_FIRST_INPUT,
    .derive = derive,
    .describe = describe,
    .write = write,
};
