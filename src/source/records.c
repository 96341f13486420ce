#include "source/records.h"

#include "db/appender.h"
#include "format/filename.h"
#include "source/cell.h"

#include <assert.h>
#include <inttypes.h>

typedef struct loader {
    rl_sink sink; /* first, so that an operation can find the loader */
    const rl_dataset_reader *reader;
    rl_appender *appender;
    size_t *slots; /* of each column */
    rl_cell *row;
    rl_tallies tallies;
} loader;

static rl_status take_row(rl_sink *sink, rl_error *err) {
    loader *l = (loader *)sink;
    const rl_source_spec *spec = l->reader->spec;
    for (size_t i = 0; i < spec->columns.count; i++) {
        const rl_slot *slot = &sink->slots.items[l->slots[i]];
        rl_status status = rl_cell_read(&l->row[i], l->reader, &spec->columns.items[i],
                                        slot->cell.length ? slot->cell : slot->in_name, err);
        if (status != RL_OK)
            return rl_db_cancelled(l->reader->db) ? rl_dataset_reader_poll(l->reader, err) : status;
    }
    return l->appender ? rl_appender_add(l->appender, l->row, err)
                       : spec->taker.take(spec->taker.context, l->row, err);
}

static void take_note(rl_sink *sink, const char *what, int64_t line, const char *cause) {
    loader *l = (loader *)sink;
    rl_arena *arena = l->reader->arena;
    RL_EACH (known, l->tallies)
        if (rl_equal(known->what, what)) {
            known->count++;
            return;
        }
    const char *first =
        rl_format(arena, "%s%s%s%s", sink->path ? sink->path : "row",
                  line ? rl_format(arena, "%s%" PRId64, sink->path ? ":" : " ", line) : "",
                  cause ? ": " : "", cause ? cause : "");
    RL_PUSH(arena, &l->tallies, {rl_copy(arena, rl_slice_of(what)), first, 1});
}

void rl_note_files(const rl_dataset_reader *reader, const char *what, rl_strings paths) {
    if (paths.count)
        rl_tallies_add(reader->arena, reader->tallies,
                       (rl_tally){what, paths.items[0], (int64_t)paths.count});
}

rl_type rl_type_of_reading(rl_reading reading) {
    return reading <= RL_READ_LIST      ? RL_TYPE_TEXT
           : reading <= RL_READ_RESIDUE ? RL_TYPE_NUMBER
                                        : RL_TYPE_TIME;
}

static rl_status begin(loader *l, const rl_dataset_reader *reader, rl_error *err) {
    static const rl_sink_operations operations = {take_row, take_note};
    rl_arena *arena = reader->arena;
    size_t count = reader->spec->columns.count;
    *l = (loader){.sink = {&operations, .zone = reader->zone,
                           .skips_faults = rl_settings_skip_faults(reader->spec->settings)},
                  .reader = reader,
                  .slots = RL_NEW_ARRAY(arena, size_t, count),
                  .row = RL_NEW_ARRAY(arena, rl_cell, count + 1)};
    RL_EACH (name, reader->names)
        RL_PUSH(arena, &l->sink.slots, {.field = *name});

    /* With no columns there is one of nothing, so that the rows can be counted. */
    rl_type *types = RL_NEW_ARRAY(arena, rl_type, count + 1);
    l->row[0].missing = true;
    for (size_t i = 0; i < count; i++) {
        const rl_source_column *column = &reader->spec->columns.items[i];
        l->slots[i] = rl_dataset_reader_slot(reader, column);
        assert(l->slots[i] < l->sink.slots.count);
        l->sink.slots.items[l->slots[i]].has_units |= column->epoch_unit != RL_EPOCH_BY_SIZE;
        types[i] = rl_type_of_reading(column->reading);

        if (column->reading >= RL_READ_NUMBER && column->reading <= RL_READ_EDGE)
            l->sink.slots.items[l->slots[i]].kind =
                types[i] == RL_TYPE_NUMBER ? RL_CELL_NUMBER : RL_CELL_TIME;
    }
    if (reader->spec->taker.take)
        return RL_OK;
    return rl_appender_create(&l->appender, arena, reader->db, types, count ? count : 1, err);
}

