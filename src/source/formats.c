/* Telling which format a dataset names, or a file has. */
#include "base/ascii.h"
#include "source/state.h"
#include "store/table.h"

#include <string.h>

/* The first is the default. */
static const rl_file_format *const formats[] = {&rl_csv_file, &rl_parquet_file, &rl_jsonl_file,
                                                &rl_ldms_file};

static bool strip_suffix(rl_slice *name, const char *suffix) {
    size_t length = strlen(suffix);
    if (name->length < length ||
        !rl_is_word((rl_slice){name->data + name->length - length, length}, suffix))
        return false;
    name->length -= length;
    return true;
}

const rl_file_format *rl_file_format_of(const rl_file_format *chosen, const char *path,
                                        const rl_stream *stream) {
    if (chosen)
        return chosen;
    for (size_t i = 0; i < RL_COUNT_OF(formats); i++)
        if (formats[i]->recognises && formats[i]->recognises(rl_stream_window(stream)))
            return formats[i];
    rl_slice name = rl_slice_of(path);
    if (!strip_suffix(&name, ".gz"))
        strip_suffix(&name, ".zst");
    for (size_t i = 0; i < RL_COUNT_OF(formats); i++)
        for (const char *const *suffix = formats[i]->suffixes; *suffix; suffix++)
            if (strip_suffix(&name, *suffix))
                return formats[i];
    return formats[0];
}

bool rl_is_store(const char *format) {
    return rl_equal(format, RL_STORE_FORMAT_NAME);
}

rl_status rl_source_format(const char **out, const rl_source_spec *spec, const char *path,
                           rl_error *err) {
    rl_stream *stream = NULL;
    rl_status status = spec->format ? RL_OK : rl_stream_open(&stream, path, err);
    *out = stream ? rl_file_format_of(NULL, path, stream)->name : spec->format;
    rl_stream_close(stream);
    return status;
}

rl_status rl_find_format(struct rl_source_state *out, rl_arena *arena, const char *name,
                         rl_error *err) {
    rl_strings names = {0};
    for (size_t i = 0; i < RL_COUNT_OF(formats); i++) {
        out->format = rl_equal(name, formats[i]->name) ? formats[i] : out->format;
        RL_PUSH(arena, &names, formats[i]->name);
    }
    out->records = out->format ? NULL : rl_record_format_named(name);
    if (out->format || out->records || rl_database_kind_named(name) || rl_is_store(name))
        return RL_OK;
    RL_PUSH(arena, &names, "cassandra");
    RL_PUSH(arena, &names, "postgres");
    RL_PUSH(arena, &names, "python");
    RL_PUSH(arena, &names, "sqlite");
    for (const rl_record_format *const *format = rl_record_formats; *format; format++)
        rl_strings_add(arena, &names, (*format)->name);
    rl_error_set(err, RL_ERR_INPUT, NULL, "unknown format '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "the formats are %s", rl_join_words(arena, names, "and"));
    return RL_ERR_INPUT;
}
