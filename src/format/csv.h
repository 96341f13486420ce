/* CSV records: RFC 4180 with any one-byte delimiter and any line ends, where a quote is special
 * only at the start of a field. But for mixed line ends, it is what DuckDB's strict scanner reads.
 */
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
    int64_t line;   /* where it starts, from 1 */
    bool is_cut;    /* it has no line end, as while it is being written */
    bool is_open;   /* that, and no quote closes its last field, which may have lost its end */
    bool can_go_on; /* it has a faulty quote, and its first line has been passed over */

    rl_line_end line_end; /* the file's first */
    bool has_mixed_line_ends;

    int64_t lines_read;
    size_t bytes_rescanned;
    size_t field_capacity, text_capacity;
    char *text;
} rl_csv;

/* Reads the next record, passing over empty lines; `field_count` is 0 at the end. Errors have the
 * file and the line. */
RL_MUST_CHECK rl_status rl_csv_next(rl_csv *csv, rl_error *err);
void rl_csv_release(rl_csv *csv);

/* Whether a file whose last byte is `last` ends in a record that `is_open`. */
bool rl_csv_ends_open(char last);
/* What to note of such a record, if its last field is used. */
extern const char rl_csv_open_note[];

/* The kind of the first line break in `head`, be it inside quotes or not. */
rl_line_end rl_csv_first_break(rl_slice head);

#endif
