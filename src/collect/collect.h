/* Samples of this node as InfluxDB line protocol. docs/agent.md lists the measurements.
 *
 *     for (int64_t time_us = 0; rl_boundary_wait(&time_us, interval_us, -1);) {
 *         lines.length = 0;
 *         rl_collector_sample(&lines, collector, time_us);
 *     }
 */
#ifndef RL_COLLECT_COLLECT_H
#define RL_COLLECT_COLLECT_H

#include "base/text.h"

#include <stdint.h>

/* Only `interval_us` is needed. The strings are copied. */
typedef struct rl_collect_options {
    int64_t interval_us;
    const char *node;    /* NULL for the host's name, up to its first dot */
    const char *cluster; /* or NULL */
    const char *root;    /* the folder that holds proc/, sys/ and dev/; NULL for "/" */
    rl_strings without;  /* the names of samplers to leave out */
    /* Hears, once each, that a sampler has nothing to read, hangs, or works after all. It is
     * called only from within the functions below, and may be NULL. */
    void (*say)(void *context, const char *message);
    void *context;
} rl_collect_options;

/* One thread at a time. It runs each sampler on a thread of its own, which takes no signals. */
typedef struct rl_collector rl_collector;

/* Fails with RL_ERR_USAGE for an unknown sampler or a name that a tag cannot hold. */
RL_MUST_CHECK rl_status rl_collector_create(rl_collector **out, const rl_collect_options *options,
                                            rl_error *err);
/* Accepts NULL. It does not wait for a sampler that hangs. */
void rl_collector_destroy(rl_collector *collector);

/* Samples now, and appends whole lines that bear `time_us`, in nanoseconds. It waits a second at
 * most, and not at all for a sampler that is known to be slow: the lines of that one come with a
 * later call, and bear the time that they were asked for. */
void rl_collector_sample(rl_text *out, rl_collector *collector, int64_t time_us);
/* Appends what slow samplers still owe, waiting for as long as it would be of use. */
void rl_collector_drain(rl_text *out, rl_collector *collector);
/* The tag `host` of its lines. */
const char *rl_collector_node(const rl_collector *collector);

/* Sleeps until the wall clock next reaches a multiple of `interval_us`, and gives that time.
 * Returns false at once if a signal is handled or `stop_fd`, which may be -1, becomes readable. */
bool rl_boundary_wait(int64_t *time_us, int64_t interval_us, int stop_fd);

#endif
