/* What a store keeps besides rows. For any thread. */
#ifndef RL_STORE_SETTINGS_H
#define RL_STORE_SETTINGS_H

#include "store/store.h"
#include "store/table.h"

/* `*out` is NULL if there is no such table. */
RL_MUST_CHECK rl_status rl_store_describe(const rl_store_table **out, rl_arena *arena,
                                          rl_store *store, const char *table, rl_error *err);
/* Keeps a catalog's definitions, each a section, a name and YAML, in place of any of those names.
 * Fails if a unit is defined anew, since that would alter what has been stored. */
RL_MUST_CHECK rl_status rl_store_define(rl_store *store, rl_strings definitions, rl_error *err);

/* How far a source has been imported for a dataset, in the importer's own words. `*out` is NULL if
 * there is no mark. */
RL_MUST_CHECK rl_status rl_store_mark(const char **out, rl_arena *arena, rl_store *store,
                                      const char *dataset, const char *source, rl_error *err);
RL_MUST_CHECK rl_status rl_store_set_mark(rl_store *store, const char *dataset, const char *source,
                                          const char *mark, rl_error *err);

#define RL_KEEP_FOREVER INT64_C(-1)

/* The retention of one table or, for NULL, of those that have none of their own. */
RL_MUST_CHECK rl_status rl_store_keep(rl_store *store, const char *table, int64_t keep_us,
                                      rl_error *err);

#endif
