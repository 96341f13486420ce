/* One sampler at work on one node. It shares nothing, so it may outlive its collector. */
#ifndef RL_COLLECT_PROBE_H
#define RL_COLLECT_PROBE_H

#include "base/text.h"

#include <stdint.h>

typedef struct rl_probe {
    const struct rl_sampler *sampler;
    const char *root, *cluster, *node;
    rl_arena arena; /* for as long as the probe */

    rl_arena kept; /* from the sampler's `open` to its `close` */
    void *state;   /* the sampler's own, in `kept`, and zero at first */
    /* A sampler that lacks some of its usual fields says why here, in `kept`. */
    const char *shortfall;
    RL_ARRAY(int) sockets; /* for cpus.h */

    rl_arena scratch; /* for one sample */
    int64_t time_us;
    rl_text lines;
    size_t line_start, field_count; /* for emit.h */
    rl_text buffer;                 /* for tree.h */
} rl_probe;

/* `root` is "" for the live machine, and `cluster` is "" if there is none. */
rl_probe *rl_probe_create(const struct rl_sampler *sampler, const char *root, const char *cluster,
                          const char *node);
void rl_probe_destroy(rl_probe *probe);

/* Replaces `lines`. A failure leaves none, and makes the sampler start afresh. */
RL_MUST_CHECK rl_status rl_probe_sample(rl_probe *probe, int64_t time_us, rl_error *err);

#endif
