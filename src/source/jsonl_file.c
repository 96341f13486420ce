/* JSON Lines files. They have no header: a column is a key that some line of some file has. */
#include "base/json_object.h"
#include "format/foreign.h"
#include "format/jsonl.h"
#include "source/scan_sql.h"

#include <string.h>

/* Keys that no column names are kept only for the hint of an error. */
enum { MOST_OTHER_KEYS = 200 };

typedef struct key_search {
    const rl_dataset_reader *reader;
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

/* Reads the first line, and more only while a column has yet to appear. */
static rl_status find_keys(const rl_dataset_reader *reader, rl_jsonl *jsonl, rl_error *err) {
    key_search search = {reader, 0};
    RL_EACH (name, reader->names)
        search.absent_count += !rl_strings_has(reader->census->keys, *name);
    do {
        rl_status status = rl_jsonl_next(jsonl, err);
        if (status != RL_OK || !jsonl->text.length)
            return status;
        status = rl_json_object_visit(jsonl->text, jsonl->scratch, note_key, &search, err);
        if (status == RL_OK)
            status = rl_dataset_reader_poll(reader, err);
        if (status != RL_OK)
            return status;
    } while (search.absent_count);
    return RL_OK;
}

/* A fault that is met here is left for our own reader to skip or to explain. */
static rl_status inspect(rl_scan *out, const rl_dataset_reader *reader, const char *path,
                         rl_stream *stream, rl_error *err) {
    rl_settings settings = reader->spec->settings;
    if (rl_setting_text(settings, "encoding") || rl_setting_text(settings, "long") ||
        rl_setting_text(settings, "wide")) {
        out->records = rl_record_format_named("jsonl");
        return RL_OK;
    }
    rl_jsonl jsonl = {0};
    rl_status status = rl_refuse_foreign(rl_stream_window(stream), err);
    if (status == RL_OK)
        status = rl_stream_open_text(&jsonl.stream, path, NULL, err);
    if (status != RL_OK)
        return status;
    status = find_keys(reader, &jsonl, err);
    if (status == RL_OK && reader->census->keys.count && !reader->census->first_file)
        reader->census->first_file = path;
    if (status == RL_ERR_INPUT || rl_stream_is_converted(jsonl.stream))
        out->records = rl_record_format_named("jsonl");
    else
        *out = rl_sql_scan_jsonl(reader, rl_stream_compression(stream));
    rl_stream_close(jsonl.stream);
    rl_jsonl_release(&jsonl);
    return status == RL_ERR_INPUT ? RL_OK : status;
}

const rl_file_format rl_jsonl_file = {
    .name = "jsonl",
    .suffixes = {".jsonl", ".ndjson", ".json"},
    .recognises = rl_jsonl_recognises,
    .inspect = inspect,
};
