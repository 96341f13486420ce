/* The work in time for an engine that gives each key to one task, as Spark does.
 *
 * Time is cut into bins, and a task gets one key's rows in one bin, so a key with most of the rows
 * is spread like any other. What a bin must know of its neighbours is worked out apart, from a row
 * or two of each. These give the same rows as the plain forms, which call them. */
#ifndef RL_PLAN_BINNED_H
#define RL_PLAN_BINNED_H

#include "plan/series.h"

/* See rl_series_neighbours. */
const char *rl_binned_neighbours(rl_plan_stage *stage, rl_series_input series, rl_strings lagged);

/* A query for `rows`, each with the samples of `points` nearest to its column `time`, as
 * _earlier_time, _earlier_value, _later_time and _later_value. One that is further away than the
 * window may be missing. */
const char *rl_binned_nearest(rl_plan_stage *stage, const rl_step *rows, const char *time,
                              rl_series_input points, int64_t window_us);

/* A query for a grid's table. `edges` has the key and _edge, and no row twice. */
const char *rl_binned_grid(rl_plan_stage *stage, rl_series_input edges);
/* See rl_time_grid_place. */
const char *rl_binned_place(rl_plan_stage *stage, rl_time_grid grid, const rl_step *rows);

/* What follows FROM to pair `s`, which has the key, _from and _to, with each row `l` of `instants`
 * that has the same key, and whose _time may lie between them. */
const char *rl_binned_pairing(rl_plan_stage *stage, const char *stretches,
                              rl_series_input instants);

#endif
