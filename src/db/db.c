/* Opening and closing a database. */
#include "base/cores.h"
#include "base/number.h"
#include "db/cell_functions.h"
#include "db/internal.h"
#include "sql/quote.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With less, the buffers that DuckDB cannot spill fill its share. */
enum { BYTES_FOR_THREAD = 50 * 1000 * 1000 };
enum { MOST_THREADS_ALONE = 8, BYTES_ALONE = 1 << 30 };

static bool has_setting(const char *wanted) {
    const char *name = NULL;
    const char *description = NULL;
    for (size_t i = 0; duckdb_get_config_flag(i, &name, &description) == DuckDBSuccess; i++)
        if (rl_equal(name, wanted))
            return true;
    return false;
}

static rl_status configure(duckdb_config config, rl_db *db, rl_error *err) {
    int threads = db->options.threads;
    size_t memory = db->options.memory / 2;
    const struct {
        const char *name, *value;
    } settings[] = {
        /* From 2.0 these would read a file far ahead of its use, each part into fresh memory. */
        {"async_threads", has_setting("async_threads") ? "0" : NULL},
        {"autoinstall_known_extensions", "false"},
        {"autoload_known_extensions", "false"},
        {"preserve_insertion_order", "true"},
        {"temp_directory", db->spill.path},
        {"memory_limit", memory ? rl_format(&db->arena, "%zu bytes", memory) : NULL},
        {"threads", threads > 0 ? rl_format(&db->arena, "%d", threads) : NULL},
    };
    for (size_t i = 0; i < RL_COUNT_OF(settings); i++)
        if (settings[i].value &&
            duckdb_set_config(config, settings[i].name, settings[i].value) != DuckDBSuccess)
            return rl_fail(err, RL_ERR_SYSTEM, NULL, "DuckDB refused %s = %s", settings[i].name,
                           settings[i].value);
    return RL_OK;
}

static rl_status open_database(rl_db *db, rl_error *err) {
    duckdb_config config = NULL;
    if (duckdb_create_config(&config) != DuckDBSuccess)
        return rl_db_fail_memory(err);

    char *message = NULL;
    rl_status status = configure(config, db, err);
    if (status == RL_OK &&
        (duckdb_open_ext(NULL, &db->database, config, &message) != DuckDBSuccess ||
         duckdb_connect(db->database, &db->connection) != DuckDBSuccess))
        status = rl_db_fail(err, DUCKDB_ERROR_FATAL, message);
    duckdb_free(message);
    duckdb_destroy_config(&config);
    return status;
}

static void set_up_workspace(rl_db *db, size_t bytes) {
    db->workspace = (rl_workspace){.threads = (size_t)db->options.threads,
                                   .memory_limit = bytes / 2,
                                   .spill_folder = db->spill.path,
                                   .cancelled = &db->cancelled};
}

/* DuckDB's own limits heed cgroups and Slurm, so the kernels follow them. */
static rl_status set_up_kernels(rl_db *db, rl_error *err) {
    rl_strings cells;
    rl_status status =
        rl_db_ask(&cells, &db->arena, db,
                  "SELECT current_setting('threads'), current_setting('memory_limit')", err);
    if (status != RL_OK)
        return status;
    int64_t bytes = (int64_t)db->options.memory;
    if (!bytes && !rl_size_parse(&bytes, cells.items[1]))
        bytes = INT64_MAX;
    db->options.threads = (int)strtol(cells.items[0], NULL, 10);
    int64_t most_threads = bytes / BYTES_FOR_THREAD > 1 ? bytes / BYTES_FOR_THREAD : 1;
    if (db->options.threads > most_threads) {
        db->options.threads = (int)most_threads;
        status =
            rl_db_execute(db, rl_format(&db->arena, "SET threads = %d", db->options.threads), err);
    }
    set_up_workspace(db, (size_t)bytes);
    return status;
}

static rl_status set_up_session(rl_db *db, rl_error *err) {
    /* These two follow the user's environment. A DuckDB built without ICU refuses them, and then
     * knows no other zone or calendar anyway. */
    duckdb_query(db->connection, "SET TimeZone = 'UTC'; SET Calendar = 'gregorian'", NULL);

    /* Progress is measured only while the bar is on, but it need not be drawn. */
    rl_status status = rl_db_execute(db, "SET enable_progress_bar_print = false", err);
    if (status == RL_OK && db->options.watch && !db->options.only_cancels)
        status = rl_db_execute(db, "SET enable_progress_bar = true", err);
    if (status == RL_OK)
        status = set_up_kernels(db, err);
    return status;
}

/* DuckDB is not there to say what cgroups and Slurm allow, so this is modest. */
static void set_up_kernels_alone(rl_db *db) {
    int count = rl_usable_cores();
    if (db->options.threads <= 0)
        db->options.threads = count < MOST_THREADS_ALONE ? count : MOST_THREADS_ALONE;
    set_up_workspace(db, db->options.memory ? db->options.memory : BYTES_ALONE);
}

