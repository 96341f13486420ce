/* JSON Lines files. They have no header: a column is a key that some line of some file has. */
#include "base/json_object.h"
#include "format/foreign.h"
#include "format/jsonl.h"
#include "source/cell.h"
#include "source/scan_sql.h"

#include <string.h>

/* Keys that no column names are kept only for the hint of an error. */
enum { MOST_OTHER_KEYS = 200 };

typedef struct key_search {
    const rl_reader *reader;
    size_t absent_count;
} key_search;

static bool is_among(rl_slice key, rl_strings names) {
    RL_EACH (name, names)
        if (strncmp(*name, key.data, key.length) == 0 && !(*name)[key.length])
            return true;
    return false;
}

static bool note_key(void *context, rl_slice key, rl_slice cell) {
    (void)cell;
    key_search *search = context;
    rl_key_census *census = search->reader->census;
    if (is_among(key, census->keys))
        return true;
    bool is_wanted = is_among(key, search->reader->names);
    search->absent_count -= is_wanted;
    if (is_wanted || census->keys.count < MOST_OTHER_KEYS)
        RL_PUSH(census->arena, &census->keys, rl_copy(census->arena, key));
    return true;
}

static rl_status blame_line(const rl_jsonl *jsonl, rl_status status, rl_error *err) {
    rl_location where = rl_stream_location(jsonl->stream, jsonl->line);
    rl_error_locate(err, &where);
    if (status == RL_ERR_INPUT && (jsonl->text.data[0] == '[' || jsonl->text.length == 1))
        rl_error_hint(err, "JSON Lines has one whole object on each line; jq -c writes that");
    return status;
}

/* Reads the first line, and more only while a column has yet to appear. */
static rl_status find_keys(const rl_reader *reader, const char *path, rl_jsonl *jsonl,
                           rl_error *err) {
    key_search search = {reader, 0};
    RL_EACH (name, reader->names)
        search.absent_count += !rl_strings_has(reader->census->keys, *name);
    do {
        rl_status status = rl_jsonl_next(jsonl, err);
        if (status != RL_OK || !jsonl->text.length)
            return status;
        if (!reader->census->first_file)
            reader->census->first_file = path;
        status = rl_json_object_visit(jsonl->text, jsonl->scratch, note_key, &search, err);
        if (status == RL_OK)
            status = rl_reader_poll(reader, err);
        if (status != RL_OK)
            return blame_line(jsonl, status, err);
    } while (search.absent_count);
    return RL_OK;
}

static rl_status inspect(rl_scan *out, const rl_reader *reader, const char *path, rl_stream *stream,
                         rl_error *err) {
    rl_jsonl jsonl = {.stream = stream};
    rl_status status = rl_refuse_foreign(rl_stream_window(stream), err);
    if (status == RL_OK)
        status = find_keys(reader, path, &jsonl, err);
    if (status == RL_OK)
        *out = rl_sql_scan_jsonl(reader, rl_stream_compression(stream));
    rl_jsonl_release(&jsonl);
    return status;
}

static rl_status check_lines(const rl_reader *reader, rl_jsonl *jsonl, rl_error *err) {
    size_t count = reader->names.count;
    rl_slice *cells = RL_NEW_ARRAY(reader->arena, rl_slice, count);
    rl_slice *keys = RL_NEW_ARRAY(reader->arena, rl_slice, count);
    for (size_t i = 0; i < count; i++)
        keys[i] = rl_slice_of(reader->names.items[i]);

    rl_status status = RL_OK;
    while (status == RL_OK) {
        status = rl_jsonl_next(jsonl, err);
        if (status != RL_OK || !jsonl->text.length)
            return status;
        status = rl_json_object_pick(cells, jsonl->text, jsonl->scratch, keys, count, err);
        RL_EACH (column, reader->spec->columns)
            if (status == RL_OK)
                status = rl_cell_check(reader, column, cells[rl_reader_slot(reader, column)], err);
        if (status == RL_OK)
            status = rl_reader_poll(reader, err);
    }
    return blame_line(jsonl, status, err);
}

static rl_status check(const rl_reader *reader, const char *path, rl_stream *stream,
                       rl_error *err) {
    (void)path;
    rl_jsonl jsonl = {.stream = stream};
    rl_status status = check_lines(reader, &jsonl, err);
    rl_jsonl_release(&jsonl);
    return status;
}

const rl_file_format rl_jsonl_file = {
    .name = "jsonl",
    .suffixes = {".jsonl", ".ndjson", ".json"},
    .recognises = rl_jsonl_recognises,
    .inspect = inspect,
    .check = check,
};
