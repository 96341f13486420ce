/* A dataset in files: one SELECT for each batch that DuckDB can scan alike, and one for all that
 * our own readers have loaded. */
#include "format/csv.h"
#include "source/integrity.h"
#include "source/named_file.h"
#include "source/records.h"
#include "source/scan_sql.h"
#include "source/state.h"

enum { MOST_BYTES_FOR_ONE_THREAD = 4 * 1024 * 1024 };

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

rl_status rl_inspect_file(rl_scan *out, const rl_file_format *format,
                          const rl_dataset_reader *reader, const char *path, rl_stream *stream,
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
    return has_name ? rl_inspect_named(out, format, reader, path, stream, err)
                    : format->inspect(out, reader, path, stream, err);
}

static rl_status add_file(opening *o, const rl_source *source, const rl_dataset_reader *reader,
                          const char *path, rl_error *err) {
    if (source->state->records) {
        RL_PUSH(o->arena, &o->records, {path, source->state->records});
        return RL_OK;
    }
    rl_stream *stream = NULL;
    rl_status status = rl_stream_open(&stream, path, err);
    if (status != RL_OK)
        return status;
    const rl_file_format *format = rl_file_format_of(source->state->format, path, stream);
    bool is_packed = rl_stream_compression(stream) != RL_PLAIN && !rl_stream_is_complete(stream);
    rl_scan scan = {0};
    status = rl_inspect_file(&scan, format, reader, path, stream, err);
    rl_stream_close(stream);
    o->can_be_careful |= !scan.records && rl_record_format_named(format->name);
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
        rl_dataset_reader reader = rl_source_reader(source->state, &scratch, db);
        reader.census = &o->census;
        reader.schemas = &o->schemas;
        rl_status status = rl_dataset_reader_poll(&reader, err);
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
                              const rl_dataset_reader *reader, rl_error *err) {
    if (!census->first_file)
        return RL_OK;
    size_t *positions = NULL;
    const char *holder = rl_format(reader->arena, "any line of %s%s", census->first_file,
                                   source->files.count > 1 ? " or the files after it" : "");
    return rl_dataset_reader_locate(&positions, reader, census->keys, holder, err);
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

static rl_plain_parquet plain_parquet(rl_arena *arena, const rl_dataset_reader *reader,
                                      rl_strings paths) {
    rl_row_choice choice = reader->spec->choice;
    rl_plain_parquet plain = {.has_zone = reader->zone != NULL,
                              .is_bounded = choice.time.name && !choice.end.name,
                              .from_us = choice.from_us,
                              .to_us = choice.to_us};
    RL_EACH (path, paths)
        RL_PUSH(arena, &plain.files, {*path, reader->spec->columns});
    return plain;
}

rl_status rl_open_file_rows(rl_source *source, rl_arena *arena, const rl_dataset_reader *reader,
                            rl_error *err) {
    opening o = {.arena = reader->arena,
                 .census.arena = reader->arena,
                 .schemas.arena = reader->arena,
                 .is_columnar = true,
                 .is_plain_parquet = true,
                 .has_every_time = true};
    rl_status status =
        rl_paths_expand(&source->files, arena, rl_db_stopper(reader->db), reader->spec->paths, err);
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
