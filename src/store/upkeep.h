/* Sealing, compaction and retention. The first and the other two are two jobs, each of which one
 * process at a time does; a caller that does not wait leaves it to whoever is at it. */
#ifndef RL_STORE_UPKEEP_H
#define RL_STORE_UPKEEP_H

#include "store/manifest.h"
#include "store/store.h"

#include <stdatomic.h>

typedef struct rl_upkeep {
    rl_store *store;
    bool waits;
    const atomic_bool *stops; /* once it is set, the work ends with RL_ERR_CANCELLED */
    /* Keeps the names of damaged segments, whose days are left alone until they are mended. */
    rl_arena *arena;
    rl_strings damaged;
} rl_upkeep;

/* Turns every log but the newest into segments, and that too if it has had records for `age_us`.
 * A damaged log is sealed as far as it is sound, and then kept aside; a missing one is recorded. */
RL_MUST_CHECK rl_status rl_store_seal(rl_upkeep *upkeep, int64_t age_us, rl_error *err);

typedef enum rl_compaction {
    RL_COMPACT_NOTHING, /* for retention alone */
    RL_COMPACT_WHAT_IS_DUE,
    RL_COMPACT_PAST_DAYS, /* also those that have only just been written */
    RL_COMPACT_ALL,
} rl_compaction;

/* Drops the days that are past their retention, and merges layers. */
RL_MUST_CHECK rl_status rl_store_compact(rl_upkeep *upkeep, rl_compaction which, rl_error *err);
/* Removes a table and its rows. `upkeep` must wait. */
RL_MUST_CHECK rl_status rl_store_drop(rl_upkeep *upkeep, const char *table, rl_error *err);

#endif
