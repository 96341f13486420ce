/* While a day is being written, each few layers of one level are merged into one of the next, so a
 * row is rewritten a few times at most and a reader meets few layers. Once the day is over and
 * quiet it becomes one layer, compressed with care. */
#include "store/internal.h"

enum { LAYERS_TO_MERGE = 6 };
/* A few late rows wait longer, so that a trickle does not have its day rewritten again and again.
 */
enum { QUIET_S = 600, LONG_QUIET_S = 6 * 3600, FEW_LATE_ROWS_IN = 10 };

typedef struct merge {
    rl_segments segments; /* whole layers that follow each other; none if nothing is due */
    int64_t level;
} merge;

static bool is_finished(rl_segments day, rl_compaction which, int64_t now_us) {
    const rl_store_segment *newest = &day.items[day.count - 1];
    int64_t rows = 0;
    int64_t late_rows = 0;
    RL_EACH (segment, day) {
        rows += segment->rows;
        late_rows += segment->level == RL_LEVEL_FINAL ? 0 : segment->rows;
    }
    int64_t quiet_s = late_rows * FEW_LATE_ROWS_IN < rows ? LONG_QUIET_S : QUIET_S;
    bool is_over = newest->day < rl_day_of(now_us);
    return late_rows && (which == RL_COMPACT_ALL || (is_over && which == RL_COMPACT_PAST_DAYS) ||
                         (newest->day < rl_day_of(now_us - 2 * (QUIET_S * RL_SECOND_US)) &&
                          now_us - newest->written_us > quiet_s * RL_SECOND_US));
}

static merge merge_due(rl_segments day, rl_compaction which, int64_t now_us) {
    if (is_finished(day, which, now_us))
        return (merge){day, RL_LEVEL_FINAL};
    for (size_t first = 0, end = 0; first < day.count; first = end) {
        const rl_store_segment *oldest = &day.items[first];
        size_t layers = 0;
        for (; end < day.count && day.items[end].level == oldest->level; end++)
            layers += end == first || day.items[end].sequence != day.items[end - 1].sequence;
        if (layers >= LAYERS_TO_MERGE && oldest->level + 1 < RL_LEVEL_FINAL)
            return (merge){{day.items + first, end - first}, oldest->level + 1};
    }
    return (merge){0};
}

/* Timeless rows and running spans reach to the end of time. */
static bool has_expired(rl_segments day, int64_t keep_us, int64_t now_us) {
    RL_EACH (segment, day)
        if (segment->to_us >= now_us - keep_us)
            return false;
    return keep_us > 0;
}

static bool is_still_damaged(const rl_upkeep *upkeep, rl_segments segments) {
    rl_arena scratch = {0};
    bool is_damaged = false;
    RL_EACH (segment, segments) {
        uint64_t checksum = 0;
        if (rl_strings_has(upkeep->damaged, segment->path))
            is_damaged |=
                !rl_segment_checksum(
                    &checksum, rl_format(&scratch, "%s/%s", upkeep->store->path, segment->path)) ||
                checksum != segment->checksum;
    }
    rl_arena_release(&scratch);
    return is_damaged;
}

typedef struct pass {
    rl_upkeep *upkeep;
    rl_manifest *manifest;
    rl_compaction which;
    int64_t now_us;
    bool has_merged;
} pass;

static rl_revision revision_for(const pass *p, rl_segments retired) {
    return (rl_revision){p->upkeep->store->path, p->manifest, RL_LOCK_COMPACT, p->upkeep->stops,
                         .retired = retired};
}

