/* A set of tidy series, each under its key. Its samples never change, so threads may share it. */
#ifndef RL_KERNEL_SET_H
#define RL_KERNEL_SET_H

#include "kernel/key.h"
#include "kernel/per_thread.h"
#include "kernel/series.h"

/* Made by kernel/loader.h. The order of the series is arbitrary, and none is empty. */
typedef struct rl_series_set {
    rl_key_index keys;
    rl_series *series; /* by the number of their key */
    size_t *offsets;   /* how many samples precede each series; then the total */
    rl_per_thread cursors;
} rl_series_set;

/* Accepts NULL. */
void rl_series_set_destroy(rl_series_set *set);

static inline size_t rl_series_set_samples(const rl_series_set *set) {
    return set->offsets[set->keys.count];
}

/* One thread's means of looking up (key, time). It remembers where it last was in every series, so
 * probes that advance in time cost O(1) each, however the keys alternate. */
typedef struct rl_probe {
    const rl_series_set *set;
    size_t *cursors;
} rl_probe;

/* The calling thread's probe, valid as long as the set. False if memory ran out. */
RL_MUST_CHECK bool rl_probe_open(rl_probe *out, rl_series_set *set);
/* As rl_series_interpolate; also false for an unknown key. */
bool rl_probe_interpolate(double *out, const rl_probe *probe, const rl_key_part *key, int64_t time,
                          int64_t window);
/* The value of the last sample at or before `time`, if there is one. */
bool rl_probe_locate(double *out, const rl_probe *probe, const rl_key_part *key, int64_t time);

#endif
