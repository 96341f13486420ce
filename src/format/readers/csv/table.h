/* The rows of a CSV file as cells of the wanted fields, be the table plain, long or wide. */
#ifndef RL_FORMAT_READERS_CSV_TABLE_H
#define RL_FORMAT_READERS_CSV_TABLE_H

#include "format/csv_header.h"
#include "format/reader.h"
#include "format/readers/csv/wide.h"

typedef enum rl_row_outcome {
    RL_ROW_READ,
    RL_ROW_COMMENT, /* a line that starts with '#', and is no row */
    RL_ROW_FAULTY,  /* the cause is in `err` */
    RL_ROW_END,     /* `status` says why */
} rl_row_outcome;

typedef struct rl_csv_table {
    rl_csv csv;
    rl_csv_header header;
    rl_status status;
    bool may_be_cut; /* the file ends inside a field that decides some wanted cell */

    /* Fields are numbered as they were asked for. */
    rl_index fields;
    bool *is_found;   /* a long table's metric, only once a row has named it */
    bool *is_in_name; /* the file's name supplies it, if the table does not */
    rl_slice *cells;  /* of the latest row, without blanks around */

    size_t *positions; /* in the header, or RL_UNWANTED */
    bool is_long, keeps_every_row;
    size_t metric_position, value_position;
    rl_wide wide;
    size_t member_field, *metric_fields;
    size_t members_left; /* of the latest record */
} rl_csv_table;

/* Reads the header from `stream`, which is borrowed. `fields` are distinct. Release the table even
 * after a failure. */
RL_MUST_CHECK rl_status rl_csv_table_open(rl_csv_table *out, const rl_input *input,
                                          rl_stream *stream, rl_strings fields, rl_error *err);
void rl_csv_table_release(rl_csv_table *table);

/* All that the header offers, wanted or not. */
rl_strings rl_csv_table_fields(const rl_csv_table *table, rl_arena *arena);

rl_row_outcome rl_csv_table_next(rl_csv_table *table, rl_error *err);

#endif