/* Only a database that is attached can be dropped whole. */
static rl_status attach_work(rl_db *db, rl_error *err) {
    rl_status status = rl_db_execute(db, "ATTACH ':memory:' AS work", err);
    return status == RL_OK ? rl_db_execute(db, "USE work", err) : status;
}

static rl_status start_duckdb(rl_db *db, rl_error *err) {
    rl_status status = open_database(db, err);
    if (status == RL_OK)
        status = set_up_session(db, err);
    if (status != RL_OK)
        return status;

    if (!rl_db_register_text_functions(db) || !rl_db_register_csv_table(db) ||
        !rl_db_register_period_functions(db) || !rl_db_register_cell_functions(db) ||
        !rl_db_register_series_functions(db) || !rl_db_register_series_tables(db) ||
        !rl_db_register_supply(db) || !rl_db_register_json_function(db))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "DuckDB %s refused racklens's SQL functions",
                       duckdb_library_version());
    return RL_OK;
}

static rl_status restart_duckdb(rl_db *db, rl_error *err) {
    const char *settings[] = {
        rl_format(&db->arena, "SET temp_directory = %s", rl_sql_string(&db->arena, db->spill.path)),
        rl_format(&db->arena, "SET memory_limit = '%zu bytes'", db->options.memory / 2),
        db->options.threads > 0 ? rl_format(&db->arena, "SET threads = %d", db->options.threads)
                                : "RESET threads",
        "SET preserve_insertion_order = true"}; /* a cancelled question may have left it off */
    rl_status status = RL_OK;
    for (size_t i = 0; status == RL_OK && i < RL_COUNT_OF(settings); i++)
        status = rl_db_execute(db, settings[i], err);
    return status == RL_OK ? set_up_session(db, err) : status;
}

static rl_status start(rl_db *db, rl_error *err) {
    /* DuckDB would spill into .tmp in the working directory, where others may read it. */
    rl_status status = rl_scratch_make(&db->spill, &db->arena, err);
    if (status == RL_OK && db->options.has_no_sql)
        set_up_kernels_alone(db);
    else if (status == RL_OK)
        status = db->database ? restart_duckdb(db, err) : start_duckdb(db, err);
    if (status == RL_OK && db->options.spares)
        status = attach_work(db, err);
    return status == RL_OK && db->options.watch ? rl_db_start_watcher(db, err) : status;
}

rl_status rl_db_create(rl_db **out, const rl_db_options *options, rl_error *err) {
    *out = NULL;
    rl_db_options own = options ? *options : (rl_db_options){0};
    own.spares = own.memory && !own.has_no_sql ? own.spares : NULL;
    rl_db *db = own.spares ? rl_db_spares_take(own.spares) : NULL;
    if (!db && !(db = calloc(1, sizeof *db)))
        return rl_db_fail_memory(err);
    db->options = own;
    pthread_mutex_init(&db->zone_cache.lock, NULL);

    rl_status status = start(db, err);
    if (status == RL_OK)
        *out = db;
    else
        rl_db_destroy(db);
    return status;
}

/* Drops every table, view and cached file, and ends DuckDB's threads. It refuses to give up a
 * temporary folder that it has used, and so is not kept after spilling. */
static bool empty_duckdb(rl_db *db) {
    static const char statements[] =
        "SET temp_directory = ''; DETACH work; SET enable_external_file_cache = false;"
        "RESET enable_external_file_cache; SET threads = 1";
    return duckdb_connect(db->database, &db->connection) == DuckDBSuccess &&
           duckdb_query(db->connection, statements, NULL) == DuckDBSuccess;
}

static void close_duckdb(rl_db *db) {
    duckdb_disconnect(&db->connection);
    duckdb_close(&db->database);
}

void rl_db_destroy(rl_db *db) {
    if (!db)
        return;
    rl_db_stop_watcher(db);
    rl_db_close_cursors(db);
    duckdb_disconnect(&db->connection);
    rl_db_spares *spares = db->options.spares;
    if (!spares || !db->database || !empty_duckdb(db))
        close_duckdb(db);

    /* Only now are DuckDB's threads gone, which may have been using the rest. */
    rl_scratch_remove(&db->spill);
    rl_workspace_release(&db->workspace);
    pthread_mutex_destroy(&db->zone_cache.lock);
    rl_arena_release(&db->zone_cache.arena);
    rl_arena_release(&db->arena);
    /* Our functions know it by its address. */
    *db = (rl_db){.database = db->database, .connection = db->connection, .lasting = db->lasting};
    if (db->database && rl_db_spares_keep(spares, db))
        return;
    close_duckdb(db);
    rl_arena_release(&db->lasting);
    free(db);
}

rl_workspace *rl_db_workspace(rl_db *db) {
    return &db->workspace;
}

void rl_db_meet_local_time(rl_db *db, const rl_zone *zone, int64_t local_us) {
    rl_doubt doubt = local_us ? rl_zone_doubt(zone, local_us) : RL_NO_DOUBT;
    if (doubt != RL_NO_DOUBT)
        db->doubtful_us[doubt] = local_us;
}

int64_t rl_db_take_doubt(rl_db *db, rl_doubt doubt) {
    return atomic_exchange(&db->doubtful_us[doubt], 0);
}
