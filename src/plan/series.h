/* Reading a relation as series in time, in SQL. Steps turn to these where plan/held.h has no flow
 * for them, and a probe or a grid still uses the kernels if there are any and it fits in memory.
 *
 * `from` is a relation with the `key` columns, _time and _value. Rows of a series at one time
 * count as one. */
#ifndef RL_PLAN_SERIES_H
#define RL_PLAN_SERIES_H

#include "plan/held.h"

typedef struct rl_series_input {
    const rl_step *step; /* owns any helper tables */
    const char *from;
    rl_strings key;
} rl_series_input;

/* The step's first input, keyed by its parameter "series". */
rl_series_input rl_series_of(rl_plan_stage *stage, const rl_step *step);
/* For `derive`: checks that input, and makes the step's columns the key and `columns`. */
bool rl_derive_series(rl_step *step, rl_plan *plan, rl_strings columns, rl_error *err);

/* A query for key, _time and _value. */
const char *rl_series_points(rl_plan_stage *stage, rl_series_input series);
/* These two make rl_helper(step, "pairs"): key, _start and _end for every two successive samples,
 * with _first and _last for their values... */
const char *rl_series_pairs(rl_plan_stage *stage, rl_series_input series);
/* ...or for a counter with _value for its increase, NULL after a reset, and _fell. */
const char *rl_series_increases(rl_plan_stage *stage, rl_series_input series, rl_count modulus);
/* The kernels' form of a step that works on such pairs, and has a "series" and a "clock". */
rl_held rl_held_steps(rl_plan_stage *stage, const rl_step *step, rl_op op);

/* A query for the key, _time and `lagged` columns of a relation in which no series has a time
 * twice, with the series' times _before and _after each row. A lagged column, such as _value, also
 * comes from the row before, as _value_before. It has no kernel form. */
const char *rl_series_neighbours(rl_plan_stage *stage, rl_series_input series, rl_strings lagged);

/* An expression, and what it needs after FROM, where the rows are `r`. */
typedef struct rl_sql_probe {
    const char *value, *from;
} rl_sql_probe;

/* The value of the series, which is its step's second input, at the time in `column`, for rows that
 * have the key. */
rl_sql_probe rl_series_probe(rl_plan_stage *stage, rl_series_input series, const rl_step *rows,
                             const char *column, int64_t window_us);

/* Time cut into numbered segments for each key, at every start and end in a relation. */
typedef struct rl_time_grid {
    const char *table; /* key, _segment, _from and _to; numbered in order of key and time */
    rl_strings key;
    const char *set; /* for the kernels to locate times in, or NULL */
} rl_time_grid;

/* `spans` has the key, _from and _to. The segments of each of its keys cover all time. */
rl_time_grid rl_time_grid_create(rl_plan_stage *stage, const rl_step *step, const char *spans,
                                 rl_strings key);
/* A query for those spans as `l`, each once for every _segment in it. `columns` is as from
 * rl_leading. */
const char *rl_time_grid_spread(rl_plan_stage *stage, rl_time_grid grid, const char *columns,
                                const char *spans);
/* That of a join which has an overlay. */
rl_time_grid rl_time_grid_of_overlay(rl_plan_stage *stage, const rl_step *step);
/* A query for the rows of `input`, each with the _segment that holds its instant, or repeated for
 * each that its stretch touches. It is NULL for a key that the grid lacks. */
const char *rl_time_grid_place(rl_plan_stage *stage, rl_time_grid grid, const rl_step *input);

#endif
