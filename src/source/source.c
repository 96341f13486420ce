#include "source/source.h"

#include "source/database_rows.h"
#include "source/named_file.h"
#include "source/state.h"
#include "source/stored.h"
#include "source/typed.h"

#include <string.h>

/* Opening */

rl_status rl_source_read_spec(struct rl_source_state *out, rl_arena *arena,
                              const rl_source_spec *spec, rl_error *err) {
    out->spec = spec;
    RL_EACH (column, spec->columns)
        rl_strings_add(arena, &out->names, column->name);
    if (spec->delimiter && (strchr("\"\r\n", spec->delimiter) || (spec->delimiter & 0x80)))
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "a delimiter must be an ASCII character, and not a quote or a line end");
    rl_status status = spec->format ? rl_find_format(out, arena, spec->format, err) : RL_OK;
    if (status == RL_OK && spec->timezone)
        status = rl_zone_load(&out->zone, arena, spec->timezone, err);
    return status;
}

static const char *relation_noun(const rl_dataset_reader *reader) {
    return rl_format(reader->arena, "result of '%s'", reader->spec->dataset);
}

static rl_status describe_relation(rl_typed_rows *out, const rl_dataset_reader *reader,
                                   rl_error *err) {
    const char *holder = rl_format(reader->arena, "the %s", relation_noun(reader));
    return rl_typed_describe(out, reader, reader->spec->relation, NULL, holder, err);
}

static rl_status open_relation(rl_source *source, rl_arena *arena, const rl_dataset_reader *reader,
                               rl_error *err) {
    rl_typed_rows rows;
    rl_status status = describe_relation(&rows, reader, err);
    if (status == RL_OK)
        source->select = rl_copy(arena, rl_slice_of(rl_sql_select_typed(reader, &rows)));
    source->is_columnar = true;
    return status;
}

rl_status rl_source_open(rl_source *out, rl_arena *arena, rl_db *db, const rl_source_spec *spec,
                         rl_error *err) {
    struct rl_source_state *state = RL_NEW(arena, struct rl_source_state);
    *out = (rl_source){.state = state};
    rl_error ignored;
    err = err ? err : &ignored;
    rl_arena scratch = {0};
    rl_status status = rl_source_read_spec(state, arena, spec, err);
    if (status == RL_OK) {
        rl_dataset_reader reader = rl_source_reader(state, &scratch, db);
        rl_tallies tallies = {0};
        reader.tallies = &tallies;
        status = (spec->relation                         ? open_relation
                  : rl_database_kind_named(spec->format) ? rl_open_database_rows
                  : rl_is_store(spec->format)            ? rl_open_stored_rows
                                              : rl_open_file_rows)(out, arena, &reader, err);
        RL_EACH (tally, tallies)
            rl_tallies_add(arena, &out->tallies, *tally);
        out->notes = rl_tallies_words(arena, out->tallies);
    }
    if (status == RL_ERR_INPUT)
        rl_error_locate(err, &spec->declared);
    rl_arena_release(&scratch);
    return status;
}

/* Names */

/* Column by column, since DuckDB groups by dictionary codes only when there is one key. */
rl_status rl_source_vet_names(rl_source *source, rl_arena *arena, rl_db *db, const char *prefix,
                              rl_error *err) {
    const char *as_stored = source->state ? source->state->select_as_stored : NULL;
    if (!as_stored || rl_equal(as_stored, source->select))
        return RL_OK;
    const rl_source_spec *spec = source->state->spec;
    const char **tables = RL_NEW_ARRAY(arena, const char *, spec->columns.count);
    for (size_t i = 0; i < spec->columns.count; i++) {
        rl_reading reading = spec->columns.items[i].reading;
        if (reading > RL_READ_LIST)
            continue;
        tables[i] = rl_format(arena, "%s_c%zu", prefix, i);
        rl_strings untidy = {0};
        rl_status status =
            rl_db_execute(db, rl_sql_keep_distinct(arena, tables[i], i, as_stored), err);
        if (status == RL_OK)
            status = rl_db_ask(&untidy, arena, db,
                               rl_sql_first_untidy_name(arena, tables[i], i, reading), err);
        if (status != RL_OK || untidy.count)
            return status;
    }
    source->select = as_stored;
    source->members = tables;
    return RL_OK;
}

/* Blaming */

static rl_status check_file(const rl_source *source, rl_db *db, const char *path, rl_error *err) {
    rl_arena scratch = {0};
    rl_dataset_reader reader = rl_source_reader(source->state, &scratch, db);
    rl_stream *stream = NULL;
    rl_status status = rl_stream_open(&stream, path, err);
    const rl_file_format *format =
        status == RL_OK ? rl_file_format_of(source->state->format, path, stream) : NULL;
    rl_source_spec stored;
    if (format && format->check && !source->state->records) {
        reader = rl_reader_of_stored(&stored, &reader);
        status = format->check(&reader, path, stream, err);
    }
    if (status != RL_OK)
        rl_error_locate(err, &(rl_location){.file = path});
    rl_stream_close(stream);
    rl_arena_release(&scratch);
    return status;
}

static rl_status check_relation(const rl_source *source, rl_db *db, rl_error *err) {
    rl_arena scratch = {0};
    rl_dataset_reader reader = rl_source_reader(source->state, &scratch, db);
    rl_typed_rows rows;
    rl_status status = describe_relation(&rows, &reader, err);
    if (status == RL_OK)
        status = rl_typed_check(&reader, &rows, relation_noun(&reader), err);
    if (status != RL_OK)
        rl_error_locate(err, &reader.spec->declared);
    rl_arena_release(&scratch);
    return status;
}

bool rl_source_blame(const rl_source *source, rl_db *db, rl_error *err) {
    rl_error fault;
    if (rl_database_kind_named(source->state->spec->format))
        return false; /* each cell was checked as it came */
    rl_status status = source->state->spec->relation ? check_relation(source, db, &fault) : RL_OK;
    /* A file that could not be checked, as when DuckDB has given up, does not clear the rest. */
    RL_EACH (path, source->files)
        if (status != RL_ERR_INPUT && !rl_db_cancelled(db))
            status = check_file(source, db, *path, &fault);
    if (status == RL_ERR_INPUT && err)
        *err = fault;
    return status == RL_ERR_INPUT;
}
