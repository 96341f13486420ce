/* Whether another engine could read a dataset's files for itself. */
#include "source/state.h"

#include <string.h>

static rl_portable_file keep_portable(rl_arena *arena, const rl_portable_file *file,
                                      size_t column_count) {
    rl_portable_file kept = {.types = rl_strings_copy(arena, file->types),
                             .delimiter = file->delimiter,
                             .header = rl_strings_copy(arena, file->header),
                             .positions = RL_NEW_ARRAY(arena, size_t, column_count)};
    if (file->positions)
        memcpy(kept.positions, file->positions, column_count * sizeof *kept.positions);
    return kept;
}

/* Its path is NULL if it is not portable. */
static rl_portable_file portable_file(rl_arena *arena, const struct rl_source_state *state,
                                      rl_db *db, rl_known_schemas *schemas, const char *path) {
    rl_arena scratch = {0};
    rl_key_census census = {.arena = &scratch};
    rl_dataset_reader reader = rl_source_reader(state, &scratch, db);
    reader.census = &census;
    reader.schemas = schemas;
    rl_stream *stream = NULL;
    rl_scan scan = {0};
    rl_portable_file file = {0};
    rl_error ignored;
    if (rl_stream_open(&stream, path, &ignored) == RL_OK &&
        rl_stream_compression(stream) == RL_PLAIN &&
        rl_inspect_file(&scan, rl_file_format_of(state->format, path, stream), &reader, path,
                        stream, &ignored) == RL_OK &&
        scan.portable) {
        rl_slice head = rl_stream_window(stream);
        rl_slice line = rl_slice_cut(&head, '\n');
        file = keep_portable(arena, scan.portable, reader.spec->columns.count);
        file.path = path;
        file.header_line = file.delimiter ? rl_copy(arena, rl_slice_cut(&line, '\r')) : NULL;
    }
    rl_stream_close(stream);
    rl_arena_release(&scratch);
    return file;
}

rl_portable_files rl_source_portable_files(rl_arena *arena, rl_db *db, const rl_source_spec *spec) {
    struct rl_source_state state = {0};
    rl_strings paths = {0};
    rl_portable_files files = {0};
    if (!spec->columns.count || rl_database_kind_named(spec->format) || rl_is_store(spec->format) ||
        rl_setting_text(spec->settings, "filename") ||
        rl_source_read_spec(&state, arena, spec, NULL) != RL_OK || state.records ||
        rl_paths_expand(&paths, arena, rl_db_stopper(db), spec->paths, NULL) != RL_OK)
        return files;
    rl_known_schemas schemas = {.arena = arena};
    RL_EACH (path, paths) {
        RL_PUSH(arena, &files, portable_file(arena, &state, db, &schemas, *path));
        if (!files.items[files.count - 1].path || rl_db_cancelled(db))
            return (rl_portable_files){0};
    }
    return files;
}
