/* Buffers of shared memory. They have no name, so they end with the last process that has them, and
 * are sealed at their size, so no client can pull one from under the service. One that nobody
 * refers to is kept for the next put of its size, since new pages cost more than the copy. */
#ifndef RL_DEPOT_POOL_H
#define RL_DEPOT_POOL_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

typedef struct rl_staged_buffer {
    int descriptor;
    const void *bytes;
    size_t size;
    size_t references;
    bool is_retired; /* from reuse: it failed a checksum, or a client never gave it back */
    struct rl_staged_buffer *next_spare;
} rl_staged_buffer;

/* Set the limits, and leave the rest zero. */
typedef struct rl_buffer_pool {
    size_t most_bytes; /* beyond which no spare is kept */
    size_t most_buffers;
    size_t bytes, count; /* with the spares */
    rl_staged_buffer *spares;
} rl_buffer_pool;

/* With one reference, and any content. */
RL_MUST_CHECK rl_status rl_buffer_pool_take(rl_staged_buffer **out, rl_buffer_pool *pool,
                                            size_t size, rl_error *err);

static inline rl_staged_buffer *rl_staged_buffer_share(rl_staged_buffer *buffer) {
    buffer->references++;
    return buffer;
}

/* Ends one reference. Accepts NULL. */
void rl_buffer_pool_give(rl_buffer_pool *pool, rl_staged_buffer *buffer);
void rl_buffer_pool_free_spares(rl_buffer_pool *pool);

#endif
