/* What the files of src/db share. */
#ifndef RL_DB_INTERNAL_H
#define RL_DB_INTERNAL_H

#include "db/function.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct rl_named_zone {
    const char *name;
    const rl_zone *zone;
} rl_named_zone;

/* Shared by DuckDB's threads. */
typedef struct rl_zone_cache {
    pthread_mutex_t lock;
    rl_arena arena;
    RL_ARRAY(rl_named_zone) zones;
} rl_zone_cache;

typedef struct rl_watcher {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    bool is_running, must_stop;
} rl_watcher;

struct rl_db {
    duckdb_database database;
    duckdb_connection connection;
    rl_db_options options; /* with `threads` resolved */
    rl_arena arena;        /* the calling thread's */
    const char *spill_folder;

    rl_watcher watcher;
    atomic_bool cancelled;
    /* DuckDB takes any failure of our functions for bad input; this says that it was not. */
    atomic_bool out_of_memory;

    rl_zone_cache zone_cache;
    RL_ARRAY(struct rl_series_set *) sets; /* changes between statements only */
    struct rl_series_loader *loader;       /* during rl_db_load_series */
    struct rl_table_cursor *cursors;       /* a linked list */
};

/* Runs one statement to its end. On success the caller destroys `out`. */
RL_MUST_CHECK rl_status rl_db_query(duckdb_result *out, rl_db *db, const char *sql, rl_error *err);
/* Turns one of DuckDB's messages, which may be NULL, into an error, and returns its status. */
rl_status rl_db_explain(rl_error *err, const char *message);

RL_MUST_CHECK bool rl_watcher_start(rl_db *db);
/* Returns at once unless `watch` is being called. Accepts a watcher that never started. */
void rl_watcher_stop(rl_db *db);

RL_MUST_CHECK bool rl_db_register_basic_functions(rl_db *db);
RL_MUST_CHECK bool rl_db_register_series_functions(rl_db *db);
RL_MUST_CHECK bool rl_db_register_series_tables(rl_db *db);

/* NULL if there is no such set. */
const struct rl_series_set *rl_db_set(const rl_db *db, int64_t number);
void rl_db_close_cursors(rl_db *db);

#endif
