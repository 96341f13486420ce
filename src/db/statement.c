/* Running SQL, one statement at a time. */
#include "db/internal.h"
#include "sql/quote.h"

#include <errno.h>
#include <string.h>

/* Parsing is much of a small statement's cost, so it is not done twice where this settles it. */
static bool may_be_several(const char *sql) {
    return strchr(sql, ';') != NULL;
}

static rl_status refuse_sql(rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "this database runs no SQL");
}

/* Parses `sql` and runs nothing. */
static rl_status check_one_statement(rl_db *db, const char *sql, rl_error *err) {
    if (db->options.has_no_sql)
        return refuse_sql(err);
    duckdb_extracted_statements statements = NULL;
    idx_t count = duckdb_extract_statements(db->connection, sql, &statements);
    const char *message = duckdb_extract_statements_error(statements);

    rl_status status = RL_OK;
    if (message && *message)
        status = rl_db_fail(err, DUCKDB_ERROR_PARSER, message);
    else if (count == 0)
        status = rl_fail(err, RL_ERR_INPUT, NULL, "the SQL holds no statement");
    /* The parser turns a PIVOT into several statements, though the user wrote one. */
    else if (count > 1 && may_be_several(sql))
        status = rl_fail(err, RL_ERR_INPUT, NULL, "the SQL holds more than one statement");
    duckdb_destroy_extracted(&statements);
    return status;
}

rl_status rl_db_check_kernels(rl_db *db, rl_error *err) {
    int fault = db->workspace.fault;
    if (db->cancelled)
        return rl_db_fail_cancelled(err);
    if (!fault)
        return RL_OK;
    if (fault == ENOMEM)
        return rl_db_fail_memory(err);
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "cannot keep samples in %s: %s", db->spill.path,
                 strerror(fault));
    rl_error_hint(err, "set TMPDIR to a folder with more room, or allow more --memory");
    return RL_ERR_SYSTEM;
}

static rl_status result_failure(rl_db *db, duckdb_result *result, rl_error *err) {
    rl_status status = rl_db_check_kernels(db, err);
    if (status != RL_OK)
        return status;
    if (db->out_of_memory)
        return rl_db_fail_memory(err);
    return rl_db_fail(err, duckdb_result_error_type(result), duckdb_result_error(result));
}

/* `sql` is known to be one statement at most. After a failure too, the caller destroys `out`. */
static rl_status run(duckdb_result *out, rl_db *db, const char *sql, rl_error *err) {
    rl_status status = db->options.has_no_sql ? refuse_sql(err) : rl_db_check_kernels(db, err);
    if (status == RL_OK)
        status = rl_db_make_views(db, sql, err);
    if (status != RL_OK)
        return status;
    db->out_of_memory = false;
    if (duckdb_query(db->connection, sql, out) != DuckDBSuccess)
        return result_failure(db, out, err);
    /* DuckDB is content to run nothing. */
    return duckdb_column_count(out) ? RL_OK : check_one_statement(db, sql, err);
}

rl_status rl_db_query(duckdb_result *out, rl_db *db, const char *sql, rl_error *err) {
    *out = (duckdb_result){0};
    rl_status status = may_be_several(sql) ? check_one_statement(db, sql, err) : RL_OK;
    if (status == RL_OK)
        status = run(out, db, sql, err);
    if (status != RL_OK)
        duckdb_destroy_result(out);
    return status;
}

rl_status rl_db_fetch(duckdb_data_chunk *out, rl_db *db, duckdb_result *result, rl_error *err) {
    *out = NULL;
    if (db->cancelled)
        return rl_db_fail_cancelled(err);
    *out = duckdb_fetch_chunk(*result);
    /* A failure looks like the end. */
    return !*out && duckdb_result_error(result) ? result_failure(db, result, err) : RL_OK;
}

rl_status rl_db_execute(rl_db *db, const char *sql, rl_error *err) {
    duckdb_result result;
    rl_status status = rl_db_query(&result, db, sql, err);
    if (status == RL_OK)
        duckdb_destroy_result(&result);
    return status;
}

rl_status rl_db_execute_unordered(rl_db *db, const char *sql, rl_error *err) {
    rl_status status = rl_db_execute(db, "SET preserve_insertion_order = false", err);
    if (status == RL_OK)
        status = rl_db_execute(db, sql, err);
    rl_status restored =
        rl_db_execute(db, "SET preserve_insertion_order = true", status == RL_OK ? err : NULL);
    return status == RL_OK ? restored : status;
}

