/* A dataset that is a table or a query, in SQLite files, on a server or behind a module. */
#ifndef RL_SOURCE_DATABASE_ROWS_H
#define RL_SOURCE_DATABASE_ROWS_H

#include "source/file_format.h"

/* Loads the rows of the spec's choice, and sets the source's SELECT and files, in `arena`. */
RL_MUST_CHECK rl_status rl_open_database_rows(rl_source *source, rl_arena *arena,
                                              const rl_dataset_reader *reader, rl_error *err);
/* The columns of a spec that has one path or one server. A module names none. */
RL_MUST_CHECK rl_status rl_database_header(rl_strings *out, rl_arena *arena, rl_db *db,
                                           const rl_source_spec *spec, rl_error *err);

#endif
