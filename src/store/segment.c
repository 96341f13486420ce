#include "store/segment.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

/* A row group as the manifest has it. Its two leads follow. */
typedef struct packed_group {
    uint32_t rows, weight;
    int64_t from_us, to_us;
    uint32_t first_length, last_length;
} packed_group;

uint32_t rl_member_hash(rl_slice member) {
    return (uint32_t)XXH3_64bits(member.data, member.length);
}

int rl_compare_hashes(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

uint32_t rl_chunk_checksum(rl_slice bytes) {
    return (uint32_t)(XXH3_64bits(bytes.data, bytes.length) >> 32);
}

rl_segments rl_segments_of(rl_arena *arena, rl_manifest *manifest, uint32_t table,
                           int32_t first_day, int32_t last_day) {
    rl_segments segments = {0};
    rl_row *row = RL_SELECT(
        manifest,
        "SELECT id, day, sequence, level, rows, value_count, from_us, to_us, steps, interval_us, "
        "written_us, bytes, checksum, path FROM segments WHERE table_id = ?1 AND day = ?2 OR "
        "table_id = ?1 AND day BETWEEN ?3 AND ?4 ORDER BY day, sequence, id",
        rl_whole(table), rl_whole(RL_NO_DAY), rl_whole(first_day), rl_whole(last_day));
    while (rl_row_next(row))
        RL_PUSH(arena, &segments,
                {rl_row_whole(row, 0), table, (int32_t)rl_row_whole(row, 1), rl_row_whole(row, 2),
                 rl_row_whole(row, 3), rl_row_whole(row, 4), rl_row_whole(row, 5),
                 rl_row_whole(row, 6), rl_row_whole(row, 7), rl_row_whole(row, 8),
                 rl_row_whole(row, 9), rl_row_whole(row, 10), rl_row_whole(row, 11),
                 (uint64_t)rl_row_whole(row, 12), .path = rl_row_words(arena, row, 13)});
    return segments;
}

rl_segments rl_take_segments_of(rl_segments *rest, int32_t day) {
    rl_segments taken = {rest->items, 0};
    for (; rest->count && rest->items->day == day; rest->count--, rest->items++)
        taken.count++;
    return taken;
}

static bool unpack_groups(rl_store_segment *segment, rl_arena *arena, rl_slice rest) {
    int64_t rows = 0;
    for (packed_group g; rest.length >= sizeof g; rows += g.rows) {
        memcpy(&g, rest.data, sizeof g);
        const char *leads = rest.data + sizeof g;
        size_t length = sizeof g + g.first_length + g.last_length;
        if (length > rest.length || !g.rows || g.rows > 2 * RL_GROUP_ROWS)
            return false;
        RL_PUSH(arena, &segment->groups,
                {g.rows,
                 g.weight,
                 g.from_us,
                 g.to_us,
                 {leads, g.first_length},
                 {leads + g.first_length, g.last_length}});
        rest = (rl_slice){rest.data + length, rest.length - length};
    }
    return rows == segment->rows;
}

static bool has_members_for(const rl_segment_column *column, size_t groups) {
    size_t at = 0;
    for (; groups && at < column->members.count; groups--)
        at += 1 + (size_t)column->members.items[at];
    return !column->members.count || (!groups && at == column->members.count);
}

static bool load_field(rl_store_segment *segment, rl_arena *arena, rl_manifest *m, uint32_t field) {
    bool is_sense = true;
    rl_row *row = RL_SELECT(m,
                            "SELECT type, start, extents, members FROM chunks "
                            "WHERE segment_id = ? AND field_id = ?",
                            rl_whole(segment->id), rl_whole(field));
    while (rl_row_next(row)) {
        rl_slice extents = rl_row_bytes(arena, row, 2);
        rl_slice members = rl_row_bytes(arena, row, 3);
        rl_segment_column column = {field,
                                    (rl_cell_type)rl_row_whole(row, 0),
                                    rl_row_whole(row, 1),
                                    (const void *)extents.data,
                                    {(void *)members.data, members.length / sizeof(uint32_t)}};
        is_sense &= column.type && column.type < RL_STORED_TYPES &&
                    extents.length == segment->groups.count * sizeof(rl_chunk_extent) &&
                    has_members_for(&column, segment->groups.count);
        RL_PUSH(arena, &segment->columns, column);
    }
    return is_sense;
}

bool rl_segment_load(rl_store_segment *segment, rl_arena *arena, rl_manifest *manifest,
                     rl_store_fields fields) {
    bool is_sense = false;
    rl_row *row =
        RL_SELECT(manifest, "SELECT row_groups FROM segments WHERE id = ?", rl_whole(segment->id));
    while (rl_row_next(row))
        is_sense = unpack_groups(segment, arena, rl_row_bytes(arena, row, 0));
    RL_EACH (field, fields)
        is_sense = is_sense && load_field(segment, arena, manifest, (*field)->id);
    return is_sense;
}

static rl_slice pack_groups(rl_arena *arena, const rl_store_segment *segment) {
    rl_text bytes = {.arena = arena};
    RL_EACH (group, segment->groups) {
        packed_group g = {group->rows,
                          group->weight,
                          group->from_us,
                          group->to_us,
                          (uint32_t)group->first.length,
                          (uint32_t)group->last.length};
        rl_text_append(&bytes, (rl_slice){(const char *)&g, sizeof g});
        rl_text_append(&bytes, group->first);
        rl_text_append(&bytes, group->last);
    }
    return (rl_slice){bytes.data, bytes.length};
}

void rl_segment_insert(const rl_store_segment *segment, rl_manifest *manifest) {
    rl_arena scratch = {0};
    const rl_store_segment *s = segment;
    int64_t id = RL_RUN(
        manifest,
        "INSERT INTO segments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING "
        "id",
        rl_whole(s->table), rl_whole(s->day), rl_whole(s->sequence), rl_whole(s->level),
        rl_whole(s->rows), rl_whole(s->values), rl_whole(s->from_us), rl_whole(s->to_us),
        rl_whole(s->steps), rl_whole(s->interval_us), rl_whole(s->written_us), rl_whole(s->bytes),
        rl_whole((int64_t)s->checksum), rl_words(s->path), rl_bytes(pack_groups(&scratch, s)));
    RL_EACH (column, s->columns) {
        rl_slice extents = {(const char *)column->extents,
                            s->groups.count * sizeof(rl_chunk_extent)};
        rl_slice members = {(const char *)column->members.items,
                            column->members.count * sizeof(uint32_t)};
        RL_RUN(manifest, "INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)", rl_whole(id),
               rl_whole(column->field), rl_whole(column->type), rl_whole(column->start),
               rl_bytes(extents), rl_bytes(members));
    }
    RL_RUN(manifest, "DELETE FROM garbage WHERE path = ?", rl_words(s->path));
    rl_arena_release(&scratch);
}

void rl_segment_retire(const rl_store_segment *segment, rl_manifest *manifest) {
    RL_RUN(manifest, "DELETE FROM chunks WHERE segment_id = ?", rl_whole(segment->id));
    RL_RUN(manifest, "DELETE FROM segments WHERE id = ?", rl_whole(segment->id));
    RL_RUN(manifest, "INSERT OR REPLACE INTO garbage SELECT ?, generation + 1 FROM store",
           rl_words(segment->path));
}

bool rl_segment_checksum(uint64_t *out, const char *file) {
    char block[1 << 16];
    int descriptor = open(file, O_RDONLY | O_CLOEXEC);
    XXH3_state_t *state = descriptor < 0 ? NULL : XXH3_createState();
    ssize_t length = -1;
    if (state) {
        XXH3_64bits_reset(state);
        while ((length = read(descriptor, block, sizeof block)) > 0)
            XXH3_64bits_update(state, block, (size_t)length);
        *out = XXH3_64bits_digest(state);
        XXH3_freeState(state);
    }
    if (descriptor >= 0)
        close(descriptor);
    return length == 0;
}
