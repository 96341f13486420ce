/* Reading a whole set on several threads.
 *
 * The samples, taken series after series, are cut into units of equal size, which threads claim in
 * turn. So short series travel together and a long one is shared. */
#ifndef RL_KERNEL_SCAN_H
#define RL_KERNEL_SCAN_H

#include "kernel/set.h"

enum { RL_SCAN_UNIT = 1 << 15 };

/* Shared by the threads: `{.set = set, .of_steps = ...}`. */
typedef struct rl_scan {
    const rl_series_set *set;
    bool of_steps; /* give only the samples that have a successor */
    atomic_size_t claimed;
} rl_scan;

/* One thread's place in its unit. Zero to begin. */
typedef struct rl_scan_place {
    size_t series, next, end;
} rl_scan_place;

/* Successive samples of one series. */
typedef struct rl_stretch {
    const rl_key_part *key;
    const rl_series *series;
    size_t first, count;
} rl_stretch;

/* How many samples the scan gives in all. */
size_t rl_scan_size(const rl_scan *scan);
/* From 1 to `limit` samples that no other call gives, or false at the end. A thread gets its own in
 * order of series and time. */
bool rl_scan_next(rl_stretch *out, rl_scan *scan, rl_scan_place *place, size_t limit);

#endif
