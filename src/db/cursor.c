/* A table as an rl_cursor. SQL brings each column to one of the cursor's four types. */
#include "db/internal.h"

typedef struct rl_table_cursor {
    rl_cursor base; /* first, so that one pointer is the other */
    struct rl_table_cursor *next_cursor;
    rl_db *db;
    const char *sql;
    enum { UNSTARTED, READING, FINISHED } state;
    duckdb_result result; /* while READING */
    duckdb_data_chunk chunk;
    size_t row, rows; /* of the chunk */
    rl_type *types;   /* apart from the fields, which the caller may edit */
    rl_argument *columns;
    rl_cell *cells;
} table_cursor;

static void stop_reading(table_cursor *cursor) {
    duckdb_destroy_data_chunk(&cursor->chunk);
    if (cursor->state == READING)
        duckdb_destroy_result(&cursor->result);
    cursor->state = FINISHED;
    cursor->row = cursor->rows = 0;
}

static rl_status next_chunk(table_cursor *cursor, rl_error *err) {
    if (cursor->state == UNSTARTED) {
        rl_status status = rl_db_query(&cursor->result, cursor->db, cursor->sql, err);
        if (status != RL_OK)
            return status;
        cursor->state = READING;
    }
    duckdb_destroy_data_chunk(&cursor->chunk);
    rl_status status = rl_db_fetch(&cursor->chunk, cursor->db, &cursor->result, err);
    if (status != RL_OK)
        return status;
    if (!cursor->chunk) {
        stop_reading(cursor);
        return RL_OK;
    }
    cursor->row = 0;
    cursor->rows = duckdb_data_chunk_get_size(cursor->chunk);
    for (size_t i = 0; i < cursor->base.fields.count; i++)
        cursor->columns[i] = rl_argument_of(duckdb_data_chunk_get_vector(cursor->chunk, i));
    return RL_OK;
}

static rl_cell read_cell(rl_argument column, size_t row, rl_type type) {
    if (rl_argument_is_null(column, row))
        return (rl_cell){.missing = true};
    if (type == RL_TYPE_TEXT)
        return (rl_cell){.text = rl_argument_text(column, row)};
    if (type == RL_TYPE_NUMBER)
        return (rl_cell){.number = rl_argument_double(column, row)};
    return (rl_cell){.integer = rl_argument_bigint(column, row)};
}

static rl_status next_row(const rl_cell **row, rl_cursor *base, rl_error *err) {
    table_cursor *cursor = (table_cursor *)base;
    *row = NULL;
    while (cursor->row == cursor->rows) {
        if (cursor->state == FINISHED)
            return RL_OK;
        rl_status status = next_chunk(cursor, err);
        if (status != RL_OK)
            return status;
    }
    for (size_t i = 0; i < base->fields.count; i++)
        cursor->cells[i] = read_cell(cursor->columns[i], cursor->row, cursor->types[i]);
    cursor->row++;
    *row = cursor->cells;
    return RL_OK;
}

static rl_status rewind_rows(rl_cursor *base, rl_error *err) {
    (void)err;
    table_cursor *cursor = (table_cursor *)base;
    stop_reading(cursor);
    cursor->state = UNSTARTED;
    return RL_OK;
}

static rl_type type_of(duckdb_type type) {
    switch (type) {
    case DUCKDB_TYPE_TINYINT:
    case DUCKDB_TYPE_SMALLINT:
    case DUCKDB_TYPE_INTEGER:
    case DUCKDB_TYPE_BIGINT:
    case DUCKDB_TYPE_UTINYINT:
    case DUCKDB_TYPE_USMALLINT:
    case DUCKDB_TYPE_UINTEGER:
        return RL_TYPE_INTEGER;
    case DUCKDB_TYPE_UBIGINT:
    case DUCKDB_TYPE_HUGEINT:
    case DUCKDB_TYPE_UHUGEINT:
    case DUCKDB_TYPE_BIGNUM:
    case DUCKDB_TYPE_DECIMAL:
    case DUCKDB_TYPE_FLOAT:
    case DUCKDB_TYPE_DOUBLE:
        return RL_TYPE_NUMBER;
    case DUCKDB_TYPE_DATE:
    case DUCKDB_TYPE_TIMESTAMP:
    case DUCKDB_TYPE_TIMESTAMP_S:
    case DUCKDB_TYPE_TIMESTAMP_MS:
    case DUCKDB_TYPE_TIMESTAMP_NS:
    case DUCKDB_TYPE_TIMESTAMP_TZ:
        return RL_TYPE_TIME;
    default:
        return RL_TYPE_TEXT;
    }
}

