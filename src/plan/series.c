#include "plan/series.h"

#include "plan/binned.h"
#include "plan/overlay.h"

rl_series_input rl_series_of(rl_plan_stage *stage, const rl_step *step) {
    return (rl_series_input){step, rl_input(stage, step, 0),
                             rl_step_list(stage->arena, step, "series")};
}

bool rl_derive_series(rl_step *step, rl_plan *plan, rl_strings columns, rl_error *err) {
    step->columns = rl_step_list(&plan->arena, step, "series");
    rl_step_add(step, plan, columns);
    return rl_step_needs(step->inputs.items[0], RL_STRINGS("_time", "_value"), err);
}

/* The number, as SQL, of a set for the kernels to probe; NULL if there is none. */
static const char *offer(rl_plan_stage *stage, const rl_series_set *set) {
    return set ? rl_sql(stage, "%zu",
                        rl_workspace_offer(stage->kernels->workspace, RL_OFFER_SET, set))
               : NULL;
}

static const char *probe_key(rl_plan_stage *stage, rl_strings key) {
    rl_text text = {.arena = stage->arena};
    RL_EACH (column, key)
        rl_text_add(&text, ", r.%s", rl_name(stage, *column));
    return rl_text_get(&text);
}

const char *rl_series_points(rl_plan_stage *stage, rl_series_input series) {
    const char *key = rl_leading(stage, "", series.key);
    return rl_sql(stage,
                  "SELECT %s_time, avg(_value) AS _value FROM %s\n"
                  "WHERE _time IS NOT NULL AND _value IS NOT NULL GROUP BY %s_time",
                  key, series.from, key);
}

const char *rl_series_neighbours(rl_plan_stage *stage, rl_series_input series, rl_strings lagged) {
    if (stage->bins)
        return rl_binned_neighbours(stage, series, lagged);
    rl_text lags = {.arena = stage->arena};
    RL_EACH (column, lagged)
        rl_text_add(&lags, ", lag(%1$s) OVER w AS %1$s_before", *column);
    return rl_sql(stage,
                  "SELECT *, lag(_time) OVER w AS _before, lead(_time) OVER w AS _after%s\n"
                  "FROM %s WINDOW w AS (%s ORDER BY _time)",
                  rl_text_get(&lags), series.from, rl_partition_by(stage, series.key));
}

/* Bins give their rows again at little cost, and a window does not. */
static const char *name_pairs(rl_plan_stage *stage, rl_series_input series, const char *query) {
    const char *name = rl_helper(stage, series.step, "pairs");
    stage->engine->keep(stage, name, query, stage->bins ? RL_SQL_CREATE_VIEW : RL_SQL_CREATE_TABLE);
    return name;
}

const char *rl_series_pairs(rl_plan_stage *stage, rl_series_input series) {
    series.from = rl_sql(stage, "(%s)", rl_series_points(stage, series));
    return name_pairs(stage, series,
                      rl_sql(stage,
                             "SELECT %s_before AS _start, _time AS _end,\n"
                             "_value_before AS _first, _value AS _last\n"
                             "FROM (%s) WHERE _before IS NOT NULL",
                             rl_leading(stage, "", series.key),
                             rl_series_neighbours(stage, series, RL_STRINGS("_value"))));
}

static const char *plain_increases(rl_plan_stage *stage, rl_series_input series,
                                   const char *modulus, const char *residue) {
    const char *key = rl_leading(stage, "", series.key);
    series.from = rl_sql(stage,
                         "(SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY %s_time\n"
                         "ORDER BY _value DESC, _residue DESC) AS _rank\n"
                         "FROM %s WHERE _time IS NOT NULL AND _value IS NOT NULL) WHERE _rank = 1)",
                         key, series.from);
    const char *steps =
        rl_sql(stage,
               "SELECT %s_before AS _start, _time AS _end,\n"
               "(_value - _value_before) + (_residue - _residue_before) AS _rise,\n"
               "(_value + (%s - _value_before)) + (_residue - _residue_before + %s) AS _wrapped\n"
               "FROM (%s)",
               key, modulus, residue,
               rl_series_neighbours(stage, series, RL_STRINGS("_value", "_residue")));
    return rl_sql(stage,
                  "SELECT %s_start, _end, CASE WHEN _rise >= 0 THEN _rise\n"
                  "WHEN _wrapped >= 0 AND _wrapped < %s / 2 THEN _wrapped END AS _value,\n"
                  "_rise < 0 AS _fell FROM (%s) WHERE _start IS NOT NULL",
                  key, modulus, steps);
}

