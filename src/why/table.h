/* Asking a question, and keeping its answer to look things up in. */
#ifndef RL_WHY_TABLE_H
#define RL_WHY_TABLE_H

#include "why/why.h"

/* After a failure every answer is empty, so that a check need only reason about rows. */
typedef struct rl_asker {
    rl_arena *arena;
    const rl_why_order *order;
    rl_error failure;
} rl_asker;

typedef struct rl_why_table rl_why_table;

typedef struct rl_why_row {
    const rl_why_table *table;
    const char **texts;
    double *numbers;
} rl_why_row;

typedef RL_ARRAY(const rl_why_row *) rl_why_rows;

struct rl_why_table {
    rl_strings values, options; /* of its question; no values if it could not be asked */
    rl_error refusal;           /* of the first value that was left out */
    rl_strings columns;
    rl_why_rows rows;
};

/* Each value is ALIAS=..., and is left out if the catalog cannot answer it. */
const rl_why_table *rl_ask_table(rl_asker *asker, rl_strings values, rl_strings options);

/* NAN or NULL if the row, the column or the cell is missing. A time is in microseconds. */
double rl_number_at(const rl_why_row *row, const char *column);
const char *rl_text_at(const rl_why_row *row, const char *column);

/* Whether the cell is that word, in any case. */
bool rl_has_word(const rl_why_row *row, const char *column, const char *word);
bool rl_has_number(rl_why_rows rows, const char *column);
/* The rows whose `column` is, or is not, `text`. */
rl_why_rows rl_rows_with(rl_arena *arena, rl_why_rows rows, const char *column, const char *text);
rl_why_rows rl_rows_without(rl_arena *arena, rl_why_rows rows, const char *column,
                            const char *text);

typedef double rl_why_score(const rl_why_row *row);

/* Highest first, without those that score NAN. */
rl_why_rows rl_rows_ranked(rl_arena *arena, rl_why_rows rows, rl_why_score *score);
/* These are NULL if none has a score. A median is the lower of two middle ones, so that evidence
 * can quote a cell. */
const rl_why_row *rl_highest_row(rl_arena *arena, rl_why_rows rows, rl_why_score *score);
const rl_why_row *rl_median_row(rl_arena *arena, rl_why_rows rows, rl_why_score *score);

#endif
