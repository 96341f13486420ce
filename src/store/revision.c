#include "store/revision.h"

#include "base/ascii.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_FOLDER_NAME = 100 };
/* An interval is believed from this many steps, and replaced if it is off by more than a part. */
enum { FEWEST_STEPS = 1000, INTERVAL_PARTS = 50 };

/* In the table of garbage, a job's files that are not in the manifest yet have this generation. */
static int64_t unfinished(rl_lock job) {
    return -(int64_t)job;
}

static const char *work_folder(rl_arena *arena, const char *store, rl_lock job) {
    return rl_format(arena, "%s/%s", store, job == RL_LOCK_SEAL ? "sealing" : "compacting");
}

static const char *work_file(rl_revision *r, size_t number) {
    return rl_format(&r->arena, "%s/%zu", work_folder(&r->arena, r->store, r->job), number);
}

/* A name that had to be changed gains the table's number, after a character that no other has. */
static const char *folder_name(rl_arena *arena, const rl_store_table *table) {
    char *name = rl_format(arena, "%.*s", LONGEST_FOLDER_NAME, table->name);
    for (char *c = name; *c; c++)
        if (!rl_is_letter(*c) && !rl_is_digit(*c))
            *c = c == name ? 'x' : '_';
    return *name && rl_equal(name, table->name) ? name
                                                : rl_format(arena, "%s-%" PRIu32, name, table->id);
}

static const char *segment_path(rl_arena *arena, const rl_store_table *table,
                                const rl_store_segment *s, size_t part) {
    char day[RL_TIME_TEXT_SIZE] = "timeless";
    if (s->day != RL_NO_DAY)
        rl_time_format(day, s->day * RL_DAY_US, NULL);
    return rl_format(arena, RL_TABLES_FOLDER "/%s/%.10s_%" PRId64 "_%" PRId64 "_%zu.parquet",
                     folder_name(arena, table), day, s->sequence, s->level, part);
}

rl_status rl_revision_add_layer(rl_revision *revision, rl_slab_list slabs, int64_t sequence,
                                int64_t level, rl_error *err) {
    rl_arena *arena = &revision->arena;
    const char *folder = work_folder(arena, revision->store, revision->job);
    if (access(folder, F_OK) != 0 && !rl_make_folder(folder))
        return rl_fail_on_file(err, "create", folder);
    rl_segment_order order = {.reader = rl_slab_reader_create(),
                              .is_thorough = level == RL_LEVEL_FINAL,
                              .stops = revision->stops};
    rl_status status = order.reader ? RL_OK : rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    for (size_t i = 0; status == RL_OK && i < slabs.count; i++) {
        rl_store_segment segment;
        order.slab = &slabs.items[i];
        order.file = work_file(revision, revision->added.count);
        status = rl_segment_write(&segment, arena, &order, err);
        segment.sequence = sequence;
        segment.level = level;
        segment.path = segment_path(arena, order.slab->lookup->table, &segment, i);
        if (segment.rows)
            RL_PUSH(arena, &revision->added, segment);
    }
    rl_slab_reader_destroy(order.reader);
    return status;
}

static rl_status move_into_place(rl_revision *r, rl_error *err) {
    rl_manifest_begin(r->manifest);
    RL_EACH (segment, r->added)
        RL_RUN(r->manifest, "INSERT OR REPLACE INTO garbage VALUES (?, ?)", rl_words(segment->path),
               rl_whole(unfinished(r->job)));
    rl_status status = rl_manifest_commit(r->manifest, RL_OK, err);
    const rl_store_segment *added = r->added.items;
    for (size_t i = 0; status == RL_OK && i < r->added.count; i++) {
        const char *path = rl_format(&r->arena, "%s/%s", r->store, added[i].path);
        const char *folder =
            rl_copy(&r->arena, (rl_slice){path, (size_t)(strrchr(path, '/') - path)});
        bool is_first = i == 0 || added[i - 1].table != added[i].table;
        bool is_last = i + 1 == r->added.count || added[i + 1].table != added[i].table;
        if ((is_first && !rl_make_folder(folder)) || rename(work_file(r, i), path) != 0 ||
            (is_last && !rl_sync_folder(folder)))
            status = rl_fail_on_file(err, "create", path);
    }
    return status;
}

