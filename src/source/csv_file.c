/* CSV files. A scanner takes those that look clean, and format/readers/csv.c the others. Whatever
 * that reader would take differently must be seen here, or else make the scan fail. */
#include "base/utf8.h"
#include "format/csv_sample.h"
#include "source/scan_sql.h"

#include <string.h>
#include <sys/stat.h>

typedef struct inspection {
    rl_csv csv;
    rl_csv_header header;
    rl_csv_layout layout;
    rl_line_end first_break;
} inspection;

static bool is_set(const rl_dataset_reader *reader, const char *key) {
    return rl_setting_text(reader->spec->settings, key) != NULL;
}

static rl_status locate(inspection *seen, const rl_dataset_reader *reader, const char *path,
                        rl_error *err) {
    rl_strings names = rl_csv_match_names(reader->arena, seen->header.names, reader->names);
    rl_status status = rl_dataset_reader_locate(&seen->layout.positions, reader, names, path, err);
    char shown[RL_EXCERPT_SIZE];
    if (status != RL_OK && names.count == 1 && reader->names.count > 1 &&
        !rl_strings_has(reader->names, names.items[0]))
        rl_error_hint(err,
                      "the header is one column, '%s': set 'delimiter' or 'format' on the dataset",
                      rl_excerpt(shown, rl_slice_of(names.items[0])));
    return status;
}

/* The scan fails at any number that is not plain, so only one such as 1.250 can be misread. */
static bool is_plain(const rl_dataset_reader *reader, const rl_source_column *column,
                     const inspection *seen, const rl_csv_sample *sample) {
    const rl_column_sample *cells =
        &sample->columns[seen->layout.positions[rl_dataset_reader_slot(reader, column)]];
    if (column->reading == RL_READ_TIME || column->reading == RL_READ_EDGE)
        return column->epoch_unit != RL_EPOCH_BY_SIZE || !rl_has_serial_dates(cells);
    if (column->reading != RL_READ_NUMBER && column->reading != RL_READ_RESIDUE)
        return true;
    return cells->plain_number_count == cells->number_count &&
           (is_set(reader, "decimal") || cells->decimal == RL_DECIMAL_POINT ||
            rl_csv_presumes_point(sample, seen->csv.delimiter));
}

static bool is_clean(inspection *seen, const rl_dataset_reader *reader) {
    rl_csv *csv = &seen->csv;
    if (seen->header.title_lines.count || rl_stream_is_converted(csv->stream))
        return false;
    rl_csv_sample sample = rl_csv_take_sample(reader->arena, csv, &seen->header);
    seen->layout.has_multiline_cells = sample.has_multiline_cells;
    /* DuckDB takes the first line break for the file's line end, even inside quotes. */
    if (sample.has_odd_rows || csv->has_mixed_line_ends || seen->first_break != csv->line_end)
        return false;
    RL_EACH (column, reader->spec->columns)
        if (!is_plain(reader, column, seen, &sample))
            return false;
    return true;
}

static bool settings_need_care(const rl_dataset_reader *reader) {
    return is_set(reader, "encoding") || is_set(reader, "dates") ||
           rl_equal(rl_setting_text(reader->spec->settings, "decimal"), "comma");
}

static bool reads_last_field(const inspection *seen, const rl_dataset_reader *reader) {
    for (size_t i = 0; i < reader->names.count; i++)
        if (seen->layout.positions[i] == seen->layout.field_count - 1)
            return true;
    return false;
}

/* The file's size if rl_read_csv should scan it in place of DuckDB, else 0. That may give up the
 * order of rows, which only samples can spare, and it takes a path as it is, not as a pattern. */
static int64_t plain_size(const rl_csv *csv, const rl_dataset_reader *reader, const char *path) {
    bool has_samples = false;
    RL_EACH (column, reader->spec->columns)
        has_samples |= column->reading == RL_READ_TIME;
    rl_slice rows = rl_stream_window(csv->stream);
    struct stat facts;
    bool suits = has_samples && rl_stream_compression(csv->stream) == RL_PLAIN &&
                 (csv->line_end == RL_LF || csv->line_end == RL_CRLF) && rows.length &&
                 !memchr(rows.data, '"', rows.length) && !strpbrk(path, "*?[") &&
                 stat(path, &facts) == 0 && S_ISREG(facts.st_mode);
    return suits ? facts.st_size : 0;
}

static const rl_portable_file *as_portable(const inspection *seen,
                                           const rl_dataset_reader *reader) {
    if (seen->layout.lines_above_header || seen->layout.has_multiline_cells)
        return NULL;
    const rl_source_spec *spec = reader->spec;
    rl_portable_file *file = RL_NEW(reader->arena, rl_portable_file);
    *file =
        (rl_portable_file){.delimiter = seen->layout.delimiter,
                           .header = seen->layout.header,
                           .positions = RL_NEW_ARRAY(reader->arena, size_t, spec->columns.count)};
    for (size_t i = 0; i < spec->columns.count; i++)
        file->positions[i] =
            seen->layout.positions[rl_dataset_reader_slot(reader, &spec->columns.items[i])];
    return file;
}

static rl_status inspect_text(rl_scan *out, const rl_dataset_reader *reader, const char *path,
                              inspection *seen, rl_error *err) {
    seen->first_break = rl_csv_first_break(rl_stream_window(seen->csv.stream));
    rl_status status =
        rl_csv_find_header(&seen->header, reader->arena, &seen->csv, reader->names, err);
    if (status != RL_OK || !seen->header.names.count)
        return status;
    /* A header may be longer than the first window. */
    if (!seen->first_break && seen->csv.lines_read == 1)
        seen->first_break = seen->csv.line_end;
    seen->layout = (rl_csv_layout){.delimiter = seen->csv.delimiter,
                                   .lines_above_header = seen->header.line - 1,
                                   .field_count = seen->header.names.count,
                                   .header = seen->header.names};
    status = locate(seen, reader, path, err);
    if (status != RL_OK)
        return status;
    bool ends_with_header = seen->csv.is_cut;
    int64_t plain_bytes = plain_size(&seen->csv, reader, path);
    seen->layout.plain_header_lines = plain_bytes ? seen->csv.lines_read : 0;
    if (settings_need_care(reader) || !is_clean(seen, reader)) {
        out->records = rl_record_format_named("csv");
        return RL_OK;
    }
    *out = rl_sql_scan_csv(reader, rl_stream_compression(seen->csv.stream), &seen->layout);
    out->plain_bytes = plain_bytes;
    out->may_be_cut = !ends_with_header && reads_last_field(seen, reader) &&
                      rl_csv_ends_open(rl_stream_last_byte(seen->csv.stream));
    out->portable = out->may_be_cut ? NULL : as_portable(seen, reader);
    return RL_OK;
}

/* `stream` has the file's bytes, whereas a header is matched as text. */
static rl_status inspect(rl_scan *out, const rl_dataset_reader *reader, const char *path,
                         rl_stream *stream, rl_error *err) {
    (void)stream;
    if (is_set(reader, "long") || is_set(reader, "wide")) {
        out->records = rl_record_format_named("csv");
        return RL_OK;
    }
    inspection seen = {.csv.delimiter = reader->spec->delimiter};
    rl_input input = {.path = path, .settings = reader->spec->settings};
    rl_status status = rl_input_open(&seen.csv.stream, &input, err);
    if (status == RL_OK)
        status = inspect_text(out, reader, path, &seen, err);
    rl_stream_close(seen.csv.stream);
    rl_csv_release(&seen.csv);
    return status;
}

const rl_file_format rl_csv_file = {.name = "csv", .inspect = inspect};
