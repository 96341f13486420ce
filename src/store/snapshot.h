/* A store as it was at one moment, whatever is written, sealed or removed afterwards. It holds up
 * no writer. One thread at a time uses its manifest; any may read its rows. */
#ifndef RL_STORE_SNAPSHOT_H
#define RL_STORE_SNAPSHOT_H

#include "store/log_index.h"
#include "store/schema.h"

#include <pthread.h>

typedef struct rl_snapshot {
    rl_arena arena;
    const char *path;
    int locks;
    rl_manifest *manifest;
    RL_ARRAY(rl_snapshot_log) logs; /* those that are not sealed, in order */

    pthread_mutex_t lock;
    rl_arena damage_arena;
    rl_strings damage; /* the files in which reading has met some */
} rl_snapshot;

/* How many of the logs to take. Fewer than all are checked afresh: see store/log_index.h. */
#define RL_NO_LOGS 0
#define RL_ALL_LOGS SIZE_MAX

/* Fails with RL_ERR_INPUT if there is no store in that folder. */
RL_MUST_CHECK rl_status rl_snapshot_open(rl_snapshot **out, const char *path, size_t most_logs,
                                         rl_error *err);
/* Accepts NULL. */
void rl_snapshot_close(rl_snapshot *snapshot);

/* For any thread. `file` is named from the store's folder. */
void rl_snapshot_meet_damage(rl_snapshot *snapshot, const char *file);

/* Fails with RL_ERR_INPUT, and a hint, unless the folder has a manifest. */
RL_MUST_CHECK rl_status rl_need_store(const char *path, rl_error *err);

#endif
