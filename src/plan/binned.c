#include "plan/binned.h"

/* Samples get narrow bins. Edges are few, and their bins are counted by a single task. */
#define SAMPLE_BIN_US (3600 * RL_SECOND_US)
#define EDGE_BIN_US (48 * SAMPLE_BIN_US)

/* So that at most a quarter of the samples are copied into a second bin. */
enum { WINDOWS_IN_A_BIN = 8 };

static const char *bin_of(rl_plan_stage *stage, const char *time, int64_t width_us) {
    return rl_say(stage, RL_SQL_FLOOR_DIVIDE, time, rl_integer(stage, width_us));
}

/* "a, NULL, c, ": the columns of `rows`, for a row of another kind that has only the key. */
static const char *only_key(rl_plan_stage *stage, const rl_step *rows, rl_strings key) {
    rl_text text = {.arena = stage->arena};
    RL_EACH (column, rows->columns)
        rl_text_add(&text, "%s, ", rl_strings_has(key, *column) ? rl_name(stage, *column) : "NULL");
    return rl_text_get(&text);
}

/* Only the first and last row of a bin lack a neighbour, and theirs are among the same rows. */
const char *rl_binned_neighbours(rl_plan_stage *stage, rl_series_input series, rl_strings lagged) {
    const char *key = rl_leading(stage, "", series.key);
    const char *own = rl_sql(stage, "%s%s_time", key, rl_leading(stage, "", lagged));
    rl_text within = {.arena = stage->arena};
    rl_text across = {.arena = stage->arena};
    RL_EACH (column, lagged) {
        rl_text_add(&within, ", lag(%1$s) OVER w AS %1$s_before", *column);
        rl_text_add(&across,
                    ",\nCASE WHEN _before IS NULL THEN lag(%1$s) OVER w ELSE %1$s_before END",
                    *column);
    }
    const char *binned = rl_keep(
        stage, series.step, "binned",
        rl_sql(stage,
               "SELECT %s, lag(_time) OVER w AS _before, lead(_time) OVER w AS _after%s\n"
               "FROM %s WINDOW w AS (PARTITION BY %s%s ORDER BY _time)",
               own, rl_text_get(&within), series.from, key, bin_of(stage, "_time", SAMPLE_BIN_US)));
    return rl_sql(stage,
                  "SELECT * FROM %1$s WHERE _before IS NOT NULL AND _after IS NOT NULL\n"
                  "UNION ALL SELECT %2$s, coalesce(_before, lag(_time) OVER w),\n"
                  "coalesce(_after, lead(_time) OVER w)%3$s\n"
                  "FROM %1$s WHERE _before IS NULL OR _after IS NULL\n"
                  "WINDOW w AS (%4$s ORDER BY _time)",
                  binned, own, rl_text_get(&across), rl_partition_by(stage, series.key));
}

/* A sample is copied into each bin that its window reaches, and sorted in among the rows. Both
 * frames end at the current row, since one that starts there is worked out anew for every row. */
const char *rl_binned_nearest(rl_plan_stage *stage, const rl_step *rows, const char *time,
                              rl_series_input points, int64_t window_us) {
    int64_t width_us =
        window_us > SAMPLE_BIN_US / WINDOWS_IN_A_BIN ? window_us * WINDOWS_IN_A_BIN : SAMPLE_BIN_US;
    const char *window = rl_integer(stage, window_us);
    const char *reached = rl_say(stage, RL_SQL_EACH_NUMBER,
                                 bin_of(stage, rl_sql(stage, "_time - %s", window), width_us),
                                 bin_of(stage, rl_sql(stage, "_time + %s", window), width_us));
    const char *both =
        rl_sql(stage,
               "SELECT %s%s AS _at, %s AS _bin, NULL AS _sampled, NULL AS _sample FROM %s\n"
               "UNION ALL SELECT %s_time, _bin, _time, _value\n"
               "FROM (SELECT *, %s AS _bin FROM %s)",
               rl_leading(stage, "", rows->columns), time, bin_of(stage, time, width_us),
               rl_relation(stage, rows), only_key(stage, rows, points.key), reached, points.from);
    return rl_sql(stage,
                  "SELECT * FROM (SELECT *,\n"
                  "max(_sampled) OVER u AS _earlier_time,\n"
                  "max_by(_sample, _sampled) OVER u AS _earlier_value,\n"
                  "min(_sampled) OVER d AS _later_time,\n"
                  "min_by(_sample, _sampled) OVER d AS _later_value\n"
                  "FROM (%1$s)\n"
                  "WINDOW u AS (PARTITION BY %2$s_bin ORDER BY _at),\n"
                  "d AS (PARTITION BY %2$s_bin ORDER BY _at DESC)) WHERE _sampled IS NULL",
                  both, rl_leading(stage, "", points.key));
}

