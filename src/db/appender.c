#include "db/appender.h"

#include "db/internal.h"

typedef struct column {
    rl_type type;
    duckdb_vector vector;
    void *data;
} column;

struct rl_appender {
    rl_arena *arena;
    rl_db *db;
    const char *table;
    duckdb_appender appender;
    duckdb_data_chunk chunk;
    RL_ARRAY(column) columns;
    size_t rows, capacity; /* of the chunk */
};

static void begin_chunk(rl_appender *a) {
    duckdb_data_chunk_reset(a->chunk);
    a->rows = 0;
    RL_EACH (each, a->columns) {
        each->vector = duckdb_data_chunk_get_vector(a->chunk, (idx_t)(each - a->columns.items));
        each->data = duckdb_vector_get_data(each->vector);
    }
}

static rl_status failure(const rl_appender *a, rl_error *err) {
    if (a->db->cancelled)
        return rl_db_fail_cancelled(err);
    return rl_db_fail(err, DUCKDB_ERROR_FATAL,
                      a->appender ? duckdb_appender_error(a->appender) : NULL);
}

static bool create_chunk(rl_appender *a) {
    duckdb_logical_type *types = RL_NEW_ARRAY(a->arena, duckdb_logical_type, a->columns.count);
    for (size_t i = 0; i < a->columns.count; i++)
        types[i] = duckdb_appender_column_type(a->appender, i);
    a->chunk = duckdb_create_data_chunk(types, a->columns.count);
    for (size_t i = 0; i < a->columns.count; i++)
        duckdb_destroy_logical_type(&types[i]);
    return a->chunk != NULL;
}

rl_status rl_appender_create(rl_appender **out, rl_arena *arena, rl_db *db, const rl_type *types,
                             size_t count, rl_error *err) {
    rl_appender *a = *out = RL_NEW(arena, rl_appender);
    *a = (rl_appender){arena, db, rl_format(arena, "rows%zu", ++db->appended_tables),
                       .capacity = duckdb_vector_size()};
    rl_strings definitions = {0};
    for (size_t i = 0; i < count; i++) {
        RL_PUSH(arena, &a->columns, {.type = types[i]});
        RL_PUSH(arena, &definitions,
                rl_format(arena, "c%zu %s", i,
                          types[i] == RL_TYPE_TEXT     ? "VARCHAR"
                          : types[i] == RL_TYPE_NUMBER ? "DOUBLE"
                                                       : "BIGINT"));
    }
    rl_status status = rl_db_execute(
        db, rl_format(arena, "CREATE TABLE %s (%s)", a->table, rl_join(arena, definitions, ", ")),
        err);
    if (status != RL_OK)
        return status;
    if (duckdb_appender_create(db->connection, NULL, a->table, &a->appender) != DuckDBSuccess ||
        !create_chunk(a))
        return rl_appender_finish(a, failure(a, err), err);
    begin_chunk(a);
    return RL_OK;
}

const char *rl_appender_table(const rl_appender *appender) {
    return appender->table;
}

static rl_status send_chunk(rl_appender *a, rl_error *err) {
    duckdb_data_chunk_set_size(a->chunk, a->rows);
    if (a->db->cancelled || duckdb_append_data_chunk(a->appender, a->chunk) != DuckDBSuccess)
        return failure(a, err);
    begin_chunk(a);
    return RL_OK;
}

rl_status rl_appender_add(rl_appender *appender, const rl_cell *row, rl_error *err) {
    size_t at = appender->rows++;
    RL_EACH (each, appender->columns)
        rl_vector_set_cell(each->vector, each->data, at, each->type, row++);
    return appender->rows == appender->capacity ? send_chunk(appender, err) : RL_OK;
}

rl_status rl_appender_finish(rl_appender *appender, rl_status status, rl_error *err) {
    if (status == RL_OK && appender->rows)
        status = send_chunk(appender, err);
    if (status == RL_OK && duckdb_appender_close(appender->appender) != DuckDBSuccess)
        status = failure(appender, err);
    duckdb_appender_destroy(&appender->appender);
    duckdb_destroy_data_chunk(&appender->chunk);
    if (status != RL_OK)
        duckdb_query(appender->db->connection,
                     rl_format(appender->arena, "DROP TABLE %s", appender->table), NULL);
    return status;
}
