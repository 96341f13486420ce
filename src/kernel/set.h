/* Series that lie whole in memory, each under its key, for rows in any order to look up. */
#ifndef RL_KERNEL_SET_H
#define RL_KERNEL_SET_H

#include "kernel/flow.h"

/* Its samples never change, so threads may share it. */
typedef struct rl_series_set {
    const rl_key_index *keys;
    rl_series *series;     /* by the number of their key */
    rl_per_thread cursors; /* where each thread last was, in every series */
} rl_series_set;

/* With empty series, for the caller to point at their samples. NULL after failing. */
rl_series_set *rl_series_set_create(rl_workspace *workspace, const rl_key_index *keys);
/* Of a flow that gives a curve for each key. NULL too if it would pass the memory limit. */
rl_series_set *rl_series_set_of(const rl_flow *flow, size_t slot);

/* These look up each row's time and key, and give NaN where they find nothing. Rows that advance in
 * time cost O(1) each, however their keys alternate. False if memory ran out. */
typedef struct rl_probes {
    const rl_vector *times, *key;
    size_t rows;
} rl_probes;

/* As rl_interpolate. */
bool rl_series_set_interpolate(double *out, rl_series_set *set, rl_probes probes, int64_t window);
/* The value of the last sample at or before the time. */
bool rl_series_set_locate(double *out, rl_series_set *set, rl_probes probes);

#endif
