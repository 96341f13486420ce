/* Finding the blocks in a log. */
#ifndef RL_STORE_LOG_INDEX_H
#define RL_STORE_LOG_INDEX_H

#include "log/log.h"
#include "store/block.h"

typedef struct rl_snapshot_log {
    int64_t number;
    rl_log_reader reader; /* at its end */
    RL_ARRAY(rl_log_block) blocks;
} rl_snapshot_log;

/* Reads a log that has its number, its salt and its bytes. Without `is_thorough` it may take on
 * trust what this process has already found sound. For any thread. */
void rl_log_index(rl_snapshot_log *log, rl_arena *arena, bool is_thorough);

/* From now on this process checks each record once, rather than for every question. Records never
 * change, so that misses only damage that comes later, which sealing will meet. For a process that
 * reads one store, and its logs again and again. */
void rl_log_index_remember(void);

#endif
