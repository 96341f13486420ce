/* A table while its meanings are guessed, and the stages of that in order. */
#ifndef RL_ADD_GUESS_TABLE_H
#define RL_ADD_GUESS_TABLE_H

#include "add/guess/guess.h"

typedef struct rl_guessed_column {
    const char *text;
    size_t number;
    rl_name name;
    rl_profile values;

    rl_match match;
    const rl_dimension *dimension; /* NULL if it is unknown */
    const char *basis;             /* "name", "values"... */
    bool is_domain;
    const char *form, *units, *at; /* or NULL */
    const char *unit_doubt;        /* why its units are a guess, or NULL */
    const char *mixed_units;       /* "'kW' and 'W'" if its rows differ in units, or NULL */
    const char *why_unused;        /* NULL if it is used */
} rl_guessed_column;

typedef RL_ARRAY(rl_guessed_column *) rl_guessed_columns;

typedef struct rl_guessed_table {
    rl_arena *arena;
    const rl_dictionary *dictionary;
    const rl_sample *sample;
    RL_ARRAY(rl_guessed_column) columns;
    bool is_of_jobs, is_of_nodes;
} rl_guessed_table;

static inline bool rl_column_is_used(const rl_guessed_column *column) {
    return column->dimension && !column->why_unused;
}

/* The column in use for that dimension, or NULL. For time, `form` must match too. */
rl_guessed_column *rl_guessed_find(const rl_guessed_table *table, const char *dimension,
                                   const char *form);
bool rl_scope_holds(const rl_guessed_table *table, rl_table_scope scope);

/* Gives each column the dimension that its name and values suggest, whatever the others have. */
void rl_guess_dimensions(rl_guessed_table *table, rl_name_words hints);
/* Leaves each dimension one column, or several that differ in `at`. */
void rl_settle_rivals(rl_guessed_table *table);
/* Leaves one time, one span or neither, and tells domains from values. */
void rl_settle_roles(rl_guessed_table *table);
/* Finds units and counters. */
void rl_settle_measures(rl_guessed_table *table);
rl_guess rl_describe_guess(const rl_guessed_table *table);

#endif
