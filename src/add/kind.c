#include "add/adder.h"

#include "database/database.h"
#include "format/jsonl.h"
#include "source/file_format.h"

#include <fnmatch.h>
#include <string.h>

/* Files that a format opens by itself, or that only describe the files that it reads. */
static const struct {
    const char *format, *names;
} companions[] = {
    {"ldms", "*.HEADER *.HEADER.* *.KIND *.KIND.* *.TYPE *.TYPE.*"},
    {"clustercockpit", "data.json data.json.gz cluster.json version.txt"},
    {"jhist", "job_*_conf.xml job_*.summary"},
};

static const char static_formats[] = "cpuinfo topology";

bool rl_is_companion(const char *format, const char *path) {
    rl_arena scratch = {0};
    bool matches = false;
    for (size_t i = 0; i < RL_COUNT_OF(companions); i++)
        for (rl_slice rest = rl_slice_of(companions[i].names);
             rest.data && !matches && (!format || rl_equal(format, companions[i].format));)
            matches =
                fnmatch(rl_copy(&scratch, rl_slice_cut(&rest, ' ')), rl_path_name(path), 0) == 0;
    rl_arena_release(&scratch);
    return matches;
}

static rl_status recognise_head(rl_file_kind *out, rl_slice head, const char *path, rl_error *err) {
    for (const rl_record_format *const *format = rl_record_formats; *format; format++)
        if ((*format)->recognises && (*format)->recognises(head, path)) {
            *out = (rl_file_kind){(*format)->name, *format};
            return RL_OK;
        }
    if (!rl_slice_trim(head).length)
        return rl_fail(err, RL_ERR_INPUT, NULL, "empty");
    *out = (rl_file_kind){.format = rl_parquet_file.recognises(head) ? "parquet"
                                    : rl_sqlite_recognises(head)     ? "sqlite"
                                    : rl_jsonl_recognises(head)      ? "jsonl"
                                                                     : "csv"};
    return RL_OK;
}

rl_status rl_recognise_file(rl_file_kind *out, const char *path, rl_error *err) {
    rl_stream *stream = NULL;
    rl_status status = rl_stream_open(&stream, path, err);
    if (status == RL_OK)
        status = recognise_head(out, rl_stream_window(stream), path, err);
    rl_stream_close(stream);
    return status;
}

static bool means(const rl_found_field *field, const char *dimension) {
    const char *colon = field->meaning ? strchr(field->meaning, ':') : NULL;
    rl_slice rest = rl_slice_trim(rl_slice_of(colon ? colon + 1 : ""));
    return rl_slice_strip_start(&rest, dimension) && rest.length && strchr(",}", rest.data[0]);
}

static void outline_table(rl_outline *out, rl_arena *arena, rl_text *fields,
                          const rl_found_table *table) {
    bool is_first_with_times = !out->has_time;
    if (!out->table)
        out->table = rl_copy(arena, rl_slice_of(table->name));
    RL_EACH (field, table->fields) {
        rl_text_add(fields, "%s\n", field->name);
        out->has_node |= means(field, "node");
        out->has_job |= means(field, "job");
        if (means(field, "time") && is_first_with_times) {
            out->has_time = true;
            out->table = rl_copy(arena, rl_slice_of(table->name));
            RL_PUSH(arena, &out->times, rl_copy(arena, rl_slice_of(field->name)));
        }
    }
}

rl_status rl_outline_file(rl_outline *out, rl_arena *arena, const rl_record_format *format,
                          const char *path, rl_error *err) {
    rl_arena scratch = {0};
    rl_file_facts findings = {.arena = &scratch};
    rl_text fields = {.arena = arena};
    *out = (rl_outline){.is_static = rl_list_has_word(static_formats, format->name)};
    rl_status status = rl_survey_file(&findings, format, path, (rl_settings){0}, err);
    RL_EACH (table, findings.tables)
        outline_table(out, arena, &fields, *table);
    out->fields = rl_text_get(&fields);
    rl_arena_release(&scratch);
    return status;
}
