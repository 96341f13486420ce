#include "format/reader.h"

#include "base/utf8.h"

rl_found_table *rl_file_facts_table(rl_file_facts *findings, const char *name) {
    RL_EACH (table, findings->tables)
        if (rl_equal((*table)->name, name))
            return *table;
    rl_found_table *table = RL_NEW(findings->arena, rl_found_table);
    table->name = rl_copy(findings->arena, rl_slice_of(name));
    RL_PUSH(findings->arena, &findings->tables, table);
    return table;
}

rl_found_field *rl_found_field_named(const rl_found_table *table, rl_slice name) {
    size_t position = rl_index_find(&table->index, name);
    return position < table->fields.count ? &table->fields.items[position] : NULL;
}

rl_found_field *rl_file_facts_add(rl_file_facts *findings, rl_found_table *table, rl_slice field,
                                  const char *meaning) {
    size_t position = rl_index_add(&table->index, findings->arena, field);
    if (position == table->fields.count)
        RL_PUSH(findings->arena, &table->fields, {.name = table->index.names.items[position].data});
    rl_found_field *found = &table->fields.items[position];
    if (meaning && !found->meaning)
        found->meaning = rl_copy(findings->arena, rl_slice_of(meaning));
    return found;
}

bool rl_is_safe_in_yaml(uint32_t code) {
    return code >= ' ' && (code < 0x7F || code >= 0xA0) && code != 0x2028 && code != 0x2029 &&
           code != 0xFEFF && code != 0xFFFE && code != 0xFFFF;
}

const char *rl_meaning_text(rl_arena *arena, rl_slice text) {
    rl_text quoted = {.arena = arena};
    bool is_text = rl_utf8_is_valid(text);
    while (text.length) {
        const char *start = text.data;
        uint32_t code =
            is_text ? rl_utf8_take(&text) : (text.length--, (unsigned char)*text.data++);
        if (rl_is_safe_in_yaml(code) && code != '"' && code != '\\' && (is_text || code < 0x80))
            rl_text_append(&quoted, (rl_slice){start, (size_t)(text.data - start)});
        else
            rl_text_add(&quoted, code <= 0xFF ? "\\x%02x" : "\\u%04x", code ? code : '?');
    }
    return rl_format(arena, "\"%s\"", rl_text_get(&quoted));
}

const rl_record_format *rl_record_format_named(const char *name) {
    const rl_record_format *const *format = rl_record_formats;
    while (*format && !rl_equal((*format)->name, name))
        format++;
    return *format;
}

rl_status rl_input_open(rl_stream **out, const rl_input *input, rl_error *err) {
    rl_status status =
        rl_stream_open_text(out, input->path, rl_setting_text(input->settings, "encoding"), err);
    if (status == RL_OK)
        rl_stream_unify_line_ends(*out);
    return status;
}

static rl_status start(rl_input *input, const rl_record_format *format, rl_error *err) {
    return format->is_binary ? rl_stream_open(&input->stream, input->path, err)
                             : rl_input_open(&input->stream, input, err);
}

static rl_status finish(rl_input *input, rl_status status, rl_error *err) {
    if (status == RL_ERR_INPUT)
        rl_error_locate(err, &(rl_location){.file = input->path});
    rl_stream_close(input->stream);
    rl_arena_release(input->arena);
    return status;
}

rl_status rl_survey_file(rl_file_facts *findings, const rl_record_format *format, const char *path,
                         rl_settings settings, rl_error *err) {
    rl_input input = {path, NULL, settings, &(rl_arena){0}};
    rl_status status = start(&input, format, err);
    if (status == RL_OK)
        status = format->survey(findings, &input, err);
    return finish(&input, status, err);
}

rl_status rl_read_file(rl_sink *sink, const rl_record_format *format, const char *path,
                       rl_settings settings, rl_error *err) {
    rl_input input = {path, NULL, settings, &(rl_arena){0}};
    sink->path = path;
    rl_status status = start(&input, format, err);
    if (status == RL_OK)
        status = format->read(sink, &input, err);
    if (status == RL_OK && rl_stream_has_guessed(input.stream))
        rl_sink_note(sink, 0, "file{s} not in UTF-8 read as Windows-1252, for want of 'encoding'");
    return finish(&input, status, err);
}
