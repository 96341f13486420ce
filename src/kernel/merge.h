/* Reading some series of a stock as one, in time order. */
#ifndef RL_KERNEL_MERGE_H
#define RL_KERNEL_MERGE_H

#include "kernel/stock.h"

/* For one thread. `{.stock = ...}` has no rows. */
typedef struct rl_merge {
    const rl_stock *stock;
    struct rl_run_reader *heap; /* of the runs that have rows left, the earliest first */
    size_t count, capacity;
    rl_word *buffers; /* for the runs on disk */
    size_t buffer_capacity;
} rl_merge;

/* Starts afresh on these series. After a failure there are no rows. */
void rl_merge_open(rl_merge *merge, const uint32_t *series, size_t count);
/* The next row, or NULL at the end. */
const rl_word *rl_merge_peek(rl_merge *merge);
/* Points `*rows` at the next few, until the next call, and says how many: up to `limit`, and 0 at
 * the end. */
size_t rl_merge_next(const rl_word **rows, rl_merge *merge, size_t limit);
void rl_merge_release(rl_merge *merge);

#endif
