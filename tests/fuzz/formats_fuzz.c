/* The record format that $RL_FUZZ_SEEDS names: every field of the first few tables that it finds.
 */
#include "format/reader.h"
#include "fuzz/fuzzing.h"

enum { TABLES_READ = 3, FIELDS_READ = 64 };

static volatile unsigned char touched;

static rl_status take_row(rl_sink *sink, rl_error *err) {
    (void)err;
    RL_EACH (slot, sink->slots)
        for (size_t i = 0; i < slot->cell.length; i++)
            touched ^= (unsigned char)slot->cell.data[i];
    return RL_OK;
}

static void take_note(rl_sink *sink, const char *what, int64_t line, const char *cause) {
    (void)sink, (void)cause;
    require(*what && line >= 0);
}

static void check_outcome(rl_status status, const rl_error *err) {
    require(status == RL_OK || (status == RL_ERR_INPUT && err->message[0] && err->file[0]));
}

/* A format with no meanings of its own is a plain table, which settings may reshape. */
static rl_settings settings_for(const rl_record_format *format, size_t size) {
    static const char *words[] = {"node", "power", "{node}-{metric}", "serial", "mdy", "comma"};
    static rl_setting settings[] = {
        {"long", {words, 2}},      {"wide", {words + 2, 1}},    {"dates", {words + 3, 1}},
        {"dates", {words + 4, 1}}, {"decimal", {words + 5, 1}},
    };
    size_t choice = size / 2 % (RL_COUNT_OF(settings) + 3);
    bool is_set = !format->recognises && choice < RL_COUNT_OF(settings);
    return is_set ? (rl_settings){&settings[choice], 1} : (rl_settings){0};
}

static void read_table(const rl_record_format *format, const char *path,
                       const rl_found_table *table, rl_arena *arena, size_t size) {
    static const rl_sink_operations operations = {take_row, take_note};
    rl_sink sink = {&operations, .skips_faults = size % 2};
    for (size_t i = 0; i < table->fields.count && i < FIELDS_READ; i++)
        RL_PUSH(arena, &sink.slots,
                {.field = table->fields.items[i].name, .kind = (rl_cell_kind)(i % 3)});
    rl_setting chosen = {"table", {(const char **)&table->name, 1}};
    rl_settings settings = *table->name ? (rl_settings){&chosen, 1} : settings_for(format, size);
    rl_error err = {0};
    check_outcome(rl_read_file(&sink, format, path, settings, &err), &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const rl_record_format *format = rl_record_format_named(getenv("RL_FUZZ_SEEDS"));
    require(format);
    /* Some formats look beside a file for the rest of their data. */
    const char *path = put_file("meta.json", slice_of(data, size));
    put_file("data.json", slice_of(data, size));
    if (format->recognises)
        format->recognises(slice_of(data, size), path);

    rl_arena arena = {0};
    rl_file_facts findings = {.arena = &arena};
    rl_error err = {0};
    check_outcome(rl_survey_file(&findings, format, path, settings_for(format, size), &err), &err);
    rl_file_facts_table(&findings, "");
    for (size_t i = 0; i < findings.tables.count && i < TABLES_READ; i++)
        read_table(format, path, findings.tables.items[i], &arena, size);
    rl_arena_release(&arena);
    return 0;
}
