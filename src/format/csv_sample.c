#include "format/csv_sample.h"

#include "base/number.h"

enum { ROWS_SAMPLED = 1000, CELLS_SAMPLED = 100000 };

static bool is_serial_date(rl_slice cell, rl_convention decimal) {
    enum { DIGITS = 5 };
    char plain[RL_TIME_TEXT_SIZE];
    double days = 0;
    return cell.length >= DIGITS && cell.data[0] >= '3' && cell.data[0] <= '5' &&
           rl_number_respell(plain, cell, decimal) && rl_number_parse(&days, rl_slice_of(plain)) &&
           rl_is_serial_date(days);
}

static void add_cell(rl_column_sample *column, rl_slice cell) {
    if (rl_is_missing(cell))
        return;
    column->filled_count++;
    rl_spelling spelling = rl_number_spelling(cell);
    if (!spelling.is_valid)
        return;
    column->number_count++;
    column->plain_number_count += spelling.is_plain;
    column->serial_date_count += is_serial_date(cell, spelling.implies);
    if (!column->decimal)
        column->decimal = spelling.implies;
}

rl_csv_sample rl_csv_take_sample(rl_arena *arena, rl_csv *csv, const rl_csv_header *header) {
    size_t width = header->names.count;
    rl_csv_sample sample = {.columns = RL_NEW_ARRAY(arena, rl_column_sample, width)};
    for (size_t row = 0; row < ROWS_SAMPLED && row * width < CELLS_SAMPLED; row++) {
        sample.has_odd_rows |= rl_csv_next(csv, NULL) != RL_OK;
        if (!csv->field_count && !csv->can_go_on)
            break;
        sample.has_multiline_cells |= csv->lines_read > csv->line;
        bool is_row = rl_csv_fits(csv, header) && !rl_csv_is_filler(csv, header);
        sample.has_odd_rows |= !is_row || csv->field_count < width;
        for (size_t i = 0; is_row && i < header->named_count; i++)
            add_cell(&sample.columns[i], rl_slice_trim(csv->fields[i]));
    }
    for (size_t i = 0; i < width; i++) {
        const rl_column_sample *column = &sample.columns[i];
        bool is_numeric = column->number_count == column->filled_count;
        sample.shows_point |= is_numeric && column->decimal == RL_DECIMAL_POINT;
        sample.shows_comma |= is_numeric && column->decimal == RL_DECIMAL_COMMA;
    }
    return sample;
}

bool rl_has_serial_dates(const rl_column_sample *column) {
    return column->filled_count && column->serial_date_count == column->filled_count;
}

bool rl_csv_presumes_point(const rl_csv_sample *sample, char delimiter) {
    return delimiter != ';' && (delimiter != '\t' || !sample->shows_comma);
}
