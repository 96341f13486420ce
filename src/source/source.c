#include "source/source.h"

#include "base/ascii.h"
#include "format/csv.h"
#include "format/paths.h"
#include "source/database_rows.h"
#include "source/integrity.h"
#include "source/named_file.h"
#include "source/records.h"
#include "source/stored.h"
#include "source/typed.h"

#include <string.h>

enum { MOST_BYTES_FOR_ONE_THREAD = 4 * 1024 * 1024 };

/* The first is the default. */
static const rl_file_format *const formats[] = {&rl_csv_file, &rl_parquet_file, &rl_jsonl_file,
                                                &rl_ldms_file};

struct rl_source_state {
    const rl_source_spec *spec;
    const rl_zone *zone;
    rl_strings names;
    const rl_file_format *format;    /* NULL to tell from each file */
    const rl_record_format *records; /* if only our own reader knows the format */
    const char *select_as_stored;    /* with names left as they are stored; or NULL */
};

/* Files that one SELECT reads. */
typedef struct batch {
    rl_scan scan;
    rl_strings files; /* as SQL */
} batch;

typedef struct opening {
    rl_arena *arena;
    rl_key_census census;
    rl_known_schemas schemas;
    RL_ARRAY(batch) batches;
    batch irrelevant; /* one such file, which gives the columns if there is no other */
    rl_strings compressed, open_ended;
    rl_strings plain_parquet; /* of the relevant files */
    rl_record_files records;
    int64_t plain_bytes;
    bool can_be_careful;
    bool is_columnar, is_plain_parquet;
    bool has_every_time;
} opening;

static rl_reader new_reader(const rl_source *source, rl_arena *arena, rl_db *db) {
    const struct rl_source_state *state = source->state;
    return (rl_reader){state->spec, state->zone, state->names, db, .arena = arena};
}

/* Telling the format */

static bool strip_suffix(rl_slice *name, const char *suffix) {
    size_t length = strlen(suffix);
    if (name->length < length ||
        !rl_is_word((rl_slice){name->data + name->length - length, length}, suffix))
        return false;
    name->length -= length;
    return true;
}

static const rl_file_format *format_of(const rl_source *source, const char *path,
                                       const rl_stream *stream) {
    if (source->state->format)
        return source->state->format;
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
    *out = stream
               ? format_of(&(rl_source){.state = &(struct rl_source_state){0}}, path, stream)->name
               : spec->format;
    rl_stream_close(stream);
    return status;
}

static rl_status find_format(struct rl_source_state *out, rl_arena *arena, const char *name,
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

/* Opening */

static rl_status read_spec(struct rl_source_state *out, rl_arena *arena, const rl_source_spec *spec,
                           rl_error *err) {
    out->spec = spec;
    RL_EACH (column, spec->columns)
        rl_strings_add(arena, &out->names, column->name);
    if (spec->delimiter && (strchr("\"\r\n", spec->delimiter) || (spec->delimiter & 0x80)))
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "a delimiter must be an ASCII character, and not a quote or a line end");
    rl_status status = spec->format ? find_format(out, arena, spec->format, err) : RL_OK;
    if (status == RL_OK && spec->timezone)
        status = rl_zone_load(&out->zone, arena, spec->timezone, err);
    return status;
}

static const char *keep(rl_arena *arena, const char *text) {
    return text ? rl_copy(arena, rl_slice_of(text)) : NULL;
}

static batch new_batch(rl_arena *arena, const rl_scan *scan) {
    return (batch){.scan = {keep(arena, scan->before), keep(arena, scan->after),
                            .schema = keep(arena, scan->schema),
                            .before_as_stored = keep(arena, scan->before_as_stored)}};
}

static batch *batch_for(opening *o, const rl_scan *scan) {
    RL_EACH (known, o->batches)
        if (rl_equal(known->scan.before, scan->before) &&
            rl_equal(known->scan.after, scan->after) && rl_equal(known->scan.schema, scan->schema))
            return known;
    RL_PUSH(o->arena, &o->batches, new_batch(o->arena, scan));
    return &o->batches.items[o->batches.count - 1];
}

static rl_status inspect(rl_scan *out, opening *o, const rl_file_format *format,
                         const rl_reader *reader, const char *path, rl_stream *stream,
                         rl_error *err) {
    const rl_source_spec *spec = reader->spec;
    const rl_record_format *careful = rl_record_format_named(format->name);
    bool has_name = rl_setting_text(spec->settings, "filename") != NULL;
    bool skips = rl_settings_skip_faults(spec->settings);
    if (careful && (spec->is_careful || has_name || skips)) {
        out->records = careful;
        return RL_OK;
    }
    if (skips)
        return rl_fail(err, RL_ERR_INPUT, NULL, "'on_error: skip' does not apply to %s files",
                       format->name);
    rl_status status = has_name ? rl_inspect_named(out, format, reader, path, stream, err)
                                : format->inspect(out, reader, path, stream, err);
    o->can_be_careful |= careful && !out->records;
    return status;
}

