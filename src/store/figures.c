#include "store/folder.h"
#include "store/inspect.h"
#include "store/lookup.h"

#include <sys/stat.h>

static void add_times(rl_table_figures *f, int32_t day, int64_t from_us, int64_t to_us) {
    f->from_us = day != RL_NO_DAY && from_us < f->from_us ? from_us : f->from_us;
    f->to_us = day != RL_NO_DAY && to_us > f->to_us ? to_us : f->to_us;
}

static rl_table_figures measure_table(rl_snapshot *snapshot, const rl_store_table *table) {
    rl_arena scratch = {0};
    rl_table_figures f = {table, .from_us = INT64_MAX, .to_us = INT64_MIN,
                          .keep_us = table->keep_us};
    rl_segments segments =
        rl_segments_of(&scratch, snapshot->manifest, table->id, RL_NO_DAY, INT32_MAX);
    RL_EACH (segment, segments) {
        f.rows += segment->rows;
        f.values += segment->values;
        f.files++;
        f.bytes += segment->bytes;
        add_times(&f, segment->day, segment->from_us, segment->to_us);
    }
    rl_pieces blocks = rl_log_pieces(&scratch, snapshot, table->id);
    RL_EACH (piece, blocks) {
        const rl_block_head *head = &piece->block->head;
        f.rows += head->rows;
        f.unsealed_rows += head->rows;
        f.values += head->values;
        add_times(&f, head->day, head->from_us, head->to_us);
    }
    rl_arena_release(&scratch);
    return f;
}

rl_status rl_store_measure(rl_store_figures *out, rl_snapshot *snapshot, rl_error *err) {
    rl_arena *arena = &snapshot->arena;
    *out = (rl_store_figures){0};
    rl_store_tables tables = rl_schema_tables_as_kept(arena, snapshot->manifest);
    RL_EACH (table, tables)
        RL_PUSH(arena, &out->tables, measure_table(snapshot, *table));
    RL_EACH (log, snapshot->logs)
        out->log_bytes += (int64_t)log->reader.bytes.length;
    struct stat file;
    if (stat(rl_format(arena, "%s/" RL_MANIFEST_FILE, snapshot->path), &file) == 0)
        out->manifest_bytes = file.st_size;
    return rl_manifest_check(snapshot->manifest, err);
}