const char *rl_series_increases(rl_plan_stage *stage, rl_series_input series, rl_count modulus) {
    return name_pairs(stage, series,
                      plain_increases(stage, series, rl_number(stage, modulus.value),
                                      rl_number(stage, modulus.residue)));
}

rl_held rl_held_steps(rl_plan_stage *stage, const rl_step *step, rl_op op) {
    rl_held rows =
        rl_held_curve(stage, step->inputs.items[0], rl_step_list(stage->arena, step, "series"),
                      op.kind == RL_OP_INCREASE);
    op.window = rl_window_us(stage, rl_step_text(step, "clock"));
    op.slot = rl_held_slot(&rows, "_value");
    op.second = op.kind == RL_OP_INCREASE   ? rl_held_slot(&rows, "_residue")
                : op.kind == RL_OP_INTEGRAL ? rl_held_slot_for(stage, &rows, "_tilt")
                                            : op.slot;
    rl_held_then(stage, &rows, op);
    rows.of_steps = true;
    return rows;
}

static const char *join_nearest(rl_plan_stage *stage, const char *table, const char *alias,
                                rl_strings key, const char *inequality) {
    return rl_sql(stage, "\n%s",
                  rl_say(stage, RL_SQL_JOIN_NEAREST, rl_sql(stage, "%s %s", table, alias),
                         rl_same(stage, "r", alias, key), inequality));
}

/* `a` and `b` go before "_time" and "_value" to name the samples on either side. */
static const char *interpolated(rl_plan_stage *stage, const char *time, const char *window,
                                const char *a, const char *b) {
    return rl_sql(stage,
                  "CASE WHEN %1$s - %3$s_time < %2$s AND %4$s_time - %1$s < %2$s\n"
                  "AND %3$s_time < %4$s_time THEN %3$s_value + (%4$s_value - %3$s_value)\n"
                  "* (CAST(%1$s - %3$s_time AS DOUBLE) / CAST(%4$s_time - %3$s_time AS DOUBLE))\n"
                  "WHEN %1$s - %3$s_time < %2$s THEN %3$s_value\n"
                  "WHEN %4$s_time - %1$s < %2$s THEN %4$s_value END",
                  time, window, a, b);
}

rl_sql_probe rl_series_probe(rl_plan_stage *stage, rl_series_input series, const rl_step *rows,
                             const char *column, int64_t window_us) {
    rl_held curve = rl_held_curve(stage, series.step->inputs.items[1], series.key, false);
    size_t slot = rl_held_slot(&curve, "_value");
    const char *set = offer(stage, rl_series_set_of(curve.flow, slot));
    const char *window = rl_integer(stage, window_us);
    const char *from = rl_sql(stage, "%s r", rl_relation(stage, rows));
    const char *time = rl_sql(stage, "r.%s", column);
    if (set)
        return (rl_sql_probe){
            rl_say(stage, RL_SQL_INTERPOLATE, set, window, time, probe_key(stage, series.key)),
            from};
    if (stage->bins) {
        series.from = rl_sql(stage, "(%s)", rl_series_points(stage, series));
        return (rl_sql_probe){
            interpolated(stage, time, window, "r._earlier", "r._later"),
            rl_sql(stage, "(%s) r", rl_binned_nearest(stage, rows, column, series, window_us))};
    }
    const char *points = rl_keep(stage, series.step, "points", rl_series_points(stage, series));
    return (rl_sql_probe){
        interpolated(stage, time, window, "a.", "b."),
        rl_sql(stage, "%s%s%s", from,
               join_nearest(stage, points, "a", series.key, rl_sql(stage, "%s >= a._time", time)),
               join_nearest(stage, points, "b", series.key, rl_sql(stage, "%s <= b._time", time)))};
}

