/* From loose files to the text of a catalog that has them. docs/adding.md gives the rules. */
#ifndef RL_ADD_ADD_H
#define RL_ADD_ADD_H

#include "format/paths.h"

typedef enum rl_added_as {
    RL_ADDED_NEW,
    RL_ADDED_COMMENTED, /* a table of which too little was understood */
    RL_ADDED_TO_OLD,    /* further paths of a dataset that was there */
} rl_added_as;

typedef struct rl_added {
    const char *name, *format;
    rl_added_as how;
    rl_strings paths; /* as in the catalog */
    size_t file_count;
    rl_strings gives;         /* dimensions */
    rl_strings guessed_units; /* "W for watts and load" */
    rl_strings unused;        /* columns */
    rl_strings advice;        /* other things to check, each a clause */
} rl_added;

typedef struct rl_skipped {
    const char *why;
    rl_strings files;
} rl_skipped;

/* Each is the words of a question. */
typedef RL_ARRAY(rl_strings) rl_questions;

typedef struct rl_addition {
    const char *catalog;
    bool is_new;
    const char *yaml; /* the catalog's next text, which loads; NULL if it is to stay as it is */
    RL_ARRAY(rl_added) added;
    RL_ARRAY(rl_skipped) skipped;
    size_t known_count; /* of the skipped files, those that the catalog has already */
    rl_questions questions;
} rl_addition;

/* Works out what adding `paths` would do, and writes nothing. `catalog` need not exist. With NULL
 * it is the one that a question would use, or else racklens.yaml here. */
RL_MUST_CHECK rl_status rl_addition_prepare(rl_addition *out, rl_arena *arena, const char *catalog,
                                            rl_strings paths, rl_stopper stopper, rl_error *err);

#endif
