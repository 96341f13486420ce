/* Everything in a plan's SQL that engines spell differently. The steps write the rest in the SQL
 * that they share. */
#ifndef RL_SQL_DIALECT_H
#define RL_SQL_DIALECT_H

#include "base/text.h"

/* The arguments are SQL text. */
typedef enum rl_phrase {
    RL_SQL_CREATE_TABLE,  /* name, query */
    RL_SQL_CREATE_VIEW,   /* name, query */
    RL_SQL_FLOOR_DIVIDE,  /* whole number, positive whole number */
    RL_SQL_IS_FINITE,     /* number */
    RL_SQL_QUANTILE,      /* number, fraction: an aggregate that interpolates */
    RL_SQL_MATCHES,       /* text, glob */
    RL_SQL_NATURAL_ORDER, /* text: a key that sorts numbers inside it by value */
    RL_SQL_REPLACE_ALL,   /* text, pattern, replacement */
    RL_SQL_MEMBERS,       /* text: its distinct members, as a list */
    RL_SQL_AS_LIST,       /* text: an aggregate that gives a cell with these members, in order */
    RL_SQL_LENGTH,        /* list */
    RL_SQL_EACH_MEMBER,   /* list: a row for each, or one with NULL if it is NULL or empty */
    RL_SQL_EACH_NUMBER,   /* first, last: a row for each, or one with NULL if first is NULL */
    RL_SQL_PERIOD,        /* time, period, zone: see rl_period_index */
    RL_SQL_PERIOD_START,  /* index, period, zone */
    RL_SQL_TIMESTAMP,     /* microseconds */
    /* table with alias, condition on keys, inequality of times: a left join to the one row that
     * satisfies the inequality most narrowly */
    RL_SQL_JOIN_NEAREST,

    /* The kernels, described in db/db.h. A key is empty or starts with a comma. */
    RL_SQL_FLOW,        /* flow */
    RL_SQL_RESULTS,     /* results */
    RL_SQL_INTERPOLATE, /* set, window, time, key */
    RL_SQL_LOCATE,      /* set, time, key */
    RL_SQL_PHRASE_COUNT,
} rl_phrase;

typedef struct rl_dialect {
    const char *(*name)(rl_arena *arena, const char *name);
    const char *(*string)(rl_arena *arena, const char *text);
    const char *(*number)(rl_arena *arena, double number);
    /* Literals for RL_SQL_MATCHES and RL_SQL_REPLACE_ALL, from what a user would write. */
    const char *(*glob)(rl_arena *arena, const char *glob);
    const char *(*pattern)(rl_arena *arena, const char *re2);
    const char *(*replacement)(rl_arena *arena, const char *re2);
    const char *phrases[RL_SQL_PHRASE_COUNT]; /* with $1 to $4 for the arguments */
} rl_dialect;

extern const rl_dialect rl_duckdb;

const char *rl_dialect_say(rl_arena *arena, const rl_dialect *dialect, rl_phrase phrase,
                           const char *const *arguments);

#endif
