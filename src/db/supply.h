/* Rows that C code works out as SQL asks for them, on one thread and in order. */
#ifndef RL_DB_SUPPLY_H
#define RL_DB_SUPPLY_H

#include "db/db.h"

typedef struct rl_supply {
    RL_ARRAY(rl_type) types; /* at least one; a time is a BIGINT */
    size_t rows;             /* about */
    /* A pass over the rows, of which a statement may make several. NULL if memory ran out. */
    void *(*begin)(const struct rl_supply *supply);
    /* Fills up to RL_VECTOR_ROWS cells of each column, and none at the end. Column i starts at
     * cell i * RL_VECTOR_ROWS. Text is UTF-8, and lasts until the next call. */
    rl_status (*next)(rl_cell *cells, size_t *rows, void *pass, rl_error *err);
    void (*end)(void *pass);
} rl_supply;

/* A SELECT of the columns c0, c1... `supply` must last as long as `db`. */
const char *rl_db_supply(rl_arena *arena, rl_db *db, const rl_supply *supply);

#endif
