/* Summarising a flow of samples by some parts of its key and by time, perhaps only within spans. */
#ifndef RL_KERNEL_BUCKETS_H
#define RL_KERNEL_BUCKETS_H

#include "kernel/totals.h"

typedef struct rl_gate_span {
    int64_t from, to;        /* the second is not included */
    atomic_bool *is_reached; /* set if a sample lies in it */
} rl_gate_span;

typedef RL_ARRAY(rl_gate_span) rl_gate_spans;

typedef struct rl_bucketing {
    const rl_flow *flow;
    size_t slot;
    rl_positions by;
    int64_t width; /* of a bucket, counted from 1970; 0 for one bucket of all time */
    /* If not NULL, has for each of the flow's keys the spans, in order of their starts, outside
     * which its samples do not count. */
    const rl_gate_spans *gates;
    size_t most_bytes; /* for each thread's totals */
} rl_bucketing;

typedef struct rl_bucket_totals {
    rl_key_index groups;
    RL_ARRAY(rl_keyed_total) totals; /* one for each group and bucket that has samples */
} rl_bucket_totals;

/* It lasts as long as the workspace. NULL after failing, or if there are too many totals. */
const rl_bucket_totals *rl_bucketing_run(const rl_bucketing *bucketing);

#endif
