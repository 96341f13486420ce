/* CSV files: a header on the first line that is not empty, then rows of as many fields. */
#include "base/utf8.h"
#include "format/csv.h"
#include "format/foreign.h"
#include "source/cell.h"
#include "source/scan_sql.h"

#include <inttypes.h>

enum { TITLE_LINES_SEARCHED = 20, ROWS_SAMPLED = 1000 };

static rl_strings names_in(rl_arena *arena, const rl_csv *csv) {
    rl_strings names = {0};
    for (size_t i = 0; i < csv->field_count; i++)
        RL_PUSH(arena, &names, rl_copy(arena, rl_slice_trim(csv->fields[i])));
    return names;
}

static bool has_any_name(const rl_reader *reader, rl_strings header) {
    RL_EACH (name, reader->names)
        if (rl_strings_has(header, *name))
            return true;
    return false;
}

/* The number of an early line that would do as the header, or 0. */
static int64_t find_later_header(const rl_reader *reader, rl_csv *csv) {
    for (int i = 0; i < TITLE_LINES_SEARCHED; i++) {
        if (!reader->spec->delimiter)
            csv->delimiter = rl_csv_detect_delimiter(rl_stream_window(csv->stream), reader->names);
        size_t *positions = NULL;
        if (rl_csv_next(csv, NULL) != RL_OK || csv->field_count == 0)
            break;
        if (rl_reader_locate(&positions, reader, names_in(reader->arena, csv), "", NULL) == RL_OK)
            return csv->line;
    }
    return 0;
}

/* A column is absent; `err` says so, and gains the reason if it is not just a wrong name. */
static void explain_header(const rl_reader *reader, rl_csv *csv, rl_strings header, rl_error *err) {
    const char *text = rl_join(reader->arena, header, " ");
    rl_location where = rl_stream_location(csv->stream, csv->line);
    int64_t line = has_any_name(reader, header) ? 0 : find_later_header(reader, csv);
    char shown[RL_EXCERPT_SIZE];
    rl_excerpt(shown, rl_slice_of(text));
    if (line) {
        rl_error_set(err, RL_ERR_INPUT, &where,
                     "the header must come first, but it is on line %" PRId64, line);
        rl_error_hint(err, "remove the title or comment above it");
    } else if (!rl_utf8_is_valid(rl_slice_of(text))) {
        rl_error_hint(err, "the header, '%s', is not valid UTF-8: convert the file", shown);
    } else if (header.count == 1 && reader->names.count > 1) {
        rl_error_hint(err,
                      "the header is one column, '%s': set 'delimiter' or 'format' on the dataset",
                      shown);
    }
}

/* Leaves `field_count` 0 if the file has no header. */
static rl_status read_header(rl_csv_layout *out, const rl_reader *reader, const char *path,
                             rl_csv *csv, rl_error *err) {
    *out = (rl_csv_layout){0};
    rl_slice head = rl_stream_window(csv->stream);
    csv->delimiter = reader->spec->delimiter;
    if (!csv->delimiter)
        csv->delimiter = rl_csv_detect_delimiter(head, reader->names);
    rl_line_end first_break = rl_csv_first_break(head);
    rl_status status = rl_refuse_foreign(head, err);
    if (status == RL_OK)
        status = rl_csv_next(csv, err);
    if (status != RL_OK || csv->field_count == 0)
        return status;
    /* DuckDB takes the first line break for the file's line end, even inside quotes. */
    if (first_break && csv->line_end && first_break != csv->line_end) {
        rl_location where = rl_stream_location(csv->stream, csv->line);
        return rl_fail(
            err, RL_ERR_INPUT, &where,
            "a name in the header holds a line break that differs from the file's line ends");
    }

    *out = (rl_csv_layout){.delimiter = csv->delimiter,
                           .lines_above_header = csv->line - 1,
                           .field_count = csv->field_count};
    rl_strings header = names_in(reader->arena, csv);
    status = rl_reader_locate(&out->positions, reader, header, path, err);
    if (status != RL_OK)
        explain_header(reader, csv, header, err);
    return status;
}

/* A fault among these rows is left for the scan to meet. */
static bool starts_with_multiline_cells(rl_csv *csv) {
    for (int i = 0; i < ROWS_SAMPLED && rl_csv_next(csv, NULL) == RL_OK && csv->field_count; i++)
        if (csv->lines_read > csv->line)
            return true;
    return false;
}

static rl_status inspect(rl_scan *out, const rl_reader *reader, const char *path, rl_stream *stream,
                         rl_error *err) {
    rl_csv csv = {.stream = stream};
    rl_csv_layout layout;
    rl_status status = read_header(&layout, reader, path, &csv, err);
    if (status == RL_OK && layout.field_count) {
        layout.has_multiline_cells = starts_with_multiline_cells(&csv);
        *out = rl_sql_scan_csv(reader, rl_stream_compression(stream), &layout);
    }
    rl_csv_release(&csv);
    return status;
}

/* Empty fields past the last column lose nothing, and DuckDB lets them pass. */
static rl_status check_width(const rl_csv *csv, size_t expected, rl_error *err) {
    size_t count = csv->field_count;
    while (count > expected && csv->fields[count - 1].length == 0)
        count--;
    if (count == expected)
        return RL_OK;
    char shown[RL_EXCERPT_SIZE];
    rl_error_set(err, RL_ERR_INPUT, NULL,
                 "the row that starts '%s' has %zu field%s, but the header has %zu",
                 rl_excerpt(shown, csv->fields[0]), count, count == 1 ? "" : "s", expected);
    if (count > expected)
        rl_error_hint(err, "a cell that holds the delimiter, '%s', must be in double quotes",
                      csv->delimiter == '\t' ? "\\t" : (char[]){csv->delimiter, '\0'});
    else
        rl_error_hint(err, "every line below the header must be a whole row, or empty");
    return RL_ERR_INPUT;
}

static rl_status check_rows(const rl_reader *reader, rl_csv *csv, const rl_csv_layout *layout,
                            rl_error *err) {
    const rl_source_column *columns = reader->spec->columns.items;
    size_t count = reader->spec->columns.count;
    size_t *positions = RL_NEW_ARRAY(reader->arena, size_t, count);
    for (size_t i = 0; i < count; i++)
        positions[i] = layout->positions[rl_reader_slot(reader, &columns[i])];

    rl_status status = RL_OK;
    while (status == RL_OK) {
        status = rl_csv_next(csv, err);
        if (status != RL_OK || csv->field_count == 0)
            return status;
        status = check_width(csv, layout->field_count, err);
        for (size_t i = 0; i < count && status == RL_OK; i++)
            status = rl_cell_check(reader, &columns[i], csv->fields[positions[i]], err);
        if (status == RL_OK)
            status = rl_reader_poll(reader, err);
    }
    rl_location where = rl_stream_location(csv->stream, csv->line);
    rl_error_locate(err, &where);
    return status;
}

static rl_status check(const rl_reader *reader, const char *path, rl_stream *stream,
                       rl_error *err) {
    rl_csv csv = {.stream = stream};
    rl_csv_layout layout;
    rl_status status = read_header(&layout, reader, path, &csv, err);
    if (status == RL_OK && layout.field_count)
        status = check_rows(reader, &csv, &layout, err);
    rl_csv_release(&csv);
    return status;
}

const rl_file_format rl_csv_file = {
    .name = "csv",
    .inspect = inspect,
    .check = check,
};