const char *rl_binned_grid(rl_plan_stage *stage, rl_series_input edges) {
    const char *key = rl_leading(stage, "", edges.key);
    const char *binned = rl_sql(stage, "(SELECT *, %s AS _bin FROM %s)",
                                bin_of(stage, "_edge", EDGE_BIN_US), edges.from);
    const char *bins =
        rl_sql(stage,
               "SELECT %1$s_bin, CAST((sum(_count) OVER w) - _count AS BIGINT) AS _base,\n"
               "lead(_least) OVER w AS _next\n"
               "FROM (SELECT %1$s_bin, count(*) AS _count, min(_edge) AS _least FROM %2$s\n"
               "GROUP BY %1$s_bin) WINDOW w AS (ORDER BY %1$s_bin)",
               key, binned);
    return rl_sql(stage,
                  "SELECT %1$sb._base + row_number() OVER w AS _segment, e._edge AS _from,\n"
                  "coalesce(lead(e._edge) OVER w, b._next) AS _to\n"
                  "FROM %2$s e JOIN (%3$s) b ON %4$s AND e._bin = b._bin\n"
                  "WINDOW w AS (PARTITION BY %1$se._bin ORDER BY e._edge)",
                  rl_leading(stage, "e.", edges.key), binned, bins,
                  rl_same(stage, "e", "b", edges.key));
}

/* A query for the key, _from and _segment of the grid's rows, and of a mark at the start of each
 * bin that holds one of `times`, for the segment that runs into it. */
static const char *marks(rl_plan_stage *stage, rl_time_grid grid, const rl_step *rows,
                         rl_strings times) {
    const char *key = rl_leading(stage, "", grid.key);
    rl_strings binned = {0};
    RL_PUSH(stage->arena, &binned,
            rl_sql(stage, "SELECT %s%s AS _bin, _segment FROM %s", key,
                   bin_of(stage, "_from", SAMPLE_BIN_US), grid.table));
    RL_EACH (time, times)
        RL_PUSH(stage->arena, &binned,
                rl_sql(stage, "SELECT %s%s, NULL FROM %s", key, bin_of(stage, *time, SAMPLE_BIN_US),
                       rl_relation(stage, rows)));
    return rl_sql(stage,
                  "SELECT %1$s_from, _segment FROM %2$s\n"
                  "UNION ALL SELECT %1$s_bin * %3$s, max(_last) OVER (%4$s ORDER BY _bin\n"
                  "ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)\n"
                  "FROM (SELECT %1$s_bin, max(_segment) AS _last FROM (%5$s)\n"
                  "WHERE _bin IS NOT NULL GROUP BY %1$s_bin)",
                  key, grid.table, rl_integer(stage, SAMPLE_BIN_US),
                  rl_partition_by(stage, grid.key), rl_union_all(stage, binned));
}

/* A key's segments are numbered in order, so the one that holds a time is the greatest so far. */
static const char *segment_at(rl_plan_stage *stage, rl_time_grid grid, const char *time) {
    return rl_sql(stage, "max(_mark) OVER (PARTITION BY %s%s ORDER BY %s)",
                  rl_leading(stage, "", grid.key), bin_of(stage, time, SAMPLE_BIN_US), time);
}

const char *rl_binned_place(rl_plan_stage *stage, rl_time_grid grid, const rl_step *rows) {
    bool is_instant = rl_step_has(rows, "_time");
    rl_stretch stretch = rl_stretch_of(stage, rows, "");
    const char *times[] = {is_instant ? "_time" : stretch.from,
                           is_instant ? "_time" : rl_last_instant(stage, stretch)};
    const char *columns = rl_leading(stage, "", rows->columns);
    const char *both = rl_sql(
        stage,
        "SELECT %s%s AS _earliest, %s AS _latest, NULL AS _mark, TRUE AS _is_row FROM %s\n"
        "UNION ALL SELECT %s_from, _from, _segment, FALSE FROM (%s)",
        columns, times[0], times[1], rl_relation(stage, rows), only_key(stage, rows, grid.key),
        marks(stage, grid, rows, (rl_strings){times, is_instant ? 1 : 2}));
    return rl_sql(stage,
                  "SELECT %s%s AS _segment\n"
                  "FROM (SELECT *, %s AS _first_segment,\n%s AS _last_segment\n"
                  "FROM (%s)) WHERE _is_row",
                  columns,
                  is_instant ? "_first_segment"
                             : rl_say(stage, RL_SQL_EACH_NUMBER, "_first_segment", "_last_segment"),
                  segment_at(stage, grid, "_earliest"),
                  is_instant ? "NULL" : segment_at(stage, grid, "_latest"), both);
}

/* A stretch may have no end, so it meets the bins that have instants, rather than all its own. */
const char *rl_binned_pairing(rl_plan_stage *stage, const char *stretches,
                              rl_series_input instants) {
    return rl_sql(stage,
                  "%s s\nJOIN (SELECT DISTINCT %s%s AS _bin FROM %s) b\n"
                  "ON %s AND b._bin BETWEEN %s AND %s\nJOIN %s l ON %s AND %s = b._bin",
                  stretches, rl_leading(stage, "", instants.key),
                  bin_of(stage, "_time", SAMPLE_BIN_US), instants.from,
                  rl_same(stage, "s", "b", instants.key), bin_of(stage, "s._from", SAMPLE_BIN_US),
                  bin_of(stage, "s._to", SAMPLE_BIN_US), instants.from,
                  rl_same(stage, "s", "l", instants.key), bin_of(stage, "l._time", SAMPLE_BIN_US));
}
