/* The columns of a very wide table, whose names each hold a member and a metric: n01-power. */
#ifndef RL_FORMAT_READERS_CSV_WIDE_H
#define RL_FORMAT_READERS_CSV_WIDE_H

#include "base/index.h"

typedef struct rl_wide_column {
    size_t position, metric;
} rl_wide_column;

typedef RL_ARRAY(rl_wide_column) rl_wide_columns;

typedef struct rl_wide {
    const char *member_field; /* "node", for "{node}-{metric}" */
    rl_index members, metrics;
    RL_ARRAY(rl_wide_columns) columns; /* of each member */
    bool *is_split;                    /* for each name of the header */
} rl_wide;

/* Splits the names that fit `pattern`, other than those in `wanted`. Fails with RL_ERR_INPUT and no
 * location if the pattern is malformed or fits none. */
RL_MUST_CHECK rl_status rl_wide_split(rl_wide *out, rl_arena *arena, const char *pattern,
                                      rl_strings names, const rl_index *wanted, rl_error *err);

#endif
