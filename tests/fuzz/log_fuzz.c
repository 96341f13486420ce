/* The input as a log, and as one record whose checksum is sound. Whatever blocks either has are
 * read, and sealed, as samples and as spans. tests/store/write_log_seeds.py makes the seeds. */
#include "fuzz/fuzzing.h"
#include "store/slab_writer.h"

#include <sys/mman.h>

enum { ALL_TYPES = (1 << RL_STORED_TYPES) - 2, SPAN_FIELDS = 2 };

static const struct {
    const char *name;
    rl_field_role role;
    unsigned types;
} fields[] = {
    {"time", RL_FIELD_CLOCK, 1U << RL_STORED_TIME},
    {"node", RL_FIELD_KEY, 1U << RL_STORED_TEXT},
    {"a", RL_FIELD_VALUE, ALL_TYPES},
    {"b", RL_FIELD_VALUE, ALL_TYPES & ~(1U << RL_STORED_REAL)},
    {"cpu", RL_FIELD_KEY, 1U << RL_STORED_TEXT},
    {"start", RL_FIELD_START, 1U << RL_STORED_TIME},
    {"end", RL_FIELD_END, 1U << RL_STORED_TIME},
};

/* It is one file in memory for the whole run, emptied before each use. */
static int scratch_file(void) {
    static int file = -1;
    file = file < 0 ? memfd_create("scratch", MFD_CLOEXEC) : file;
    require(ftruncate(file, 0) == 0);
    return file;
}

static void add_blocks(rl_snapshot_log *log, rl_arena *arena, rl_slice record) {
    for (rl_log_block block = {0}; rl_block_next(&block, record);) {
        require(block.bytes + block.head.bytes <= record.data + record.length);
        RL_PUSH(arena, &log->blocks, block);
    }
}

static void seal(rl_snapshot *snapshot, size_t field_count) {
    static const atomic_bool never;
    rl_arena *arena = &snapshot->arena;
    rl_store_table table = {"t", .id = 1, .lead = 2};
    for (uint32_t i = 0; i < field_count; i++)
        RL_PUSH(arena, &table.fields,
                {fields[i].name, fields[i].role, .id = i + 1, .column = fields[i].name,
                 .types = fields[i].types});
    rl_lookup lookup = {snapshot, &table, .from_us = INT64_MIN, .to_us = INT64_MAX};
    RL_EACH (field, table.fields)
        RL_PUSH(arena, &lookup.fields, field);
    rl_slab_list slabs = {0};
    for (rl_pieces rest = rl_log_pieces(arena, snapshot, table.id); rest.count;)
        rl_add_slabs(&slabs, arena, &lookup, rl_take_day(&rest), 0);
    RL_EACH (slab, slabs) {
        rl_store_segment segment;
        rl_segment_order order = {slab, rl_slab_reader_create(),
                                  rl_format(arena, "/proc/self/fd/%d", scratch_file()),
                                  .stops = &never};
        require(rl_segment_write(&segment, arena, &order, NULL) == RL_OK);
        require((size_t)segment.rows <= slab->piece_rows);
        rl_slab_reader_destroy(order.reader);
    }
}

/* Whatever came before it, a record that is appended can be read. */
static void append_after(rl_slice bytes, size_t end) {
    int file = scratch_file();
    rl_log_reader reader = {.end = end};
    rl_slice record;
    require(pwrite(file, bytes.data, bytes.length, 0) == (ssize_t)bytes.length);
    require(rl_log_append(file, 0, &end, bytes) && rl_log_map(&reader.bytes, file));
    require(rl_log_next(&record, &reader) && rl_slice_equal(record, bytes) && reader.end == end);
    rl_log_unmap(reader.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rl_snapshot_log log = {.reader.bytes = slice_of(data, size)};
    rl_snapshot snapshot = {.logs = {&log, 1}};
    size_t sound_bytes = 0;
    for (rl_slice record; rl_log_next(&record, &log.reader);) {
        sound_bytes += RL_LOG_FRAME_BYTES + record.length;
        add_blocks(&log, &snapshot.arena, record);
    }
    require(log.reader.end <= size && sound_bytes + log.reader.damaged_bytes == log.reader.end);
    append_after(log.reader.bytes, log.reader.end);

    add_blocks(&log, &snapshot.arena, log.reader.bytes);
    seal(&snapshot, RL_COUNT_OF(fields));
    seal(&snapshot, RL_COUNT_OF(fields) - SPAN_FIELDS);
    rl_arena_release(&snapshot.arena);
    return 0;
}
