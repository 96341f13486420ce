/* Respells a file's numbers and dates for the sink. A cell that could be read in two ways is
 * settled by the dataset's settings, or else by reading ahead to a cell that can be read in only
 * one. */
#ifndef RL_FORMAT_READERS_CSV_SPELLER_H
#define RL_FORMAT_READERS_CSV_SPELLER_H

#include "format/csv_sample.h"
#include "format/readers/csv/table.h"

typedef struct rl_habit {
    rl_convention convention;
    int64_t line; /* that showed it; 0 if none did */
} rl_habit;

/* A column's latest date, since rows of one time mostly come together. */
typedef struct rl_recent_date {
    char text[64];
    size_t length;
    rl_spelling spelling;
    bool is_respelled; /* the slot's text still has it */
} rl_recent_date;

typedef struct rl_speller {
    const rl_input *input;
    rl_sink *sink;
    rl_strings fields;            /* of the sink's slots */
    rl_habit *decimals;           /* of each */
    rl_recent_date *recent_dates; /* of each */
    rl_habit order;               /* of all dates */
    bool has_serial_dates;
    bool is_undecided; /* the latest failure is of the whole file, and not of one row */

    rl_stream *ahead_stream; /* NULL until there is a need to read ahead */
    rl_csv_table ahead;
    bool has_read_all;
    rl_csv_sample sample; /* taken when first needed */
    size_t sample_width;
} rl_speller;

/* All is borrowed. */
rl_speller rl_speller_of(const rl_input *input, rl_sink *sink, rl_strings fields);
void rl_speller_release(rl_speller *speller);

/* Sets the sink's cells to those of the table's latest row. One that is no number or date in any
 * spelling is left for the sink to refuse. */
RL_MUST_CHECK rl_status rl_speller_fill(rl_speller *speller, const rl_csv_table *table,
                                        rl_error *err);

#endif
