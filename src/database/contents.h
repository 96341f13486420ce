/* What a SQLite file holds, for whoever proposes its meanings. */
#ifndef RL_DATABASE_CONTENTS_H
#define RL_DATABASE_CONTENTS_H

#include "database/database.h"

typedef struct rl_listed_table {
    const char *name;
    rl_strings columns;
    rl_strings cells;  /* of its first rows, row after row, as a dataset reads them; "" for NULL */
    const char *fault; /* why it cannot be read, and so has no columns; else NULL */
} rl_listed_table;

typedef RL_ARRAY(rl_listed_table) rl_listed_tables;

/* The tables and then the views, each by name, with up to `most_rows` rows. `options` names a
 * SQLite file. */
RL_MUST_CHECK rl_status rl_sqlite_list(rl_listed_tables *out, rl_arena *arena,
                                       const rl_database_options *options, size_t most_rows,
                                       rl_error *err);

#endif
