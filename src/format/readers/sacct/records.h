/* The records of sacct's text: a line for each job or step, or several if a name has line breaks.
 */
#ifndef RL_FORMAT_SACCT_RECORDS_H
#define RL_FORMAT_SACCT_RECORDS_H

#include "format/lines.h"
#include "format/readers/sacct/split.h"

typedef struct rl_sacct_record {
    rl_text text;
    rl_sacct_cell *cells; /* one for each column */
    rl_sacct_row row;     /* the same cells, by role */
} rl_sacct_record;

typedef struct rl_sacct_records {
    const rl_sacct_layout *layout;
    rl_sacct_splitter *splitter;
    rl_job_log *log;
    rl_lines lines; /* one ahead */
    bool has_line;
    rl_sacct_cell *trial; /* for that line */
} rl_sacct_records;

/* Both live in the arena, and borrow what they are given. */
rl_sacct_record *rl_sacct_record_create(rl_arena *arena, const rl_sacct_layout *layout);
rl_sacct_records rl_sacct_records_open(const rl_input *input, const rl_sacct_layout *layout,
                                       rl_job_log *log, rl_error *err);

/* False at the end, or after the failure in `lines.status`. A record that cannot be split spoils
 * the log's row, and its cells mean nothing. */
bool rl_sacct_records_next(rl_sacct_record *out, rl_sacct_records *records, rl_error *err);

#endif
