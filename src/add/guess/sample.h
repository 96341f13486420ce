/* The first rows of a table as text, and what a column of them looks like. */
#ifndef RL_ADD_GUESS_SAMPLE_H
#define RL_ADD_GUESS_SAMPLE_H

#include "base/index.h"

typedef struct rl_sample {
    rl_strings names;
    rl_strings cells;           /* row after row, trimmed, and "" for a missing one */
    RL_ARRAY(rl_strings) units; /* for each metric of a long table, those that its rows give */
} rl_sample;

static inline size_t rl_sample_rows(const rl_sample *sample) {
    return sample->names.count ? sample->cells.count / sample->names.count : 0;
}

static inline const char *rl_sample_cell(const rl_sample *sample, size_t row, size_t column) {
    return sample->cells.items[row * sample->names.count + column];
}

/* Respells numbers with decimal commas or thousands marks, as the CSV reader will. Gives false if
 * some, such as 1,250, could be read either way. */
bool rl_sample_respell(rl_sample *sample, rl_arena *arena);

/* Each count is of the cells that are not missing. */
typedef struct rl_profile {
    size_t filled;
    size_t numbers, fractions;
    size_t times;  /* written out, or epoch numbers of recent years */
    size_t local;  /* times with no offset */
    size_t days;   /* times with no time of day */
    size_t clocks; /* times of day with no date */
    size_t spans, lists;
    size_t ambiguous;  /* dates such as 03/04/2024, in a column that does not settle them */
    size_t needs_zone; /* times whose zone is an abbreviation such as CST */
    size_t phrases;    /* with spaces, '+' or ';' inside */
    double high;       /* the 90th percentile of the sizes of the numbers, leaving out zeros */
    const char *first, *first_word; /* the first cell, and the first that is no number; or NULL */
} rl_profile;

rl_profile rl_sample_profile(const rl_sample *sample, size_t column);

typedef RL_ARRAY(size_t) rl_column_numbers;

/* The number of the row's combination of `keys` among those `seen`. `key` is scratch space, whose
 * arena holds the index too. */
size_t rl_sample_series(rl_index *seen, rl_text *key, const rl_sample *sample, size_t row,
                        rl_column_numbers keys);
/* Whether any two rows agree in all of `keys`. */
bool rl_sample_repeats(const rl_sample *sample, rl_column_numbers keys);

typedef enum rl_trend { RL_TREND_UNKNOWN, RL_TREND_RISES, RL_TREND_VARIES } rl_trend;

/* How a column of numbers moves in `time`, among rows that agree in `keys`. It rises if it hardly
 * ever falls, as a counter does. */
rl_trend rl_sample_trend(const rl_sample *sample, size_t column, size_t time,
                         rl_column_numbers keys);

#endif
