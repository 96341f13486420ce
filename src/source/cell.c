#include "source/cell.h"

#include "base/list.h"
#include "base/number.h"
#include "base/utf8.h"

#include <stdio.h>
#include <string.h>

static rl_status refuse(const rl_source_column *column, rl_slice cell, const char *cause,
                        rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' in column '%s' %s", rl_excerpt(shown, cell),
                   column->name, cause);
}

static rl_status check_number(const rl_source_column *column, rl_slice cell, rl_error *err) {
    double number = 0;
    if (rl_is_missing(cell) || rl_number_parse(&number, cell))
        return RL_OK;
    refuse(column, cell, "is not a number", err);
    size_t length = rl_number_prefix(&number, cell);
    if (length && cell.data[length] == ',')
        rl_error_hint(
            err, "write it as 1234.5; only CSV may have a decimal comma or groups of three digits");
    else if (length)
        rl_error_hint(err, "a cell holds just the number; its units belong in the catalog");
    else
        rl_error_hint(err,
                      "a number is finite, and a missing one is empty, NaN, NA, N/A, null or None");
    return RL_ERR_INPUT;
}

static rl_status check_time(const rl_dataset_reader *reader, const rl_source_column *column,
                            rl_slice cell, rl_error *err) {
    int64_t time_us = 0;
    double number = 0;
    if (rl_is_missing(cell) || rl_time_parse(&time_us, cell, reader->zone, column->epoch_unit))
        return RL_OK;
    refuse(column, cell, "is not a time", err);
    if (!rl_number_parse(&number, cell))
        rl_error_hint(err, "write ISO 8601, such as 2024-03-01T12:00:00Z, or an epoch number");
    else if (column->epoch_unit == RL_EPOCH_BY_SIZE)
        rl_error_hint(err, "write a date as 2024-03-01; if this is an epoch number, set the "
                           "column's 'units' to s, ms, us or ns");
    else
        rl_error_hint(err, "in the column's units it falls outside the years 1 to 9999");
    return RL_ERR_INPUT;
}

static rl_status check_span(const rl_dataset_reader *reader, const rl_source_column *column,
                            rl_slice cell, rl_error *err) {
    rl_slice edges[2];
    if (rl_is_missing(cell))
        return RL_OK;
    if (!rl_span_split(edges, cell))
        return refuse(column, cell, "is not a span, which is written [start,end]", err);
    return check_time(reader, column, edges[column->reading == RL_READ_SPAN_END], err);
}

static rl_status check_list(const rl_source_column *column, rl_slice cell, rl_error *err) {
    rl_error cause;
    if (rl_list_check(cell, &cause) == RL_OK)
        return RL_OK;
    char why[sizeof cause.message + sizeof "cannot be read: "];
    snprintf(why, sizeof why, "cannot be read: %s", cause.message);
    return refuse(column, cell, why, err);
}

static rl_status check_reading(const rl_dataset_reader *reader, const rl_source_column *column,
                               rl_slice cell, rl_error *err) {
    switch (column->reading) {
    case RL_READ_NAME:
    case RL_READ_LABEL:
        break;
    case RL_READ_LIST:
        return check_list(column, cell, err);
    case RL_READ_NUMBER:
    case RL_READ_RESIDUE:
        return check_number(column, cell, err);
    case RL_READ_TIME:
    case RL_READ_EDGE:
        return check_time(reader, column, cell, err);
    case RL_READ_SPAN_START:
    case RL_READ_SPAN_END:
        return check_span(reader, column, cell, err);
    }
    return RL_OK;
}

rl_status rl_cell_check(const rl_dataset_reader *reader, const rl_source_column *column,
                        rl_slice cell, rl_error *err) {
    cell = rl_slice_trim(cell);
    if (!cell.length)
        return RL_OK;
    if (memchr(cell.data, '\0', cell.length))
        return refuse(column, cell, "holds a NUL byte", err);
    if (!rl_utf8_is_valid(cell)) {
        refuse(column, cell, "is not valid UTF-8", err);
        rl_error_hint(err, "convert the file to UTF-8, for instance with iconv");
        return RL_ERR_INPUT;
    }
    rl_status status = check_reading(reader, column, cell, err);
    if (status != RL_OK && rl_slice_is(cell, column->name))
        rl_error_hint(err, "the header is repeated here; list the files in 'path' instead of "
                           "joining them");
    return status;
}

static bool read_time(rl_cell *out, const rl_dataset_reader *reader, const rl_source_column *column,
                      rl_slice cell) {
    int64_t local_us = 0;
    if (!rl_time_parse_local(&out->integer, &local_us, cell, reader->zone, column->epoch_unit))
        return false;
    if (reader->zone)
        rl_db_meet_local_time(reader->db, reader->zone, local_us);
    out->missing = column->reading != RL_READ_TIME && out->integer == 0;
    return true;
}

/* False if it is missing, or at fault. */
static bool read_present(rl_cell *out, const rl_dataset_reader *reader,
                         const rl_source_column *column, rl_slice cell) {
    rl_slice edges[2];
    switch (column->reading) {
    case RL_READ_NUMBER:
        return rl_number_parse(&out->number, cell);
    case RL_READ_RESIDUE:
        out->number = rl_number_residue(cell);
        return true;
    case RL_READ_TIME:
    case RL_READ_EDGE:
        return read_time(out, reader, column, cell);
    case RL_READ_SPAN_START:
    case RL_READ_SPAN_END:
        return rl_span_split(edges, cell) &&
               read_time(out, reader, column, edges[column->reading == RL_READ_SPAN_END]);
    default:
        out->text = cell;
        return (column->reading == RL_READ_NAME || !rl_is_missing(cell)) &&
               rl_cell_check(reader, column, cell, NULL) == RL_OK;
    }
}

rl_status rl_cell_read(rl_cell *out, const rl_dataset_reader *reader,
                       const rl_source_column *column, rl_slice cell, rl_error *err) {
    cell = rl_slice_trim(cell);
    out->missing = false;
    if (cell.length && read_present(out, reader, column, cell))
        return RL_OK;
    out->missing = true;
    return rl_cell_check(reader, column, cell, err);
}
