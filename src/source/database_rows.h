/* A dataset that is a table or a query, in SQLite files or on a PostgreSQL server. */
#ifndef RL_SOURCE_DATABASE_ROWS_H
#define RL_SOURCE_DATABASE_ROWS_H

#include "source/file_format.h"

/* Loads the rows of the spec's choice, and sets the source's SELECT and files, in `arena`. */
RL_MUST_CHECK rl_status rl_open_database_rows(rl_source *source, rl_arena *arena,
                                              const rl_reader *reader, rl_error *err);

#endif
