/* What the files of src/db share. */
#ifndef RL_DB_INTERNAL_H
#define RL_DB_INTERNAL_H

#include "base/index.h"
#include "base/scratch.h"
#include "db/function.h"
#include "kernel/stock.h"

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

typedef struct rl_lazy_view {
    const char *query;
    bool is_made;
} rl_lazy_view;

typedef struct rl_views {
    rl_index names;
    RL_ARRAY(rl_lazy_view) all;
    bool is_making;
} rl_views;

struct rl_db {
    duckdb_database database;
    duckdb_connection connection;
    rl_arena lasting; /* as long as the database; a spare keeps only these three */

    rl_db_options options; /* `threads` is what DuckDB uses, never 0 */
    rl_arena arena;        /* the calling thread's */
    rl_scratch spill;

    rl_watcher watcher;
    _Atomic double scan_done; /* see rl_db_report_progress */
    atomic_bool cancelled;
    /* DuckDB takes any failure of our functions for bad input; this says that it was not. */
    atomic_bool out_of_memory;

    rl_views views;
    size_t appended_tables;
    _Atomic int64_t doubtful_us[RL_DOUBT_COUNT]; /* a local time of each kind, or 0 */

    rl_zone_cache zone_cache;
    rl_workspace workspace;          /* its offers change between statements only */
    rl_stock *stock;                 /* during rl_db_hold */
    struct rl_table_cursor *cursors; /* a linked list */
};

/* Runs one statement to its end. On success the caller destroys `out`. */
RL_MUST_CHECK rl_status rl_db_query(duckdb_result *out, rl_db *db, const char *sql, rl_error *err);
/* The result's next chunk, which the caller destroys, or NULL after the last. */
RL_MUST_CHECK rl_status rl_db_fetch(duckdb_data_chunk *out, rl_db *db, duckdb_result *result,
                                    rl_error *err);

/* Those that `sql` names. */
RL_MUST_CHECK rl_status rl_db_make_views(rl_db *db, const char *sql, rl_error *err);

/* NULL if there is none. */
rl_db *rl_db_spares_take(rl_db_spares *spares);
/* False if there is no room. */
bool rl_db_spares_keep(rl_db_spares *spares, rl_db *db);

/* Each fills in `err` and returns its status. `message` is DuckDB's, and may be NULL. */
rl_status rl_db_fail(rl_error *err, duckdb_error_type type, const char *message);
#define rl_db_fail_memory(err) rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory")
#define rl_db_fail_cancelled(err) rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled")

RL_MUST_CHECK rl_status rl_db_start_watcher(rl_db *db, rl_error *err);
/* Returns at once unless `watch` is being called. Accepts a watcher that never started. */
void rl_db_stop_watcher(rl_db *db);

RL_MUST_CHECK bool rl_db_register_text_functions(rl_db *db);
RL_MUST_CHECK bool rl_db_register_json_function(rl_db *db);
RL_MUST_CHECK bool rl_db_register_csv_table(rl_db *db);
RL_MUST_CHECK bool rl_db_register_period_functions(rl_db *db);
RL_MUST_CHECK bool rl_db_register_series_functions(rl_db *db);
RL_MUST_CHECK bool rl_db_register_series_tables(rl_db *db);
RL_MUST_CHECK bool rl_db_register_supply(rl_db *db);

/* For table functions whose argument is the number of an offer. The first destroys `function`; the
 * second gives NULL after failing the bind. */
RL_MUST_CHECK bool rl_db_register_offer_table(rl_db *db, const char *name,
                                              duckdb_table_function function);
const void *rl_db_bound_offer(rl_db *db, duckdb_bind_info info, rl_offer_kind kind);
void rl_db_declare_column(duckdb_bind_info info, const char *prefix, size_t position,
                          rl_vector_type type);

void rl_db_close_cursors(rl_db *db);

/* Keys pass between DuckDB and the kernels as they are, since both hold text in the same form. */
_Static_assert(sizeof(rl_key_part) == sizeof(duckdb_string_t) &&
                   offsetof(rl_key_part, head) == offsetof(duckdb_string_t, value.pointer.prefix) &&
                   offsetof(rl_key_part, text) == offsetof(duckdb_string_t, value.pointer.ptr) &&
                   RL_KEY_SHORT == sizeof((duckdb_string_t){0}.value.inlined.inlined),
               "a key part must be laid out as a DuckDB string");

#endif