rl_time_grid rl_time_grid_create(rl_plan_stage *stage, const rl_step *step, const char *spans,
                                 rl_strings key) {
    const char *lead = rl_leading(stage, "", key);
    const char *ends[] = {"_from", "_to", rl_integer(stage, -RL_FOREVER),
                          rl_integer(stage, RL_FOREVER)};
    rl_strings edges = {0};
    for (size_t i = 0; i < RL_COUNT_OF(ends); i++)
        RL_PUSH(stage->arena, &edges,
                rl_sql(stage, "SELECT %s%s AS _edge FROM %s", lead, ends[i], spans));
    rl_time_grid grid = {.key = key};
    const char *all = rl_sql(stage, "(%s)", rl_join(stage->arena, edges, "\nUNION "));
    grid.table =
        rl_keep(stage, step, "grid",
                stage->bins ? rl_binned_grid(stage, (rl_series_input){step, all, key})
                            : rl_sql(stage,
                                     "SELECT %srow_number() OVER w AS _segment, _edge AS _from,\n"
                                     "lead(_edge) OVER w AS _to\n"
                                     "FROM %s WINDOW w AS (ORDER BY %s_edge)",
                                     lead, all, lead));
    if (stage->kernels) {
        const rl_flow *starts = stage->kernels->load(stage, grid.table, "_from",
                                                     RL_STRINGS("_segment"), rl_names(stage, key));
        grid.set = offer(stage, rl_series_set_of(starts, 0));
    }
    return grid;
}

const char *rl_time_grid_spread(rl_plan_stage *stage, rl_time_grid grid, const char *columns,
                                const char *spans) {
    return rl_sql(stage,
                  "SELECT %s%s AS _segment FROM %s l\n"
                  "JOIN %s a ON %s AND a._from = l._from\nJOIN %s b ON %s AND b._from = l._to",
                  columns, rl_say(stage, RL_SQL_EACH_NUMBER, "a._segment", "b._segment - 1"), spans,
                  grid.table, rl_same(stage, "l", "a", grid.key), grid.table,
                  rl_same(stage, "l", "b", grid.key));
}

rl_time_grid rl_time_grid_of_overlay(rl_plan_stage *stage, const rl_step *step) {
    return (rl_time_grid){rl_overlay_grid(stage, step), rl_step_list(stage->arena, step, "on"),
                          offer(stage, rl_overlay_index(rl_overlay_of(stage, step)))};
}

/* Its `from` is only the joins that go after the rows. */
static rl_sql_probe locate(rl_plan_stage *stage, rl_time_grid grid, const char *time,
                           const char *alias) {
    if (grid.set)
        return (rl_sql_probe){
            rl_say(stage, RL_SQL_LOCATE, grid.set, time, probe_key(stage, grid.key)), ""};
    return (rl_sql_probe){rl_sql(stage, "%s._segment", alias),
                          join_nearest(stage, grid.table, alias, grid.key,
                                       rl_sql(stage, "%s >= %s._from", time, alias))};
}

const char *rl_time_grid_place(rl_plan_stage *stage, rl_time_grid grid, const rl_step *input) {
    if (stage->bins)
        return rl_binned_place(stage, grid, input);
    const char *rows = rl_relation(stage, input);
    if (rl_step_has(input, "_time")) {
        rl_sql_probe at = locate(stage, grid, "r._time", "a");
        return rl_sql(stage, "SELECT r.*, %s AS _segment FROM %s r%s", at.value, rows, at.from);
    }
    rl_stretch stretch = rl_stretch_of(stage, input, "");
    rl_sql_probe first = locate(stage, grid, "r._earliest", "a");
    rl_sql_probe last = locate(stage, grid, "r._latest", "b");
    return rl_sql(stage,
                  "SELECT r.*, %s AS _segment\n"
                  "FROM (SELECT *, %s AS _earliest, %s AS _latest FROM %s) r%s%s",
                  rl_say(stage, RL_SQL_EACH_NUMBER, first.value, last.value), stretch.from,
                  rl_last_instant(stage, stretch), rows, first.from, last.from);
}