/* The median of the segments' own, each weighted by its steps. */
static void update_interval(rl_manifest *m, uint32_t table) {
    int64_t interval_us = RL_RUN(
        m,
        "SELECT min(interval_us) FROM (SELECT interval_us, sum(steps) OVER (ORDER BY interval_us) "
        "AS up_to, sum(steps) OVER () AS total FROM segments WHERE table_id = ?) "
        "WHERE 2 * up_to >= total AND total >= ?",
        rl_whole(table), rl_whole(FEWEST_STEPS));
    if (RL_RUN(m,
               "UPDATE tables SET interval_us = ?1 WHERE id = ?2 AND "
               "abs(interval_us - ?1) > ?1 / ?3 RETURNING 1",
               rl_whole(interval_us), rl_whole(table), rl_whole(INTERVAL_PARTS)))
        rl_schema_touch(m);
}

static rl_status swap(const rl_revision *r, rl_error *err) {
    rl_manifest *m = r->manifest;
    rl_manifest_begin(m);
    RL_EACH (segment, r->retired)
        rl_segment_retire(segment, m);
    RL_EACH (segment, r->added)
        rl_segment_insert(segment, m);
    RL_EACH (segment, r->added)
        if (segment == r->added.items || segment[-1].table != segment->table)
            update_interval(m, segment->table);
    RL_RUN(m, "UPDATE store SET generation = generation + 1, first_log = max(first_log, ?)",
           rl_whole(r->first_log));
    return rl_manifest_commit(m, RL_OK, err);
}

/* A commit that fails may yet prove to have happened, so its files are not removed here. */
rl_status rl_revision_finish(rl_revision *revision, rl_status status, rl_error *err) {
    if (status == RL_OK && revision->added.count)
        status = move_into_place(revision, err);
    bool is_swapped = status == RL_OK;
    if (is_swapped)
        status = swap(revision, err);
    if (status == RL_OK || !is_swapped) {
        rl_status collected = rl_collect_garbage(revision->store, revision->manifest, revision->job,
                                                 status == RL_OK ? err : NULL);
        status = status == RL_OK ? collected : status;
    }
    rl_arena_release(&revision->arena);
    return status;
}

/* Garbage */

static rl_status empty_work_folder(rl_arena *arena, const char *store, rl_lock job, rl_error *err) {
    const char *folder = work_folder(arena, store, job);
    rl_strings names;
    rl_status status = rl_list_folder(&names, arena, folder, err);
    RL_EACH (name, names)
        unlink(rl_format(arena, "%s/%s", folder, *name));
    rmdir(folder);
    return status;
}

static rl_strings unneeded_files(rl_arena *arena, rl_manifest *m, int locks, rl_lock job) {
    rl_strings paths = {0};
    for (rl_row *row = rl_manifest_select(m, "SELECT path, generation FROM garbage", NULL);
         rl_row_next(row);) {
        int64_t generation = rl_row_whole(row, 1);
        if (generation == unfinished(job) ||
            (generation > 0 && !rl_is_generation_pinned(locks, generation - 1)))
            RL_PUSH(arena, &paths, rl_row_words(arena, row, 0));
    }
    return paths;
}

rl_status rl_collect_garbage(const char *store, rl_manifest *manifest, rl_lock job, rl_error *err) {
    int locks = rl_locks_open(store, true, err);
    if (locks < 0)
        return RL_ERR_SYSTEM;
    rl_arena scratch = {0};
    rl_status status = empty_work_folder(&scratch, store, job, err);
    rl_strings paths = unneeded_files(&scratch, manifest, locks, job);
    close(locks);
    if (paths.count)
        rl_manifest_begin(manifest);
    RL_EACH (path, paths)
        if (RL_RUN(manifest, "SELECT 1 FROM garbage WHERE path = ?", rl_words(*path)) &&
            (unlink(rl_format(&scratch, "%s/%s", store, *path)) == 0 || errno == ENOENT))
            RL_RUN(manifest, "DELETE FROM garbage WHERE path = ?", rl_words(*path));
    rl_arena_release(&scratch);
    rl_status own =
        paths.count ? rl_manifest_commit(manifest, RL_OK, err) : rl_manifest_check(manifest, err);
    return status == RL_OK ? own : status;
}

bool rl_remove_to_make_room(const char *store, rl_manifest *manifest, rl_segments segments) {
    if (errno != ENOSPC)
        return false;
    int64_t generation = rl_manifest_run(manifest, "SELECT generation FROM store", NULL);
    int locks = rl_manifest_check(manifest, NULL) == RL_OK ? rl_locks_open(store, true, NULL) : -1;
    if (locks < 0)
        return false;
    bool is_read = rl_is_generation_pinned(locks, generation);
    close(locks);
    rl_arena scratch = {0};
    bool has_removed = false;
    for (size_t i = 0; i < segments.count && !is_read; i++)
        has_removed |= unlink(rl_format(&scratch, "%s/%s", store, segments.items[i].path)) == 0;
    rl_arena_release(&scratch);
    return has_removed;
}
