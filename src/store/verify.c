#include "store/folder.h"
#include "store/inspect.h"
#include "store/slab_writer.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>

#define SAY(list, ...) RL_PUSH(&snapshot->arena, list, rl_format(&snapshot->arena, __VA_ARGS__))

static void verify_manifest(rl_store_verdict *v, rl_snapshot *snapshot) {
    for (rl_row *row = rl_manifest_select(snapshot->manifest, "PRAGMA integrity_check(1)", NULL);
         rl_row_next(row);) {
        const char *finding = rl_row_words(&snapshot->arena, row, 0);
        if (!rl_equal(finding, "ok"))
            SAY(&v->damage, RL_MANIFEST_FILE " is damaged: %s", finding);
    }
    v->files++;
}

static rl_status verify_logs(rl_store_verdict *v, rl_snapshot *snapshot, rl_error *err) {
    rl_arena *arena = &snapshot->arena;
    rl_strings present = {0};
    RL_EACH (log, snapshot->logs) {
        const rl_log_reader *reader = &log->reader;
        const char *name = rl_log_name(arena, log->number);
        RL_PUSH(arena, &present, name);
        v->files++;
        v->bytes += (int64_t)reader->bytes.length;
        if (reader->damaged_bytes)
            SAY(&v->damage, "%s is damaged: %zu bytes, from byte %zu on, are no sound record", name,
                reader->damaged_bytes, reader->first_damage);
        if (reader->end < reader->bytes.length)
            SAY(&v->remarks, "%s ends with %zu bytes of a write that was not finished", name,
                reader->bytes.length - reader->end);
    }
    RL_EACH (name, snapshot->damage)
        if (!rl_strings_has(present, *name))
            SAY(&v->damage, "%s is missing", *name);
    rl_strings kept;
    rl_status status = rl_list_folder(
        &kept, arena, rl_format(arena, "%s/" RL_DAMAGED_FOLDER, snapshot->path), err);
    RL_EACH (name, kept) {
        const char *path = rl_format(arena, RL_DAMAGED_FOLDER "/%s", *name);
        struct stat file;
        bool is_empty =
            stat(rl_format(arena, "%s/%s", snapshot->path, path), &file) == 0 && !file.st_size;
        SAY(&v->damage, "%s %s; remove it to hear no more of that", path,
            is_empty ? "stands for a log that went missing before it was sealed"
                     : "was damaged, and only its sound records were sealed");
    }
    return status;
}

static const char *fault_of(rl_snapshot *snapshot, rl_store_segment *segment,
                            rl_store_fields fields) {
    rl_arena scratch = {0};
    uint64_t checksum = 0;
    const char *fault = NULL;
    if (!rl_segment_checksum(&checksum,
                             rl_format(&scratch, "%s/%s", snapshot->path, segment->path)))
        fault = errno == ENOENT
                    ? "is missing"
                    : rl_format(&snapshot->arena, "cannot be read: %s", strerror(errno));
    else if (checksum != segment->checksum)
        fault = "is damaged";
    else if (!rl_segment_load(segment, &scratch, snapshot->manifest, fields))
        fault = "has a damaged entry in the manifest";
    rl_arena_release(&scratch);
    return fault;
}

static void verify_table(rl_store_verdict *v, rl_snapshot *snapshot, const rl_store_table *table,
                         const atomic_bool *stops) {
    rl_arena scratch = {0};
    rl_store_fields fields = {0};
    RL_EACH (field, table->fields)
        RL_PUSH(&scratch, &fields, field);
    rl_segments segments =
        rl_segments_of(&scratch, snapshot->manifest, table->id, RL_NO_DAY, INT32_MAX);
    for (size_t i = 0; i < segments.count && !*stops; i++) {
        rl_store_segment *segment = &segments.items[i];
        const char *fault = fault_of(snapshot, segment, fields);
        v->files++;
        v->bytes += segment->bytes;
        if (fault)
            SAY(&v->damage, "%s, with %" PRId64 " rows, %s", segment->path, segment->rows, fault);
    }
    rl_arena_release(&scratch);
}

rl_status rl_store_verify(rl_store_verdict *out, rl_snapshot *snapshot, const atomic_bool *stops,
                          rl_error *err) {
    *out = (rl_store_verdict){0};
    verify_manifest(out, snapshot);
    rl_status status = verify_logs(out, snapshot, err);
    rl_store_tables tables = rl_schema_tables(&snapshot->arena, snapshot->manifest);
    RL_EACH (table, tables)
        verify_table(out, snapshot, *table, stops);
    if (*stops)
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
    return status == RL_OK ? rl_manifest_check(snapshot->manifest, err) : status;
}
