#include "store/lookup.h"

#include <stdlib.h>

/* A piece that several slabs share is decoded for each, so slabs are this much larger than those.
 */
enum { SLAB_TO_SHARED_ROWS = 4 };

static bool has_spans(const rl_lookup *lookup) {
    return rl_table_role(lookup->table, RL_FIELD_END);
}

static bool is_in_range(const rl_lookup *lookup, int64_t from_us, int64_t to_us) {
    return to_us >= lookup->from_us && from_us < lookup->to_us;
}

/* Segments */

static bool is_read(const rl_lookup *lookup, const rl_store_field *field) {
    if (field->role != RL_FIELD_VALUE || lookup->fields.count == lookup->table->fields.count)
        return true;
    RL_EACH (wanted, lookup->fields)
        if (*wanted == field)
            return true;
    return false;
}

static bool has_any(const uint32_t *listed, const uint32_t *hashes, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (bsearch(&hashes[i], listed + 1, *listed, sizeof *listed, rl_compare_hashes))
            return true;
    return false;
}

static void rule_out(bool *is_out, rl_arena *arena, const rl_store_segment *segment,
                     rl_key_test test) {
    size_t count = test.members->names.count;
    uint32_t *hashes = RL_NEW_ARRAY(arena, uint32_t, count);
    for (size_t i = 0; i < count; i++)
        hashes[i] = rl_member_hash(test.members->names.items[i]);
    const uint32_t *listed = NULL;
    RL_EACH (column, segment->columns)
        if (column->field == test.key->id && column->members.count)
            listed = column->members.items;
    for (size_t g = 0; g < segment->groups.count; g++) {
        is_out[g] = is_out[g] || !listed || !has_any(listed, hashes, count);
        listed = listed ? listed + 1 + *listed : NULL;
    }
}

/* Most segments have none, and for those one column's index is all that need be read. */
static bool lacks_members(const rl_lookup *lookup, rl_store_segment segment) {
    rl_arena scratch = {0};
    rl_key_test test = lookup->tests.items[0];
    bool lacks = rl_segment_load(&segment, &scratch, lookup->snapshot->manifest,
                                 (rl_store_fields){&test.key, 1});
    bool *is_out = RL_NEW_ARRAY(&scratch, bool, segment.groups.count);
    if (lacks)
        rule_out(is_out, &scratch, &segment, test);
    lacks = lacks && !memchr(is_out, false, segment.groups.count);
    rl_arena_release(&scratch);
    return lacks;
}

void rl_add_segment_pieces(rl_pieces *pieces, rl_arena *arena, const rl_lookup *lookup,
                           rl_store_segment *segment) {
    rl_arena scratch = {0};
    rl_store_fields fields = {0};
    if (lookup->tests.count && lacks_members(lookup, *segment))
        return;
    RL_EACH (field, lookup->table->fields)
        if (is_read(lookup, field))
            RL_PUSH(&scratch, &fields, field);
    if (!rl_segment_load(segment, arena, lookup->snapshot->manifest, fields)) {
        rl_snapshot_meet_damage(lookup->snapshot, segment->path);
        segment->groups.count = 0;
    }
    bool *is_out = RL_NEW_ARRAY(&scratch, bool, segment->groups.count);
    RL_EACH (test, lookup->tests)
        rule_out(is_out, &scratch, segment, *test);
    bool takes_all_times = has_spans(lookup);
    for (size_t g = 0; g < segment->groups.count; g++) {
        const rl_row_group *group = &segment->groups.items[g];
        if (!is_out[g] && (takes_all_times || is_in_range(lookup, group->from_us, group->to_us)))
            RL_PUSH(arena, pieces, {.segment = segment, .group = g, .rows = group->rows});
    }
    rl_arena_release(&scratch);
}

/* Logs */

/* `group` holds each block's place in the logs. */
static int by_day_and_age(const void *a, const void *b) {
    const rl_stored_piece *first = a;
    const rl_stored_piece *second = b;
    if (first->block->head.day != second->block->head.day)
        return first->block->head.day < second->block->head.day ? -1 : 1;
    return (first->group > second->group) - (first->group < second->group);
}

rl_pieces rl_log_pieces(rl_arena *arena, const rl_snapshot *snapshot, uint32_t table) {
    rl_pieces pieces = {0};
    RL_EACH (log, snapshot->logs)
        RL_EACH (block, log->blocks)
            if (block->head.table == table)
                RL_PUSH(arena, &pieces, {block, .group = pieces.count, .rows = block->head.rows});
    if (pieces.count)
        qsort(pieces.items, pieces.count, sizeof *pieces.items, by_day_and_age);
    return pieces;
}

static int32_t day_of(const rl_stored_piece *piece) {
    return piece->block ? piece->block->head.day : piece->segment->day;
}