/* Any sum of integers is a HUGEINT, so for the wide types the values decide. */
static rl_status choose_type(rl_type *out, rl_db *db, const char *table, size_t column,
                             duckdb_type stored, rl_error *err) {
    *out = type_of(stored);
    if (stored != DUCKDB_TYPE_UBIGINT && stored != DUCKDB_TYPE_HUGEINT &&
        stored != DUCKDB_TYPE_UHUGEINT)
        return RL_OK;
    const char *sql =
        rl_format(&db->arena, "SELECT count(#%zu) = count(TRY_CAST(#%zu AS BIGINT)) FROM %s",
                  column + 1, column + 1, table);
    rl_strings fits;
    rl_status status = rl_db_ask(&fits, &db->arena, db, sql, err);
    if (status == RL_OK && rl_equal(fits.items[0], "true"))
        *out = RL_TYPE_INTEGER;
    return status;
}

static const char *conversion(rl_arena *arena, size_t column, duckdb_type stored, rl_type type) {
    static const char *const names[] = {
        [RL_TYPE_TEXT] = "VARCHAR",
        [RL_TYPE_NUMBER] = "DOUBLE",
        [RL_TYPE_INTEGER] = "BIGINT",
        [RL_TYPE_TIME] = "TIMESTAMP",
    };
    /* Both kinds of timestamp are held as microseconds, and the cast between them is slow. */
    if (stored == DUCKDB_TYPE_TIMESTAMP_TZ)
        return rl_format(arena, "CASE WHEN isfinite(#%zu) THEN #%zu END", column + 1, column + 1);
    const char *cast = rl_format(arena, "CAST(#%zu AS %s)", column + 1, names[type]);
    if (type == RL_TYPE_TIME)
        return rl_format(arena, "CASE WHEN isfinite(%s) THEN %s END", cast, cast);
    return cast;
}

/* Sets the fields and the SQL from `header`, a result with the table's columns. */
static rl_status describe(table_cursor *cursor, const char *table, duckdb_result *header,
                          rl_error *err) {
    rl_arena *arena = &cursor->db->arena;
    size_t count = duckdb_column_count(header);
    cursor->types = RL_NEW_ARRAY(arena, rl_type, count);
    cursor->columns = RL_NEW_ARRAY(arena, rl_argument, count);
    cursor->cells = RL_NEW_ARRAY(arena, rl_cell, count);

    rl_strings conversions = {0};
    for (size_t i = 0; i < count; i++) {
        duckdb_type stored = duckdb_column_type(header, i);
        rl_status status = choose_type(&cursor->types[i], cursor->db, table, i, stored, err);
        if (status != RL_OK)
            return status;
        const char *name = rl_copy(arena, rl_slice_of(duckdb_column_name(header, i)));
        RL_PUSH(arena, &cursor->base.fields, {.name = name, .type = cursor->types[i]});
        RL_PUSH(arena, &conversions, conversion(arena, i, stored, cursor->types[i]));
    }
    cursor->sql = rl_format(arena, "SELECT %s FROM %s", rl_join(arena, conversions, ", "), table);
    return RL_OK;
}

rl_status rl_db_cursor(rl_cursor **out, rl_db *db, const char *table, rl_error *err) {
    *out = NULL;
    duckdb_result header;
    rl_status status =
        rl_db_query(&header, db, rl_format(&db->arena, "SELECT * FROM %s LIMIT 0", table), err);
    if (status != RL_OK)
        return status;

    table_cursor *cursor = RL_NEW(&db->arena, table_cursor);
    *cursor = (table_cursor){.base = {.next = next_row, .rewind = rewind_rows}, .db = db};
    status = describe(cursor, table, &header, err);
    duckdb_destroy_result(&header);
    if (status != RL_OK)
        return status;
    cursor->next_cursor = db->cursors;
    db->cursors = cursor;
    *out = &cursor->base;
    return RL_OK;
}

void rl_db_close_cursors(rl_db *db) {
    for (table_cursor *cursor = db->cursors; cursor; cursor = cursor->next_cursor)
        stop_reading(cursor);
}
