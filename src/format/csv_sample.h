/* What the first 1,000 rows of a CSV file show of how it spells numbers and dates. */
#ifndef RL_FORMAT_CSV_SAMPLE_H
#define RL_FORMAT_CSV_SAMPLE_H

#include "format/csv_header.h"
#include "format/spelling.h"

typedef struct rl_column_sample {
    size_t filled_count; /* cells that are not missing */
    /* Of those. A serial date is also a number. */
    size_t number_count, plain_number_count, serial_date_count;
    rl_convention decimal; /* as the first number that tells shows it */
} rl_column_sample;

typedef struct rl_csv_sample {
    rl_column_sample *columns; /* one for each name of the header */
    /* Whether some column that has only numbers shows that decimal mark. */
    bool shows_point, shows_comma;
    bool has_multiline_cells;
    bool has_odd_rows; /* fillers, faults, or rows of another width than the header */
} rl_csv_sample;

/* `csv` is just after the header. A very wide file gives fewer rows. */
rl_csv_sample rl_csv_take_sample(rl_arena *arena, rl_csv *csv, const rl_csv_header *header);

/* Whether a column of times would be misread as seconds of 1 January 1970. */
bool rl_has_serial_dates(const rl_column_sample *column);
/* Whether 1.250, in a column that does not show its decimal mark, can be taken for 1.25 without a
 * word. Spreadsheets that write decimal commas separate cells with semicolons or tabs. */
bool rl_csv_presumes_point(const rl_csv_sample *sample, char delimiter);

#endif