static rl_status add_file(opening *o, const rl_source *source, const rl_reader *reader,
                          const char *path, rl_error *err) {
    if (source->state->records) {
        RL_PUSH(o->arena, &o->records, {path, source->state->records});
        return RL_OK;
    }
    rl_stream *stream = NULL;
    rl_status status = rl_stream_open(&stream, path, err);
    if (status != RL_OK)
        return status;
    const rl_file_format *format = format_of(source, path, stream);
    bool is_packed = rl_stream_compression(stream) != RL_PLAIN && !rl_stream_is_complete(stream);
    rl_scan scan = {0};
    status = inspect(&scan, o, format, reader, path, stream, err);
    rl_stream_close(stream);
    if (scan.records)
        RL_PUSH(o->arena, &o->records, {path, scan.records});
    if (status != RL_OK || !scan.before || scan.records)
        return status;
    o->is_columnar &= format->is_columnar;
    o->is_plain_parquet &= format == &rl_parquet_file && scan.portable &&
                           !rl_setting_text(reader->spec->settings, "filename");
    o->plain_bytes += scan.plain_bytes;
    o->has_every_time &= scan.has_every_time;
    if (is_packed)
        RL_PUSH(o->arena, &o->compressed, path);
    if (scan.may_be_cut)
        RL_PUSH(o->arena, &o->open_ended, path);

    const char *file = NULL;
    status = rl_sql_file(&file, o->arena, reader->db, path, err);
    if (status == RL_OK && scan.is_irrelevant && !o->irrelevant.files.count) {
        o->irrelevant = new_batch(o->arena, &scan);
        RL_PUSH(o->arena, &o->irrelevant.files, file);
    } else if (status == RL_OK && !scan.is_irrelevant) {
        batch *together = batch_for(o, &scan);
        RL_PUSH(o->arena, &together->files, file);
        RL_PUSH(o->arena, &o->plain_parquet, path);
    }
    return status;
}

static rl_status add_files(opening *o, const rl_source *source, rl_db *db, rl_error *err) {
    RL_EACH (path, source->files) {
        rl_arena scratch = {0};
        rl_reader reader = new_reader(source, &scratch, db);
        reader.census = &o->census;
        reader.schemas = &o->schemas;
        rl_status status = rl_reader_poll(&reader, err);
        if (status == RL_OK)
            status = add_file(o, source, &reader, *path, err);
        rl_arena_release(&scratch);
        if (status == RL_ERR_INPUT)
            rl_error_locate(err, &(rl_location){.file = *path});
        if (status != RL_OK)
            return status;
    }
    return RL_OK;
}

static rl_status check_census(const rl_key_census *census, const rl_source *source,
                              const rl_reader *reader, rl_error *err) {
    if (!census->first_file)
        return RL_OK;
    size_t *positions = NULL;
    const char *holder = rl_format(reader->arena, "any line of %s%s", census->first_file,
                                   source->files.count > 1 ? " or the files after it" : "");
    return rl_reader_locate(&positions, reader, census->keys, holder, err);
}

static bool is_cancelled(const void *db) {
    return rl_db_cancelled(db);
}

static const char *select_as_stored(const opening *o) {
    rl_strings selects = {0};
    RL_EACH (each, o->batches) {
        rl_scan scan = {each->scan.before_as_stored, .after = each->scan.after};
        if (!scan.before)
            return NULL;
        RL_PUSH(o->arena, &selects, rl_sql_select_files(o->arena, &scan, each->files));
    }
    return o->records.count ? NULL : rl_sql_union(o->arena, selects);
}

static rl_plain_parquet plain_parquet(rl_arena *arena, const rl_reader *reader, rl_strings paths) {
    rl_row_choice choice = reader->spec->choice;
    rl_plain_parquet plain = {.has_zone = reader->zone != NULL,
                              .is_bounded = choice.time.name && !choice.end.name,
                              .from_us = choice.from_us,
                              .to_us = choice.to_us};
    RL_EACH (path, paths)
        RL_PUSH(arena, &plain.files, {*path, reader->spec->columns});
    return plain;
}