/* The snapshot is closed before the old files are collected, since it would pin them. */
static rl_status rewrite(bool *met_damage, rl_revision *r, rl_upkeep *upkeep, const char *name,
                         merge m, rl_error *err) {
    rl_snapshot *snapshot = NULL;
    rl_status status = rl_snapshot_open(&snapshot, r->store, RL_NO_LOGS, err);
    if (status != RL_OK)
        return status;
    rl_arena *arena = &snapshot->arena;
    const rl_store_table *table = rl_schema_table(arena, snapshot->manifest, name);
    rl_slab_list slabs = {0};
    if (table) {
        const rl_lookup *lookup = rl_lookup_of_all(arena, snapshot, table);
        rl_pieces pieces = {0};
        RL_EACH (segment, m.segments)
            rl_add_segment_pieces(
                &pieces, arena, lookup,
                memcpy(RL_NEW(arena, rl_store_segment), segment, sizeof *segment));
        rl_add_slabs(&slabs, arena, lookup, pieces, RL_MOST_SLAB_ROWS);
    }
    status = rl_manifest_check(snapshot->manifest, err);
    if (status == RL_OK)
        status = rl_revision_add_layer(r, slabs, m.segments.items[m.segments.count - 1].sequence,
                                       m.level, err);
    RL_EACH (file, snapshot->damage)
        rl_note_damage(upkeep, *file);
    *met_damage = snapshot->damage.count;
    rl_snapshot_close(snapshot);
    return status;
}

static rl_status retire(const pass *p, rl_segments day, rl_error *err) {
    rl_revision r = revision_for(p, day);
    return rl_revision_finish(&r, RL_OK, err);
}

static rl_status expire_day(pass *p, const rl_store_table *table, rl_segments day, rl_error *err) {
    rl_status status = has_expired(day, table->keep_us, p->now_us) ? retire(p, day, err) : RL_OK;
    return status != RL_OK && rl_remove_to_make_room(p->upkeep->store->path, p->manifest, day)
               ? retire(p, day, err)
               : status;
}

/* A damaged segment is not merged, so that it can still be put back from a backup. */
static rl_status merge_day(pass *p, const rl_store_table *table, rl_segments day, rl_error *err) {
    merge m = merge_due(day, p->which, p->now_us);
    if (!m.segments.count || is_still_damaged(p->upkeep, m.segments))
        return RL_OK;
    rl_revision r = revision_for(p, m.segments);
    bool met_damage = false;
    rl_status status = rewrite(&met_damage, &r, p->upkeep, table->name, m, err);
    if (status == RL_OK && met_damage) {
        (void)!rl_revision_finish(&r, RL_ERR_INPUT, NULL);
        return RL_OK;
    }
    status = rl_revision_finish(&r, status, err);
    p->has_merged = true;
    p->upkeep->store->compactions += status == RL_OK;
    return status;
}

typedef rl_status day_work(pass *p, const rl_store_table *table, rl_segments day, rl_error *err);

static rl_status each_day(pass *p, rl_store_tables tables, day_work *work, rl_error *err) {
    rl_status status = RL_OK;
    for (size_t i = 0; status == RL_OK && i < tables.count; i++) {
        const rl_store_table *table = tables.items[i];
        rl_arena scratch = {0};
        rl_segments rest = rl_segments_of(&scratch, p->manifest, table->id, RL_NO_DAY, INT32_MAX);
        status = rl_manifest_check(p->manifest, err);
        while (status == RL_OK && rest.count)
            status = work(p, table, rl_take_segments_of(&rest, rest.items->day), err);
        rl_arena_release(&scratch);
    }
    return status;
}

/* Retention comes first, since merging may need the room. */
static rl_status compact(rl_upkeep *upkeep, rl_manifest *manifest, const void *which,
                         rl_error *err) {
    rl_arena scratch = {0};
    pass p = {upkeep, manifest, *(const rl_compaction *)which, rl_time_now(), .has_merged = false};
    rl_store_tables tables = rl_schema_tables_as_kept(&scratch, manifest);
    rl_status status = rl_manifest_check(manifest, err);
    if (status == RL_OK)
        status = each_day(&p, tables, expire_day, err);
    while (status == RL_OK && p.which != RL_COMPACT_NOTHING) {
        p.has_merged = false;
        status = each_day(&p, tables, merge_day, err);
        p.which = p.has_merged ? RL_COMPACT_WHAT_IS_DUE : RL_COMPACT_NOTHING;
    }
    rl_arena_release(&scratch);
    return status;
}

rl_status rl_store_compact(rl_upkeep *upkeep, rl_compaction which, rl_error *err) {
    return rl_do_job(upkeep, RL_LOCK_COMPACT, compact, &which, err);
}
