/* What the two jobs have in common. */
#include "store/internal.h"

#include <unistd.h>

enum { POLL_US = 20000 };

rl_lookup *rl_lookup_of_all(rl_arena *arena, rl_snapshot *snapshot, const rl_store_table *table) {
    rl_lookup *lookup = RL_NEW(arena, rl_lookup);
    *lookup = (rl_lookup){snapshot, table, .from_us = INT64_MIN, .to_us = INT64_MAX};
    RL_EACH (field, table->fields)
        RL_PUSH(arena, &lookup->fields, field);
    return lookup;
}

void rl_note_damage(rl_upkeep *upkeep, const char *file) {
    if (!rl_strings_has(upkeep->damaged, file))
        RL_PUSH(upkeep->arena, &upkeep->damaged, rl_copy(upkeep->arena, rl_slice_of(file)));
}

rl_status rl_do_job(rl_upkeep *upkeep, rl_lock job, rl_job *work, const void *argument,
                    rl_error *err) {
    const char *path = upkeep->store->path;
    int locks = rl_locks_open(path, true, err);
    if (locks < 0)
        return RL_ERR_SYSTEM;
    bool is_ours = false;
    while (!(is_ours = rl_lock_take(locks, job, false)) && upkeep->waits && !*upkeep->stops)
        usleep(POLL_US);

    rl_manifest *manifest = NULL;
    rl_status status = RL_OK;
    if (*upkeep->stops)
        status = rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
    else if (is_ours)
        status = rl_manifest_open(&manifest, path, RL_TO_WRITE, err);
    if (manifest)
        status = rl_collect_garbage(path, manifest, job, err);
    if (manifest && status == RL_OK)
        status = work(upkeep, manifest, argument, err);
    rl_manifest_close(manifest);
    close(locks);
    return status;
}
