/* A log becomes a layer of each table and day that it has rows of. */
#include "store/internal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static rl_status add_table(rl_revision *r, rl_snapshot *snapshot, const rl_store_table *table,
                           rl_error *err) {
    rl_arena scratch = {0};
    const rl_lookup *lookup = rl_lookup_of_all(&scratch, snapshot, table);
    rl_status status = RL_OK;
    for (rl_pieces rest = rl_log_pieces(&scratch, snapshot, table->id);
         status == RL_OK && rest.count;) {
        rl_slab_list slabs = {0};
        rl_add_slabs(&slabs, &scratch, lookup, rl_take_day(&rest), RL_MOST_SLAB_ROWS);
        status = rl_revision_add_layer(r, slabs, snapshot->logs.items->number, 0, err);
    }
    rl_arena_release(&scratch);
    return status;
}

static bool make_empty(const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return file >= 0 && close(file) == 0;
}

/* An empty file stands for a log that is missing. */
static rl_status keep_aside(rl_upkeep *upkeep, rl_snapshot *snapshot, const char *name,
                            rl_error *err) {
    rl_arena *arena = &snapshot->arena;
    const char *folder = rl_format(arena, "%s/" RL_DAMAGED_FOLDER, snapshot->path);
    const char *kept = rl_format(arena, "%s%s", folder, strrchr(name, '/'));
    bool is_kept = rl_make_folder(folder) &&
                   (link(rl_format(arena, "%s/%s", snapshot->path, name), kept) == 0 ||
                    errno == EEXIST || (errno == ENOENT && make_empty(kept)));
    if (!is_kept || !rl_sync_folder(folder))
        return rl_fail_on_file(err, "create", kept);
    rl_note_damage(upkeep, name);
    return RL_OK;
}

static rl_status seal_first(rl_upkeep *upkeep, rl_manifest *manifest, rl_snapshot *snapshot,
                            rl_error *err) {
    const rl_snapshot_log *log = snapshot->logs.items;
    rl_revision r = {snapshot->path, manifest, RL_LOCK_SEAL, upkeep->stops,
                     .first_log = log->number + 1};
    rl_store_tables tables = rl_schema_tables(&r.arena, snapshot->manifest);
    rl_status status = rl_manifest_check(snapshot->manifest, err);
    RL_EACH (name, snapshot->damage)
        if (status == RL_OK)
            status = keep_aside(upkeep, snapshot, *name, err);
    for (size_t i = 0; status == RL_OK && i < tables.count; i++)
        status = add_table(&r, snapshot, tables.items[i], err);
    return rl_revision_finish(&r, status, err);
}

/* Also any that a process sealed just before it died. */
static rl_status remove_sealed(int64_t *first, const char *store, rl_manifest *manifest,
                               rl_error *err) {
    rl_arena scratch = {0};
    rl_log_numbers logs = {0};
    *first = rl_manifest_run(manifest, "SELECT first_log FROM store", NULL);
    rl_status status = rl_manifest_check(manifest, err);
    if (status == RL_OK)
        status = rl_list_logs(&logs, &scratch, store, err);
    RL_EACH (number, logs) {
        const char *path = rl_format(&scratch, "%s/%s", store, rl_log_name(&scratch, *number));
        if (status == RL_OK && *number < *first && unlink(path) != 0)
            status = rl_fail_on_file(err, "remove", path);
    }
    rl_arena_release(&scratch);
    return status;
}

static rl_status seal_before(rl_upkeep *upkeep, rl_manifest *manifest, const void *argument,
                             rl_error *err) {
    rl_store *store = upkeep->store;
    int64_t newest = *(const int64_t *)argument;
    for (int64_t first = 0;;) {
        rl_snapshot *snapshot = NULL;
        rl_status status = remove_sealed(&first, store->path, manifest, err);
        if (status == RL_OK && first < newest)
            status = rl_snapshot_open(&snapshot, store->path, 1, err);
        bool has_work = snapshot && snapshot->logs.count && snapshot->logs.items->number < newest;
        if (has_work)
            status = seal_first(upkeep, manifest, snapshot, err);
        rl_snapshot_close(snapshot);
        if (status != RL_OK || !has_work)
            return status;
        store->seals++;
    }
}

rl_status rl_store_seal(rl_upkeep *upkeep, int64_t age_us, rl_error *err) {
    rl_store *store = upkeep->store;
    int64_t newest = 0;
    rl_status status = rl_journal_turn(&newest, store->journal, age_us, err);
    if (status != RL_OK || (!upkeep->waits && rl_store_activity_of(store).unsealed_logs < 2))
        return status;
    return rl_do_job(upkeep, RL_LOCK_SEAL, seal_before, &newest, err);
}
