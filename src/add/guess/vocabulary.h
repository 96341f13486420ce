/* What sites call things. vocabulary.c is data only: teaching `add` a name is one word or one row
 * there. Words are lower case, and a list of them is separated by spaces. */
#ifndef RL_ADD_GUESS_VOCABULARY_H
#define RL_ADD_GUESS_VOCABULARY_H

#include <stdbool.h>

typedef enum rl_word_role {
    RL_WORD_SUBJECT,
    RL_WORD_FILLER, /* a term may ask for it, and no term minds it */
    RL_WORD_VETO,   /* the column is about a reading, and is not the reading */
} rl_word_role;

/* The first spelling stands for the others in terms. */
typedef struct rl_synonyms {
    const char *spellings;
    rl_word_role role;
} rl_synonyms;

typedef struct rl_unit_name {
    const char *spellings; /* one with a capital must match in case too */
    const char *units;
    const char *implies; /* a word that the name is taken to have, or NULL */
    const char *doubt;   /* why the spelling does not settle the unit, or NULL */
} rl_unit_name;

/* A table is of jobs if it has spans, or has jobs and no samples. */
typedef enum rl_table_scope {
    RL_ANYWHERE,
    RL_IN_JOBS,
    RL_OUTSIDE_JOBS,
    RL_IN_NODES, /* has nodes or their parts, and is not of jobs */
    RL_OUTSIDE_NODES,
} rl_table_scope;

/* The units that readings of some size are likely to be in. */
typedef struct rl_scale {
    const char *units;
    double least, most;
    rl_table_scope scope;
} rl_scale;

/* Which other words a name may have. */
typedef enum rl_tolerance { RL_NO_OTHERS, RL_UNKNOWN_OTHERS, RL_ANY_OTHERS } rl_tolerance;

typedef struct rl_name_term {
    const char *words;     /* in any order */
    const char *dimension; /* NULL for what is known and of no use */
    rl_tolerance tolerance;
    const rl_scale *scales; /* up to one with no units; NULL if sizes tell nothing */
    const char *numbered;   /* the place that a number in the name counts, or NULL */
    const char *form;       /* a time's `as:` */
    rl_table_scope scope;
    bool is_domain; /* a label that says what a sample is about */
} rl_name_term;

/* Each ends with a row of zeros. Of two columns for one dimension, the earlier term's is used. */
extern const rl_synonyms rl_words[];
extern const rl_unit_name rl_unit_names[];
extern const rl_name_term rl_name_terms[];

/* The words that hosts are named with, and those that number files and never hosts. */
extern const char rl_host_words[], rl_file_words[];
/* What the columns of a long table are called, whole and in any case. The first is likeliest. */
extern const char rl_metric_columns[], rl_value_columns[], rl_unit_columns[];

#endif
