/* An answer as a table. */
#ifndef RL_DATABASE_SAVE_H
#define RL_DATABASE_SAVE_H

#include "database/database.h"
#include "rows/cursor.h"

typedef enum rl_if_exists {
    RL_EXISTING_FAILS,
    RL_EXISTING_REPLACED,
    RL_EXISTING_EXTENDED
} rl_if_exists;

extern const char *const rl_if_exists_names[RL_EXISTING_EXTENDED + 1];

RL_MUST_CHECK rl_status rl_database_has_table(bool *out, rl_database *database, const char *table,
                                              rl_error *err);
/* Writes every row and commits, which ends the connection's use. A table that is extended needs a
 * column of each field's name, in the same units if racklens made it. */
RL_MUST_CHECK rl_status rl_database_save(rl_database *database, const char *table,
                                         rl_if_exists if_exists, rl_cursor *rows, rl_error *err);

#endif
