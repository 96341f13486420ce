/* A store's tables and their fields, in the manifest. Failures stay in the manifest. */
#ifndef RL_STORE_SCHEMA_H
#define RL_STORE_SCHEMA_H

#include "base/index.h"
#include "store/manifest.h"
#include "store/store.h"
#include "store/table.h"

typedef RL_ARRAY(rl_store_table *) rl_store_tables;

/* In the order in which they were made. */
rl_store_tables rl_schema_tables(rl_arena *arena, rl_manifest *manifest);
/* The same, with the store's retention for each that has none of its own. */
rl_store_tables rl_schema_tables_as_kept(rl_arena *arena, rl_manifest *manifest);
/* NULL if there is none. */
rl_store_table *rl_schema_table(rl_arena *arena, rl_manifest *manifest, const char *name);

/* For when what a catalog would find has changed. */
void rl_schema_touch(rl_manifest *manifest);
/* Fails with RL_ERR_INPUT, for a name that no table has. */
RL_MUST_CHECK rl_status rl_schema_refuse_table(rl_manifest *manifest, const char *name,
                                               rl_error *err);

/* For a writer: the tables that it has met, so that a usual write needs no transaction. Zero, but
 * for the manifest and the options, is empty. */
typedef struct rl_schema_cache {
    rl_manifest *manifest;
    const rl_store_options *options;
    int64_t version; /* of the schema, when these were met */
    rl_arena arena;
    rl_index names;
    RL_ARRAY(struct rl_cached_table *) tables;
} rl_schema_cache;

/* Sets the ids in these tables and their fields, first adding to the manifest whatever is new.
 * Fails with RL_ERR_INPUT past a limit, and RL_ERR_USAGE if only one of a table's writers has
 * options. A meaning that the store has already is kept. */
RL_MUST_CHECK rl_status rl_schema_declare(rl_schema_cache *cache, rl_store_tables tables,
                                          rl_error *err);
void rl_schema_cache_release(rl_schema_cache *cache);

#endif
