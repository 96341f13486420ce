/* The inside of a store that is open for writing. */
#ifndef RL_STORE_INTERNAL_H
#define RL_STORE_INTERNAL_H

#include "store/census.h"
#include "store/journal.h"
#include "store/revision.h"
#include "store/upkeep.h"

struct rl_store {
    rl_arena arena;
    const char *path;
    rl_store_options options;
    rl_journal *journal;

    pthread_mutex_t lock; /* guards these two, and the manifest in the first */
    rl_schema_cache schema;
    rl_census census;

    struct rl_keeper *keeper; /* or NULL */
    atomic_int_fast64_t rows, values, log_bytes, seals, compactions, upkeep_failures;
};

/* Calls `work` with the job's lock and a connection, unless another has the job and this does not
 * wait. */
typedef rl_status rl_job(rl_upkeep *upkeep, rl_manifest *manifest, const void *argument,
                         rl_error *err);
RL_MUST_CHECK rl_status rl_do_job(rl_upkeep *upkeep, rl_lock job, rl_job *work,
                                  const void *argument, rl_error *err);
void rl_note_damage(rl_upkeep *upkeep, const char *file);
/* Of all the table's rows and fields. */
rl_lookup *rl_lookup_of_all(rl_arena *arena, rl_snapshot *snapshot, const rl_store_table *table);

/* keeper.c. Each accepts NULL. */
void rl_keeper_wake(struct rl_keeper *keeper);
void rl_keeper_stop(struct rl_keeper *keeper);

#endif
