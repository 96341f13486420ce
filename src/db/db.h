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
 * The kernels work on a set of series, named by the number that rl_db_load_series gave it:
 *
 *   rl_interpolate(set, window, time, KEY) -> DOUBLE
 *       between the samples at or before and at or after `time`, each if closer than `window`
 *   rl_locate(set, time, KEY) -> BIGINT
 *       the value, a whole number, of the last sample at or before `time`
 *   rl_points(set) -> TABLE(k0, ..., t, v)
 *   rl_steps(set) -> TABLE(k0, ..., t0, t1, v0, v1)
 *       every two successive samples
 *   rl_increases(set, modulus, modulus_residue) -> TABLE(k0, ..., t0, t1, v, fell BOOLEAN)
 *       a counter's increase between every two successive samples. If it fell, `v` is the increase
 *       after adding the modulus where that is not negative and under half of it, else NULL.
 *       A modulus of 0 is none. */
#ifndef RL_DB_DB_H
#define RL_DB_DB_H

#include "base/zone.h"
#include "rows/cursor.h"

struct ArrowArrayStream;

typedef struct rl_db rl_db;

typedef struct rl_db_options {
    int threads; /* 0 for all cores */
    /* Polled from another thread, about 20 times a second, from create to destroy. `done` is the
     * running statement's progress from 0 to 1, or negative if unknown. Returning false cancels
     * that statement and every later one with RL_ERR_CANCELLED. May be NULL. */
    bool (*watch)(void *context, double done);
    void *context;
} rl_db_options;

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
/* Every cell of a small result as text, row after row; NULL for NULL. */
RL_MUST_CHECK rl_status rl_db_ask(rl_strings *out, rl_arena *arena, rl_db *db, const char *sql,
                                  rl_error *err);
/* Fails unless `sql` is one SELECT. Gives it without a trailing semicolon, ready to stand between
 * "(" and ")" even if it ends in a comment. It is parsed only, so its tables need not exist. */
RL_MUST_CHECK rl_status rl_db_subquery(const char **out, rl_arena *arena, rl_db *db,
                                       const char *sql, rl_error *err);

/* Collects `SELECT time, value, residue, KEY FROM from` on all cores, sorts each series, and makes
 * its samples at one time into one. Rows with no time or value are skipped. */
typedef struct rl_series_query {
    const char *from, *time, *value; /* SQL text */
    const char *residue; /* a counter's, whose largest sample stands for a time; else NULL: mean */
    rl_strings key;
} rl_series_query;

/* Sets are numbered from 0 in order of loading, and live as long as `db`. */
RL_MUST_CHECK rl_status rl_db_load_series(rl_db *db, const rl_series_query *query, rl_error *err);

/* The rows of `table`, an SQL name, in their stored order. The fields have names and types: whole
 * numbers that fit are integers, other numbers numbers, timestamps and dates times, and all else
 * text. The cursor lives as long as `db`. */
RL_MUST_CHECK rl_status rl_db_cursor(rl_cursor **out, rl_db *db, const char *table, rl_error *err);
/* The same rows in their own types. `fields`, one per column, give each its "units" metadata.
 * The stream, its schemas and its batches stay valid after `db` is destroyed. */
RL_MUST_CHECK rl_status rl_db_stream(struct ArrowArrayStream *out, rl_db *db, const char *table,
                                     rl_fields fields, rl_error *err);

#endif
