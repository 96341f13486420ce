/* Building a set of series from rows that arrive on many threads, in any order. */
#ifndef RL_KERNEL_LOADER_H
#define RL_KERNEL_LOADER_H

#include "kernel/set.h"

/* `{.key_width = n, .is_counter = ...}` is empty. */
typedef struct rl_series_loader {
    size_t key_width;
    bool is_counter;
    rl_per_thread sinks;
} rl_series_loader;

/* Where one thread puts its rows, with no lock. */
typedef struct rl_series_sink rl_series_sink;

/* The calling thread's sink, which the loader owns. NULL if memory ran out. */
rl_series_sink *rl_series_loader_sink(rl_series_loader *loader);
/* Copies the row; only a counter keeps `residue`. False if memory ran out, after which the loader
 * can only be released. */
RL_MUST_CHECK bool rl_series_sink_add(rl_series_sink *sink, const rl_key_part *key, int64_t time,
                                      double value, double residue);

/* Once every thread has done adding, moves the rows into a set that the caller owns, using up to
 * `threads` threads. Fails as rl_series_tidy does, with `*out` NULL. The loader is left empty. */
RL_MUST_CHECK rl_status rl_series_loader_finish(rl_series_set **out, rl_series_loader *loader,
                                                int threads, const atomic_bool *cancelled);
/* Drops the rows. */
void rl_series_loader_release(rl_series_loader *loader);

#endif
