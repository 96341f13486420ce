/* A database that a Python module reaches for us: a site's own, or the built-in one for Cassandra.
 * docs/modules.md has the rules. Each call runs a worker of its own. */
#ifndef RL_DATABASE_MODULE_H
#define RL_DATABASE_MODULE_H

#include "database/fetch.h"
#include "database/save.h"

/* Streams the fields that the sink wants. Of the choice, only the range of time is heeded. `server`
 * is the dataset's, or NULL. */
RL_MUST_CHECK rl_status rl_module_fetch(rl_sink *sink, const rl_database_options *options,
                                        const char *server, const rl_fetch *fetch, rl_error *err);
RL_MUST_CHECK rl_status rl_module_has_table(bool *out, const rl_database_options *options,
                                            const char *table, rl_error *err);
/* What a failure leaves is up to the module. */
RL_MUST_CHECK rl_status rl_module_save(const rl_database_options *options, const char *table,
                                       rl_if_exists if_exists, rl_cursor *rows, rl_error *err);

#endif
