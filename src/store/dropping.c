/* Removing a table. Its number is never used again, so its rows in the logs are simply passed over.
 */
#include "store/internal.h"

static rl_status forget(rl_manifest *m, const char *name, int64_t id, rl_segments segments,
                        rl_error *err) {
    rl_manifest_begin(m);
    RL_RUN(m, "DELETE FROM tables WHERE id = ?", rl_whole(id));
    RL_EACH (segment, segments)
        rl_segment_retire(segment, m);
    RL_RUN(m, "DELETE FROM fields WHERE table_id = ?", rl_whole(id));
    /* A dataset's tables all start with its name. Reading a source again is always safe. */
    RL_RUN(m, "DELETE FROM marks WHERE substr(?, 1, length(dataset)) = dataset", rl_words(name));
    rl_manifest_run(m, "UPDATE store SET generation = generation + 1", NULL);
    rl_schema_touch(m);
    return rl_manifest_commit(m, id ? RL_OK : rl_schema_refuse_table(m, name, err), err);
}

static rl_status drop(rl_upkeep *upkeep, rl_manifest *m, const void *name, rl_error *err) {
    const char *store = upkeep->store->path;
    rl_arena scratch = {0};
    int64_t id = RL_RUN(m, "SELECT id FROM tables WHERE name = ?", rl_words(name));
    rl_segments segments = rl_segments_of(&scratch, m, (uint32_t)id, RL_NO_DAY, INT32_MAX);
    rl_status status = forget(m, name, id, segments, err);
    if (status != RL_OK && rl_remove_to_make_room(store, m, segments))
        status = forget(m, name, id, segments, err);
    rl_arena_release(&scratch);
    return status == RL_OK ? rl_collect_garbage(store, m, RL_LOCK_SEAL, err) : status;
}

static rl_status drop_while_nothing_is_sealed(rl_upkeep *upkeep, rl_manifest *m, const void *name,
                                              rl_error *err) {
    (void)m;
    return rl_do_job(upkeep, RL_LOCK_SEAL, drop, name, err);
}

rl_status rl_store_drop(rl_upkeep *upkeep, const char *table, rl_error *err) {
    return rl_do_job(upkeep, RL_LOCK_COMPACT, drop_while_nothing_is_sealed, table, err);
}