rl_status rl_records_load(const char **out, const rl_dataset_reader *reader, rl_producer *produce,
                          void *context, rl_error *err) {
    loader l;
    rl_status status = begin(&l, reader, err);
    if (status != RL_OK)
        return status;
    status = produce(context, &l.sink, err);
    status = l.appender ? rl_appender_finish(l.appender, status, err) : status;
    *out = l.appender ? rl_format(reader->arena, "SELECT * FROM %s", rl_appender_table(l.appender))
                      : "";
    RL_EACH (each, l.tallies)
        rl_tallies_add(reader->arena, reader->tallies, *each);
    return status;
}

static rl_status read_name(loader *l, rl_arena *arena, const char *path, rl_error *err) {
    const char *pattern = rl_setting_text(l->reader->spec->settings, "filename");
    rl_strings fields = {0};
    rl_strings cells = {0};
    rl_status status = pattern ? rl_filename_fields(&fields, arena, pattern, err) : RL_OK;
    if (status == RL_OK && pattern)
        status = rl_filename_cells(&cells, arena, pattern, path, err);
    for (size_t i = 0; status == RL_OK && i < cells.count && i < fields.count; i++) {
        size_t slot = rl_sink_slot(&l->sink, rl_slice_of(fields.items[i]));
        if (slot != RL_UNWANTED) {
            l->sink.slots.items[slot].in_name = rl_slice_of(cells.items[i]);
            l->sink.slots.items[slot].is_in_name = true;
        }
    }
    if (status != RL_OK)
        rl_error_locate(err, &(rl_location){.file = path});
    return status;
}

/* Says which column the files lack, and which they have. */
static rl_status check_found(const loader *l, rl_record_file first, rl_error *err) {
    const rl_dataset_reader *reader = l->reader;
    rl_strings found = {0};
    RL_EACH (slot, l->sink.slots)
        if (slot->is_found)
            RL_PUSH(reader->arena, &found, slot->field);
    if (found.count == l->sink.slots.count)
        return RL_OK;
    rl_file_facts findings = {.arena = reader->arena};
    rl_status status =
        rl_survey_file(&findings, first.format, first.path, reader->spec->settings, err);
    const char *table = rl_setting_text(reader->spec->settings, "table");
    RL_EACH (field, rl_file_facts_table(&findings, table ? table : "")->fields)
        if (!rl_strings_has(reader->names, field->name))
            RL_PUSH(reader->arena, &found, field->name);
    size_t *positions = NULL;
    return status == RL_OK ? rl_dataset_reader_locate(&positions, reader, found, first.path, err)
                           : status;
}

typedef struct file_list {
    rl_record_files files;
    bool are_all;
} file_list;

static rl_status read_files(void *context, rl_sink *sink, rl_error *err) {
    const file_list *list = context;
    loader *l = (loader *)sink;
    rl_status status = RL_OK;
    RL_EACH (file, list->files) {
        rl_arena scratch = {0};
        status = rl_dataset_reader_poll(l->reader, err);
        if (status == RL_OK)
            status = read_name(l, &scratch, file->path, err);
        if (status == RL_OK)
            status = rl_read_file(sink, file->format, file->path, l->reader->spec->settings, err);
        rl_arena_release(&scratch);
        if (status != RL_OK)
            return status;
    }
    return list->are_all ? check_found(l, list->files.items[0], err) : RL_OK;
}

rl_status rl_records_load_files(const char **out, const rl_dataset_reader *reader,
                                rl_record_files files, bool are_all, rl_error *err) {
    return rl_records_load(out, reader, read_files, &(file_list){files, are_all}, err);
}
