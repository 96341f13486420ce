/* The samples that the server has yet to acknowledge, oldest first.
 *
 * They lie compressed in a few logs. The oldest log goes when all of it has been delivered, or to
 * make room. How much of one was delivered is not recorded, since sending it again does no harm. */
#ifndef RL_AGENT_SPOOL_H
#define RL_AGENT_SPOOL_H

#include "base/text.h"

#include <stdint.h>

/* One thread at a time. */
typedef struct rl_spool rl_spool;

/* With a NULL `folder` it is all in memory. Otherwise it takes over what an earlier agent left
 * there, and uses memory, up to `memory_limit`, only while the folder cannot be written. */
RL_MUST_CHECK rl_status rl_spool_create(rl_spool **out, const char *folder, size_t limit,
                                        size_t memory_limit, rl_error *err);
/* Accepts NULL. */
void rl_spool_destroy(rl_spool *spool);

/* It says what it has to drop. The newest sample is kept even if it alone is over the limit. */
void rl_spool_put(rl_spool *spool, rl_slice sample);

typedef struct rl_spool_batch {
    rl_slice lines; /* until the next batch is asked for */
    size_t samples;
    uint64_t log;
    size_t end;
} rl_spool_batch;

/* The oldest samples: at least one, and more while they fit `most_bytes`. False if there are none.
 */
bool rl_spool_peek(rl_spool_batch *out, rl_spool *spool, size_t most_bytes);
/* Forgets the latest batch, unless that has been dropped meanwhile. */
void rl_spool_remove(rl_spool *spool, const rl_spool_batch *batch);

typedef struct rl_spool_tally {
    size_t waiting, in_memory; /* samples; the second are among the first */
    size_t dropped;
} rl_spool_tally;

rl_spool_tally rl_spool_count(const rl_spool *spool);

#endif