rl_pieces rl_take_day(rl_pieces *rest) {
    rl_pieces day = {rest->items, 0};
    while (day.count < rest->count && day_of(&day.items[day.count]) == day_of(day.items))
        day.count++;
    *rest = (rl_pieces){rest->items + day.count, rest->count - day.count};
    return day;
}

/* Slabs */

static const rl_row_group *group_of(const rl_stored_piece *piece) {
    return piece->segment ? &piece->segment->groups.items[piece->group] : NULL;
}

static void add_slab(rl_slab_list *slabs, rl_arena *arena, rl_slab slab, rl_pieces pieces) {
    RL_EACH (piece, pieces) {
        const rl_row_group *group = group_of(piece);
        if (group && (rl_slice_compare(group->last, slab.from) < 0 ||
                      (slab.to.length && rl_slice_compare(group->first, slab.to) >= 0)))
            continue;
        RL_PUSH(arena, &slab.pieces, *piece);
        slab.piece_rows += piece->rows;
    }
    RL_PUSH(arena, slabs, slab);
}

static size_t least_efficient_rows(rl_pieces pieces) {
    size_t shared = 0;
    RL_EACH (piece, pieces)
        if (piece->block ||
            (piece != pieces.items && piece->segment->sequence != piece[-1].segment->sequence))
            shared += piece->rows;
    size_t rows = RL_GROUP_ROWS + SLAB_TO_SHARED_ROWS * shared;
    return rows < RL_MOST_SLAB_ROWS ? rows : RL_MOST_SLAB_ROWS;
}

static int by_first_lead(const void *a, const void *b) {
    return rl_slice_compare((*(const rl_row_group *const *)a)->first,
                            (*(const rl_row_group *const *)b)->first);
}

void rl_add_slabs(rl_slab_list *slabs, rl_arena *arena, const rl_lookup *lookup, rl_pieces pieces,
                  size_t rows) {
    if (!pieces.count)
        return;
    RL_ARRAY(const rl_row_group *) groups = {0};
    RL_EACH (piece, pieces)
        if (piece->segment)
            RL_PUSH(arena, &groups, group_of(piece));
    if (groups.count)
        qsort(groups.items, groups.count, sizeof(const rl_row_group *), by_first_lead);
    rows = rows ? rows : least_efficient_rows(pieces);

    rl_slab slab = {lookup, .day = day_of(pieces.items)};
    size_t weight = 0;
    RL_EACH (group, groups) {
        if (weight >= rows && rl_slice_compare((*group)->first, group[-1]->first) > 0) {
            slab.to = (*group)->first;
            add_slab(slabs, arena, slab, pieces);
            slab.from = slab.to;
            weight = 0;
        }
        weight += (*group)->weight;
    }
    slab.to = (rl_slice){0};
    add_slab(slabs, arena, slab, pieces);
}

/* A day of spans is read whole or not at all, since a row out of range may replace one within. */
static void add_day(rl_slab_list *slabs, rl_arena *arena, const rl_lookup *lookup,
                    rl_segments segments, rl_pieces blocks) {
    bool takes_all = false;
    RL_EACH (segment, segments)
        takes_all |= is_in_range(lookup, segment->from_us, segment->to_us);
    RL_EACH (piece, blocks)
        takes_all |= is_in_range(lookup, piece->block->head.from_us, piece->block->head.to_us);
    takes_all &= has_spans(lookup);

    rl_pieces pieces = {0};
    RL_EACH (segment, segments)
        if (takes_all || is_in_range(lookup, segment->from_us, segment->to_us))
            rl_add_segment_pieces(&pieces, arena, lookup, segment);
    RL_EACH (piece, blocks)
        if (takes_all || is_in_range(lookup, piece->block->head.from_us, piece->block->head.to_us))
            RL_PUSH(arena, &pieces, *piece);
    rl_add_slabs(slabs, arena, lookup, pieces, 0);
}

rl_status rl_lookup_slabs(rl_slab_list *out, rl_arena *arena, const rl_lookup *lookup,
                          rl_error *err) {
    rl_manifest *manifest = lookup->snapshot->manifest;
    bool is_by_day = !has_spans(lookup);
    rl_segments segments = rl_segments_of(arena, manifest, lookup->table->id,
                                          is_by_day ? rl_day_of(lookup->from_us) : RL_NO_DAY,
                                          is_by_day ? rl_day_of(lookup->to_us) : INT32_MAX);
    rl_pieces blocks = rl_log_pieces(arena, lookup->snapshot, lookup->table->id);
    *out = (rl_slab_list){0};
    while (segments.count || blocks.count) {
        int32_t day = segments.count ? segments.items->day : INT32_MAX;
        bool has_blocks = blocks.count && day_of(blocks.items) <= day;
        day = has_blocks ? day_of(blocks.items) : day;
        rl_segments own = rl_take_segments_of(&segments, day);
        add_day(out, arena, lookup, own, has_blocks ? rl_take_day(&blocks) : (rl_pieces){0});
    }
    return rl_manifest_check(manifest, err);
}
