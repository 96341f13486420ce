/* Meanings for the columns of an unknown table. docs/adding.md gives the rules. */
#ifndef RL_ADD_GUESS_GUESS_H
#define RL_ADD_GUESS_GUESS_H

#include "add/entry.h"
#include "add/guess/name.h"
#include "add/guess/sample.h"

typedef struct rl_guess {
    rl_yaml_entries columns; /* each with a remark, and commented out if it is not used */
    rl_yaml_entries
        declarations;         /* commented out: the dimensions that unknown columns would need */
    rl_strings guessed_units; /* "W for watts and load" */
    rl_strings mixed_units;   /* "power is in 'kW' and 'W'" */
    rl_strings unused;        /* columns */
    size_t used_count;
    bool has_places; /* a node, or a place around nodes */
    bool has_time, has_local_times, needs_zone, has_ambiguous_dates;
    bool has_unused_time;
    bool has_measures;
    bool has_readings; /* gauges or amounts, which change with time */
    bool is_of_jobs;
} rl_guess;

/* `title` is the name of the file or table, which may say what a column called `value` is.
 * `is_of_a_node` if that name is a host's. */
rl_guess rl_guess_table(rl_arena *arena, const rl_dictionary *dictionary, const rl_sample *sample,
                        const char *title, bool is_of_a_node);

/* The words of `title` that say what its table measures. */
rl_name_words rl_title_hints(rl_arena *arena, const rl_dictionary *dictionary, const char *title);

#endif