static rl_status open_files(rl_source *source, rl_arena *arena, const rl_reader *reader,
                            rl_error *err) {
    opening o = {.arena = reader->arena,
                 .census.arena = reader->arena,
                 .schemas.arena = reader->arena,
                 .is_columnar = true,
                 .is_plain_parquet = true,
                 .has_every_time = true};
    rl_status status = rl_paths_expand(
        &source->files, arena, (rl_stopper){is_cancelled, reader->db}, reader->spec->paths, err);
    if (status == RL_OK)
        status = add_files(&o, source, reader->db, err);
    if (status == RL_OK)
        status = check_census(&o.census, source, reader, err);
    if (status == RL_OK)
        status = rl_integrity_check(reader->db, o.compressed, err);
    if (status != RL_OK)
        return status;
    if (source->files.count == 0)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the dataset has no path");
    if (o.batches.count == 0 && o.irrelevant.files.count)
        RL_PUSH(o.arena, &o.batches, o.irrelevant);
    /* An empty file among others is a log just begun; alone, it is more likely a failed export. */
    if (o.batches.count == 0 && o.records.count == 0)
        return rl_fail(err, RL_ERR_INPUT, &(rl_location){.file = source->files.items[0]},
                       "the file is empty: it has not even a header");

    rl_strings selects = {0};
    if (o.records.count) {
        RL_PUSH(o.arena, &selects, NULL);
        status = rl_records_load_files(selects.items, reader, o.records,
                                       !o.batches.count && !reader->spec->taker.take, err);
    }
    source->is_drained = o.records.count && reader->spec->taker.take;
    if (status != RL_OK || source->is_drained)
        return status;
    rl_note_files(reader, rl_csv_open_note, o.open_ended);
    RL_EACH (each, o.batches)
        RL_PUSH(o.arena, &selects, rl_sql_select_files(o.arena, &each->scan, each->files));
    source->select = keep(arena, rl_sql_union(o.arena, selects));
    source->state->select_as_stored = keep(arena, select_as_stored(&o));
    if (o.is_plain_parquet && !o.records.count)
        source->plain = plain_parquet(arena, reader, o.plain_parquet);
    source->is_columnar = o.is_columnar;
    source->is_slow_in_order = o.plain_bytes > MOST_BYTES_FOR_ONE_THREAD;
    source->has_every_time = o.has_every_time && !o.records.count;
    source->can_be_careful = o.can_be_careful;
    return RL_OK;
}

static const char *relation_noun(const rl_reader *reader) {
    return rl_format(reader->arena, "result of '%s'", reader->spec->dataset);
}

static rl_status describe_relation(rl_typed_rows *out, const rl_reader *reader, rl_error *err) {
    const char *holder = rl_format(reader->arena, "the %s", relation_noun(reader));
    return rl_typed_describe(out, reader, reader->spec->relation, NULL, holder, err);
}

static rl_status open_relation(rl_source *source, rl_arena *arena, const rl_reader *reader,
                               rl_error *err) {
    rl_typed_rows rows;
    rl_status status = describe_relation(&rows, reader, err);
    if (status == RL_OK)
        source->select = keep(arena, rl_sql_select_typed(reader, &rows));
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
    rl_status status = read_spec(state, arena, spec, err);
    if (status == RL_OK) {
        rl_reader reader = new_reader(out, &scratch, db);
        rl_tallies tallies = {0};
        reader.tallies = &tallies;
        status = (spec->relation                         ? open_relation
                  : rl_database_kind_named(spec->format) ? rl_open_database_rows
                  : rl_is_store(spec->format)            ? rl_open_stored_rows
                                                         : open_files)(out, arena, &reader, err);
        RL_EACH (tally, tallies)
            rl_tallies_add(arena, &out->tallies, *tally);
        out->notes = rl_tallies_words(arena, out->tallies);
    }
    if (status == RL_ERR_INPUT)
        rl_error_locate(err, &spec->declared);
    rl_arena_release(&scratch);
    return status;
}

/* Portable files */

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
static rl_portable_file portable_file(rl_arena *arena, const rl_source *source, rl_db *db,
                                      rl_known_schemas *schemas, const char *path) {
    rl_arena scratch = {0};
    opening o = {.arena = &scratch, .census.arena = &scratch};
    rl_reader reader = new_reader(source, &scratch, db);
    reader.census = &o.census;
    reader.schemas = schemas;
    rl_stream *stream = NULL;
    rl_scan scan = {0};
    rl_portable_file file = {0};
    rl_error ignored;
    if (rl_stream_open(&stream, path, &ignored) == RL_OK &&
        rl_stream_compression(stream) == RL_PLAIN &&
        inspect(&scan, &o, format_of(source, path, stream), &reader, path, stream, &ignored) ==
            RL_OK &&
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
    rl_source source = {.state = &state};
    rl_portable_files files = {0};
    if (!spec->columns.count || rl_database_kind_named(spec->format) || rl_is_store(spec->format) ||
        rl_setting_text(spec->settings, "filename") ||
        read_spec(&state, arena, spec, NULL) != RL_OK || state.records ||
        rl_paths_expand(&source.files, arena, (rl_stopper){is_cancelled, db}, spec->paths, NULL) !=
            RL_OK)
        return files;
    rl_known_schemas schemas = {.arena = arena};
    RL_EACH (path, source.files) {
        RL_PUSH(arena, &files, portable_file(arena, &source, db, &schemas, *path));
        if (!files.items[files.count - 1].path || rl_db_cancelled(db))
            return (rl_portable_files){0};
    }
    return files;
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
    rl_reader reader = new_reader(source, &scratch, db);
    rl_stream *stream = NULL;
    rl_status status = rl_stream_open(&stream, path, err);
    const rl_file_format *format = status == RL_OK ? format_of(source, path, stream) : NULL;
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
    rl_reader reader = new_reader(source, &scratch, db);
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
