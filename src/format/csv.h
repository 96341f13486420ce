/* CSV records, in the dialect that DuckDB's strict scanner reads: RFC 4180 with any one-byte
 * delimiter and any one kind of line end, where a quote is special only at the start of a field. */
#ifndef RL_FORMAT_CSV_H
#define RL_FORMAT_CSV_H

#include "format/stream.h"

typedef enum rl_line_end { RL_NO_LINE_END, RL_LF, RL_CRLF, RL_CR } rl_line_end;

/* `rl_csv csv = {.stream = stream, .delimiter = ','};` The stream is borrowed. */
typedef struct rl_csv {
    rl_stream *stream;
    char delimiter;

    /* The latest record, valid until the next. */
    rl_slice *fields;
    size_t field_count;
    int64_t line;         /* where it starts, from 1 */
    rl_line_end line_end; /* the file's first */

    int64_t lines_read;
    size_t field_capacity, text_capacity;
    char *text;
} rl_csv;

/* Reads the next record, passing over empty lines; `field_count` is 0 at the end. Errors have the
 * file and the line. */
RL_MUST_CHECK rl_status rl_csv_next(rl_csv *csv, rl_error *err);
void rl_csv_release(rl_csv *csv);

/* The kind of the first line break in `head`, be it inside quotes or not. */
rl_line_end rl_csv_first_break(rl_slice head);

/* The one of , ; tab and | that best splits `head`, the start of a file: that which finds the most
 * of `names` in the header, then that which gives the next lines as many fields as the header, then
 * that which gives the most fields. */
char rl_csv_detect_delimiter(rl_slice head, rl_strings names);

#endif
