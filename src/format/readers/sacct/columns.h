/* The columns that sacct can print. */
#ifndef RL_FORMAT_SACCT_COLUMNS_H
#define RL_FORMAT_SACCT_COLUMNS_H

#include "base/text.h"

/* What a column's cells look like. */
typedef enum rl_sacct_shape {
    RL_SHAPE_WORD,
    RL_SHAPE_FREE, /* as a user wrote it, so perhaps with delimiters and line breaks */
    RL_SHAPE_ID,
    RL_SHAPE_TIME,
    RL_SHAPE_DURATION,
    RL_SHAPE_NUMBER, /* perhaps with K, M, G... */
    RL_SHAPE_STATE,
    RL_SHAPE_LIST,
    RL_SHAPE_TRES, /* cpu=4,mem=8G */
} rl_sacct_shape;

/* What a column tells about a job. */
typedef enum rl_sacct_role {
    RL_SACCT_NOTHING,
    RL_SACCT_ID,
    RL_SACCT_RAW_ID,
    RL_SACCT_CLUSTER,
    RL_SACCT_NAME,
    RL_SACCT_USER,
    RL_SACCT_ACCOUNT,
    RL_SACCT_PARTITION,
    RL_SACCT_QOS,
    RL_SACCT_STATE,
    RL_SACCT_SUBMIT,
    RL_SACCT_START,
    RL_SACCT_END,
    RL_SACCT_ELAPSED,
    RL_SACCT_ELAPSED_S,
    RL_SACCT_LIMIT,
    RL_SACCT_LIMIT_MIN,
    RL_SACCT_CPU_USED,
    RL_SACCT_NODES,
    RL_SACCT_NODE_COUNT,
    RL_SACCT_NODES_ASKED,
    RL_SACCT_CPUS,
    RL_SACCT_CPUS_ASKED,
    RL_SACCT_MEMORY_ASKED,
    RL_SACCT_TRES,
    RL_SACCT_TRES_ASKED,
    RL_SACCT_GRES,
    RL_SACCT_ENERGY,
    RL_SACCT_ENERGY_J,
    RL_SACCT_MAX_RSS,
    RL_SACCT_USAGE_MAX,
    RL_SACCT_USAGE_TOTAL,
    RL_SACCT_ROLE_COUNT
} rl_sacct_role;

typedef struct rl_sacct_column {
    const char *name;
    size_t width; /* in fixed-width text; 0 if it is not known */
    rl_sacct_shape shape;
    rl_sacct_role role;
} rl_sacct_column;

/* The column of that name, in any case, or NULL. If the name `may_be_cut`, it may also be the start
 * of just one column's. */
const rl_sacct_column *rl_sacct_column_named(rl_slice name, bool may_be_cut);

/* The set of a run's fields that a column with this role may give. */
unsigned rl_sacct_fields_from(rl_sacct_role role);

/* Whether `text` could be, or start, a cell of that shape. */
bool rl_sacct_fits(rl_sacct_shape shape, rl_slice text);
/* Whether it is a word that stands for no time or duration, such as Unknown or UNLIMITED. */
bool rl_sacct_is_unset(rl_slice text);

#endif