/* Only a SELECT, with no semicolon after it, is still a statement when put in parentheses. */
static bool is_bare_select(rl_db *db, rl_slice sql) {
    rl_arena scratch = {0};
    const char *enclosed = rl_format(&scratch, "(%s\n)", rl_copy(&scratch, sql));
    bool parses = check_one_statement(db, enclosed, NULL) == RL_OK;
    rl_arena_release(&scratch);
    return parses;
}

/* `sql` is one statement. Comments may follow its semicolon and hold others, and so may strings.
 * Rather than tell them apart with a second lexer, this lets DuckDB's judge each, from the last. */
static const char *as_subquery(rl_arena *arena, rl_db *db, const char *sql) {
    for (const char *end = sql + strlen(sql); end; end = memrchr(sql, ';', (size_t)(end - sql))) {
        rl_slice start = {sql, (size_t)(end - sql)};
        if (is_bare_select(db, start))
            return rl_format(arena, "%s\n", rl_copy(arena, start));
    }
    return NULL;
}

rl_status rl_db_subquery(const char **out, rl_arena *arena, rl_db *db, const char *sql,
                         rl_error *err) {
    *out = NULL;
    sql = rl_sql_without_ending(arena, sql);
    rl_status status = check_one_statement(db, sql, err);
    if (status != RL_OK)
        return status;
    *out = as_subquery(arena, db, sql);
    return *out ? RL_OK : rl_fail(err, RL_ERR_INPUT, NULL, "the SQL is not a SELECT");
}

static void append_rows(rl_strings *cells, rl_arena *arena, duckdb_data_chunk chunk) {
    for (size_t row = 0; row < duckdb_data_chunk_get_size(chunk); row++) {
        for (size_t i = 0; i < duckdb_data_chunk_get_column_count(chunk); i++) {
            rl_argument column = rl_argument_of(duckdb_data_chunk_get_vector(chunk, i));
            bool is_null = rl_argument_is_null(column, row);
            RL_PUSH(arena, cells, is_null ? NULL : rl_copy(arena, rl_argument_text(column, row)));
        }
    }
}

static rl_status read_cells(rl_strings *out, rl_arena *arena, rl_db *db, duckdb_result *result,
                            rl_error *err) {
    for (size_t i = 0; i < duckdb_column_count(result); i++)
        if (duckdb_column_type(result, i) != DUCKDB_TYPE_VARCHAR)
            return rl_fail(err, RL_ERR_INPUT, NULL, "the SQL is not a SELECT and gives no text");

    duckdb_data_chunk chunk;
    rl_status status;
    while ((status = rl_db_fetch(&chunk, db, result, err)) == RL_OK && chunk) {
        append_rows(out, arena, chunk);
        duckdb_destroy_data_chunk(&chunk);
    }
    return status;
}

/* The C API cannot turn every type into text, but SQL can. */
static rl_status run_as_text(duckdb_result *out, rl_arena *arena, rl_db *db, const char *select,
                             rl_error *err) {
    return run(out, db, rl_format(arena, "SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (%s\n)", select),
               err);
}

static rl_status run_for_text(duckdb_result *out, rl_arena *arena, rl_db *db, const char *sql,
                              rl_error *err) {
    if (!may_be_several(sql) && rl_slice_strip_start(&(rl_slice){sql, strlen(sql)}, "SELECT ")) {
        rl_status status = run_as_text(out, arena, db, sql, err);
        /* A fault of syntax is better told of the statement as it was written. */
        if (status == RL_OK || duckdb_result_error_type(out) != DUCKDB_ERROR_PARSER)
            return status;
        duckdb_destroy_result(out);
    }
    rl_status status = check_one_statement(db, sql, err);
    if (status != RL_OK)
        return status;
    /* An EXPLAIN is text already. */
    const char *select = as_subquery(arena, db, sql);
    return select ? run_as_text(out, arena, db, select, err) : run(out, db, sql, err);
}

rl_status rl_db_ask(rl_strings *out, rl_arena *arena, rl_db *db, const char *sql, rl_error *err) {
    *out = (rl_strings){0};
    duckdb_result result = {0};
    rl_status status = run_for_text(&result, arena, db, sql, err);
    if (status == RL_OK)
        status = read_cells(out, arena, db, &result, err);
    duckdb_destroy_result(&result);
    return status;
}
