/* An embedded, in-memory DuckDB with racklens's own SQL functions. One thread at a time uses it,
 * except where a function says otherwise.
 *
 * Times are BIGINT microseconds. A KEY is any number, zero too, of trailing VARCHAR arguments;
 * a NULL in it is a value like any other.
 *
 *   rl_list(text) -> VARCHAR[]                  see base/list.h
 *   rl_natural(text) -> BLOB                    sorts numbers inside names in numeric order
 *   rl_period(time, period, zone) -> BIGINT     see rl_period_index; the last two are names
 *   rl_period_start(index, period, zone) -> BIGINT
 *   rl_read_csv(files, delimiter's code, header lines, field count) -> TABLE(f0, ...)
 *       text, NULL if empty. Fails unless the files are plain (see csv_block.h) and every line has
 *       that many fields or is empty. Where its order must be kept, one thread reads it.
 *
 * The kernels' functions take the number that rl_workspace_offer gave to what they work on:
 *
 *   rl_interpolate(set, window, time, KEY) -> DOUBLE
 *       between the samples at or before and at or after `time`, each if closer than `window`
 *   rl_locate(set, time, KEY) -> BIGINT
 *       the value, a whole number, of the last sample at or before `time`
 *   rl_rows(flow) -> TABLE(_c0, ...)       the key's parts, a step's start, the time, and the slots
 *   rl_results(results) -> TABLE(_c0, ...) */
#ifndef RL_DB_DB_H
#define RL_DB_DB_H

#include "base/zone.h"
#include "kernel/vector.h"
#include "rows/cursor.h"

struct ArrowArrayStream;

typedef struct rl_db rl_db;
typedef struct rl_db_spares rl_db_spares;
typedef struct rl_flow rl_flow;
typedef struct rl_workspace rl_workspace;

typedef struct rl_db_options {
    int threads; /* 0 for all cores */
    /* Polled from another thread, about 20 times a second, from create to destroy. `done` is the
     * running statement's progress from 0 to 1, or negative if unknown. Returning false cancels
     * that statement and every later one with RL_ERR_CANCELLED. May be NULL. */
    bool (*watch)(void *context, double done);
    void *context;
    bool only_cancels; /* `watch` needs no `done`, which takes time to measure */
    /* Bytes, half for DuckDB and half for the kernels, past which each uses the disk. With 0 DuckDB
     * has its default, 80% of what the process may use, and the kernels half as much. */
    size_t memory;
    /* Only the kernels' workspace and the watcher, which start at once. Every statement fails. */
    bool has_no_sql;
    rl_db_spares *spares; /* may be NULL; used only with a limit on `memory` */
} rl_db_options;

/* Keeps a few destroyed databases, emptied, to start others from. Threads may share it, and it must
 * outlast those databases. NULL if memory ran out, which the others accept. */
rl_db_spares *rl_db_spares_create(void);
/* Closes those that have not been needed since the last call, but for one. */
void rl_db_spares_thin(rl_db_spares *spares);
void rl_db_spares_destroy(rl_db_spares *spares);

RL_MUST_CHECK rl_status rl_db_create(rl_db **out, const rl_db_options *options, rl_error *err);
/* Also removes whatever it spilled to disk. Accepts NULL. */
void rl_db_destroy(rl_db *db);
/* Whether `watch` has cancelled, for long loops outside DuckDB. Any thread may ask. */
bool rl_db_cancelled(const rl_db *db);

/* Remembers a local time that has been read, if it is in doubt. Any thread may call it. */
void rl_db_meet_local_time(rl_db *db, const rl_zone *zone, int64_t local_us);
/* Gives, and forgets, one that was met with that doubt; 0 if there was none. */
int64_t rl_db_take_doubt(rl_db *db, rl_doubt doubt);

/* Each function that takes SQL takes exactly one statement, and refuses more without running any.
 * SQL that does not parse or bind, and data that DuckDB rejects, fail with RL_ERR_INPUT. */
RL_MUST_CHECK rl_status rl_db_execute(rl_db *db, const char *sql, rl_error *err);
/* The same, for a statement whose rows may be stored in any order. */
RL_MUST_CHECK rl_status rl_db_execute_unordered(rl_db *db, const char *sql, rl_error *err);
/* Makes a view once a statement names it, and that statement then has its faults. `name` is new,
 * and needs no quotes. */
void rl_db_define_view(rl_db *db, const char *name, const char *query);
/* Every cell of a small result as text, row after row; NULL for NULL. */
RL_MUST_CHECK rl_status rl_db_ask(rl_strings *out, rl_arena *arena, rl_db *db, const char *sql,
                                  rl_error *err);
/* Fails unless `sql` is one SELECT. Gives it without a trailing semicolon, ready to stand between
 * "(" and ")" even if it ends in a comment. It is parsed only, so its tables need not exist. */
RL_MUST_CHECK rl_status rl_db_subquery(const char **out, rl_arena *arena, rl_db *db,
                                       const char *sql, rl_error *err);

/* For a scan whose progress DuckDB cannot see: from 0 to 1, and 0 again when it ends. */
void rl_db_report_progress(rl_db *db, double done);

/* Lives as long as `db`. */
rl_workspace *rl_db_workspace(rl_db *db);
/* Fails if any kernel has. So does every later statement. */
RL_MUST_CHECK rl_status rl_db_check_kernels(rl_db *db, rl_error *err);

/* All of it is SQL text. */
typedef struct rl_samples_query {
    const char *from, *time;
    rl_strings values, key;
    bool only_totals; /* see rl_stock_keep_only_totals */
} rl_samples_query;

/* Scans the samples once, on all cores, into a stock, and gives the flow of all its rows: or NULL,
 * if they have more columns than a stock takes. */
RL_MUST_CHECK rl_status rl_db_hold(const rl_flow **out, rl_db *db, const rl_samples_query *query,
                                   rl_error *err);
/* Gives the query's rows to `consumer`, on this thread. `*is_fed` is false if it asked for no more,
 * or a column is not VARCHAR, BIGINT or DOUBLE. */
RL_MUST_CHECK rl_status rl_db_feed(bool *is_fed, rl_db *db, const char *query,
                                   rl_consumer *consumer, void *context, rl_error *err);

/* The rows of `table`, an SQL name, in their stored order. The fields have names and types: whole
 * numbers that fit are integers, other numbers numbers, timestamps and dates times, and all else
 * text. The cursor lives as long as `db`. */
RL_MUST_CHECK rl_status rl_db_cursor(rl_cursor **out, rl_db *db, const char *table, rl_error *err);
/* The same rows in their own types. `fields`, one per column, give each its "units" metadata.
 * The stream, its schemas and its batches stay valid after `db` is destroyed. */
RL_MUST_CHECK rl_status rl_db_stream(struct ArrowArrayStream *out, rl_db *db, const char *table,
                                     rl_headings fields, rl_error *err);
/* Another stream, from the first row, of the very buffers that rl_db_stream gave to `stream`. Any
 * thread may call it. */
RL_MUST_CHECK rl_status rl_db_stream_again(struct ArrowArrayStream *out,
                                           const struct ArrowArrayStream *stream, rl_error *err);

#endif
