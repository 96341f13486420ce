/* The header of a CSV file, which may stand below a title, comments or details of the export. */
#ifndef RL_FORMAT_CSV_HEADER_H
#define RL_FORMAT_CSV_HEADER_H

#include "format/csv.h"

typedef struct rl_csv_header {
    rl_strings names;   /* without blanks around; none if the file is empty */
    size_t named_count; /* those after this many are empty */
    int64_t line;
    RL_ARRAY(int64_t) title_lines; /* those above it that are not empty */
} rl_csv_header;

/* Looks through the first 100 lines for the one with the most of `wanted`, or failing that for the
 * first row of words that is as wide as the table, and not set off above it by an empty line. `csv`
 * is at the file's start, and is left after the header; a delimiter of 0 becomes the best of , ;
 * tab and |. Refuses what is not text. */
RL_MUST_CHECK rl_status rl_csv_find_header(rl_csv_header *out, rl_arena *arena, rl_csv *csv,
                                           rl_strings wanted, rl_error *err);

/* `names`, with each that matches one of `wanted` spelled as that is. Where there is no exact
 * match, case, blanks, a leading '#' and underscores after the start do not count. */
rl_strings rl_csv_match_names(rl_arena *arena, rl_strings names, rl_strings wanted);

/* Whether the latest record is to be passed over: it has only blanks, or is the header again. */
bool rl_csv_is_filler(const rl_csv *csv, const rl_csv_header *header);
/* Whether the latest record has a field for each name, and nothing in any further one. */
bool rl_csv_fits(const rl_csv *csv, const rl_csv_header *header);

#endif
