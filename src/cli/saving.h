/* A table in a database as the place where an answer goes: -o with --table. */
#ifndef RL_CLI_SAVING_H
#define RL_CLI_SAVING_H

#include "cli/command.h"
#include "database/save.h"

typedef struct rl_saving {
    rl_database_options database;
    const char *table;
    rl_if_exists if_exists;
} rl_saving;

/* Checks the options, the connection and the table's name before any work is done, and changes
 * nothing. */
RL_MUST_CHECK rl_status rl_saving_prepare(rl_saving *out, const rl_invocation *call, rl_error *err);
/* Stores all the rows or, in SQLite and PostgreSQL, leaves the database as it was. */
RL_MUST_CHECK rl_status rl_saving_rows(const rl_saving *saving, rl_cursor *rows, rl_error *err);
/* Fails with RL_ERR_USAGE if -o names a database, which writing it as a file would destroy. */
RL_MUST_CHECK rl_status rl_saving_refuse_as_file(const rl_invocation *call, rl_error *err);

#endif
