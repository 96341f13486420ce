#include "base/number.h"
#include "base/time.h"
#include "database/libpq.h"
#include "sql/quote.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 63, COPY_BLOCK_BYTES = 64 << 10 };

/* The settings make the server's spellings, and its reading of ours, the same everywhere. They end
 * with the transaction, in case a pooler lends the connection on. */
static rl_status open_server(rl_database *database, rl_error *err) {
    rl_status status = rl_pq_connect(database, err);
    if (status != RL_OK)
        return status;
    const char *sql = rl_format(&database->arena,
                                "BEGIN%s; SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits "
                                "= 3; SET LOCAL standard_conforming_strings = on",
                                database->options.writes ? "" : " READ ONLY");
    return rl_pq_finish(NULL, database, PQsendQuery(database->handle, sql), err);
}

static const char *table_sql(rl_arena *arena, const char *table) {
    rl_slice rest = rl_slice_of(table);
    const char *first = rl_sql_name(arena, rl_copy(arena, rl_slice_cut(&rest, '.')));
    return rest.data ? rl_format(arena, "%s.%s", first, rl_sql_name(arena, rest.data)) : first;
}

/* Unlike PQsendQuery, this refuses a second statement. */
static int send_one(rl_database *database, const char *sql) {
    return PQsendQueryParams(database->handle, sql, 0, NULL, NULL, NULL, NULL, 0);
}

static void get_cells(rl_slice *out, const PGresult *row) {
    for (int i = 0; i < PQnfields(row); i++)
        out[i] = (rl_slice){PQgetisnull(row, 0, i) ? NULL : PQgetvalue(row, 0, i),
                            (size_t)PQgetlength(row, 0, i)};
}

static rl_status run(rl_database *database, const char *sql, rl_row_taker *take, void *context,
                     rl_error *err) {
    if (!send_one(database, sql) || !PQsetSingleRowMode(database->handle))
        return rl_pq_failure(database, NULL, err);
    rl_slice *cells = NULL;
    PGresult *result = NULL;
    rl_status status = RL_OK;
    while (status == RL_OK && (status = rl_pq_result(&result, database, err)) == RL_OK && result) {
        if (take && PQresultStatus(result) == PGRES_SINGLE_TUPLE) {
            if (!cells)
                cells = RL_NEW_ARRAY(&database->arena, rl_slice, (size_t)PQnfields(result));
            get_cells(cells, result);
            status = take(context, cells, err);
        }
        PQclear(result);
    }
    return status;
}

/* Built-in types have fixed numbers, and a domain is reported as its base type. `real` is left out:
 * as an epoch number, its text and its value can be a minute apart. */
static rl_sql_column column_of(Oid type) {
    static const struct {
        Oid oid;
        rl_sql_type type;
        bool is_range;
    } known[] = {
        {16, RL_COLUMN_FLAG, false},      /* boolean */
        {20, RL_COLUMN_NUMBER, false},    /* bigint */
        {23, RL_COLUMN_NUMBER, false},    /* integer */
        {25, RL_COLUMN_TEXT, false},      /* text */
        {701, RL_COLUMN_NUMBER, false},   /* double precision */
        {1042, RL_COLUMN_TEXT, false},    /* character */
        {1043, RL_COLUMN_TEXT, false},    /* character varying */
        {1082, RL_COLUMN_LOCAL, false},   /* date */
        {1114, RL_COLUMN_LOCAL, false},   /* timestamp */
        {1184, RL_COLUMN_INSTANT, false}, /* timestamptz */
        {1700, RL_COLUMN_NUMBER, false},  /* numeric */
        {3904, RL_COLUMN_NUMBER, true},   /* int4range */
        {3906, RL_COLUMN_NUMBER, true},   /* numrange */
        {3908, RL_COLUMN_LOCAL, true},    /* tsrange */
        {3910, RL_COLUMN_INSTANT, true},  /* tstzrange */
        {3912, RL_COLUMN_LOCAL, true},    /* daterange */
        {3926, RL_COLUMN_NUMBER, true},   /* int8range */
    };
    for (size_t i = 0; i < RL_COUNT_OF(known); i++)
        if (known[i].oid == type)
            return (rl_sql_column){.type = known[i].type, .is_range = known[i].is_range};
    return (rl_sql_column){.type = RL_COLUMN_OTHER};
}

static rl_status read_description(rl_sql_columns *out, rl_database *database,
                                  const PGresult *description, rl_error *err) {
    rl_arena *arena = &database->arena;
    rl_text sql = {.arena = arena};
    rl_text_add(&sql, "SELECT oid FROM pg_catalog.pg_type WHERE typcategory = 'A' AND oid IN (0");
    for (int i = 0; i < PQnfields(description); i++)
        rl_text_add(&sql, ", %u", PQftype(description, i));
    rl_text_add(&sql, ")");
    rl_strings arrays;
    rl_status status = rl_database_ask(&arrays, database, 1, rl_text_get(&sql), err);
    for (int i = 0; status == RL_OK && i < PQnfields(description); i++) {
        rl_sql_column column = column_of(PQftype(description, i));
        column.name = rl_format(arena, "%s", PQfname(description, i));
        if (rl_strings_has(arrays, rl_format(arena, "%u", PQftype(description, i))))
            column.type = RL_COLUMN_ARRAY;
        RL_PUSH(arena, out, column);
    }
    return status;
}

/* Only preparing it needs no right to the columns that are not wanted. */
static rl_status describe(rl_sql_columns *out, rl_database *database, const char *sql,
                          const char *table, rl_error *err) {
    (void)table;
    PGconn *connection = database->handle;
    PGresult *description = NULL;
    rl_status status =
        rl_pq_finish(NULL, database, PQsendPrepare(connection, "", sql, 0, NULL), err);
    if (status == RL_OK)
        status = rl_pq_finish(&description, database, PQsendDescribePrepared(connection, ""), err);
    if (status == RL_OK)
        status = read_description(out, database, description, err);
    PQclear(description);
    return status;
}

/* The server would cut a long name short, and so perhaps mean another table. */
static rl_status check_name(rl_slice name, rl_error *err) {
    if (name.length <= LONGEST_NAME)
        return RL_OK;
    return rl_fail(err, RL_ERR_INPUT, NULL,
                   "a name in PostgreSQL has at most %d bytes, unlike '%.*s'", LONGEST_NAME,
                   (int)name.length, name.data);
}

/* A new table goes into the first schema of the search path, so one of that name further along must
 * be neither found nor replaced. Once this one exists, its bare name means it. */
static rl_status has_table(bool *out, rl_database *database, const char *table, rl_error *err) {
    rl_arena *arena = &database->arena;
    rl_slice rest = rl_slice_of(table);
    if (check_name(rl_slice_cut(&rest, '.'), err) != RL_OK || check_name(rest, err) != RL_OK)
        return RL_ERR_INPUT;
    const char *sql = rl_format(arena, "SELECT to_regclass(%s%s)",
                                rest.data ? "" : "quote_ident(current_schema()) || '.' || ",
                                rl_sql_string(arena, table_sql(arena, table)));
    rl_strings found;
    rl_status status = rl_database_ask(&found, database, 1, sql, err);
    *out = found.count && found.items[0];
    return status;
}

static rl_status create(rl_database *database, const char *table, rl_headings fields,
                        rl_error *err) {
    rl_arena *arena = &database->arena;
    const char *name = table_sql(arena, table);
    rl_strings columns = {0};
    rl_text remarks = {.arena = arena};
    RL_EACH (field, fields) {
        const char *column = rl_sql_name(arena, field->name);
        if (check_name(rl_slice_of(field->name), err) != RL_OK)
            return RL_ERR_INPUT;
        RL_PUSH(arena, &columns,
                rl_format(arena, "%s %s", column, database->driver->types[field->type]));
        if (field->units)
            rl_text_add(&remarks, "; COMMENT ON COLUMN %s.%s IS %s", name, column,
                        rl_sql_string(arena, rl_format(arena, RL_UNITS_REMARK "%s", field->units)));
    }
    const char *sql = rl_format(arena, "CREATE TABLE %s (%s)%s", name,
                                rl_join(arena, columns, ", "), rl_text_get(&remarks));
    return rl_pq_finish(NULL, database, PQsendQuery(database->handle, sql), err);
}

static rl_status units(const char **out, rl_database *database, const char *table,
                       const char *column, rl_error *err) {
    rl_arena *arena = &database->arena;
    rl_strings found;
    rl_status status = rl_database_ask(
        &found, database, 1,
        rl_format(arena,
                  "SELECT col_description(attrelid, attnum) FROM pg_catalog.pg_attribute WHERE "
                  "attrelid = to_regclass(%s) AND attname = %s",
                  rl_sql_string(arena, table_sql(arena, table)), rl_sql_string(arena, column)),
        err);
    rl_slice remark = rl_slice_of(found.count && found.items[0] ? found.items[0] : "");
    *out = rl_slice_strip_start(&remark, RL_UNITS_REMARK) ? remark.data : NULL;
    return status;
}

/* Rows on their way to COPY, in its text form. */
typedef struct copier {
    rl_database *database;
    rl_status status;
    rl_error *err;
    char *block;
    int length;
} copier;

static void send_block(copier *c) {
    if (c->status == RL_OK)
        c->status = PQputCopyData(c->database->handle, c->block, c->length) > 0
                        ? rl_pq_flush(c->database, c->err)
                        : rl_pq_failure(c->database, NULL, c->err);
    c->length = 0;
}

static void put(copier *c, char byte) {
    if (c->length == COPY_BLOCK_BYTES)
        send_block(c);
    c->block[c->length++] = byte;
}

static rl_slice text_of(char room[RL_TIME_TEXT_SIZE], rl_type type, rl_cell cell) {
    if (type == RL_TYPE_TEXT)
        return cell.text;
    if (type == RL_TYPE_NUMBER)
        rl_number_format(room, cell.number);
    else if (type == RL_TYPE_TIME)
        rl_time_format(room, cell.integer, NULL);
    else
        snprintf(room, RL_TIME_TEXT_SIZE, "%" PRId64, cell.integer);
    return rl_slice_of(room);
}

static void put_cell(copier *c, rl_type type, rl_cell cell) {
    static const char special[] = {'\\', '\t', '\n', '\r'};
    char room[RL_TIME_TEXT_SIZE];
    rl_slice text = cell.missing ? rl_slice_of("\\N") : text_of(room, type, cell);
    for (size_t i = 0; i < text.length; i++) {
        const char *found = cell.missing ? NULL : memchr(special, text.data[i], sizeof special);
        if (found)
            put(c, '\\');
        put(c, (char)(found ? "\\tnr"[found - special] : text.data[i]));
    }
}

static rl_status insert(rl_database *database, const char *table, rl_cursor *rows, rl_error *err) {
    rl_arena *arena = &database->arena;
    const char *sql = rl_format(arena, "COPY %s (%s) FROM STDIN", table_sql(arena, table),
                                rl_database_names(database, rows->fields));
    copier c = {database, rl_pq_finish(NULL, database, send_one(database, sql), err), err,
                RL_NEW_ARRAY(arena, char, COPY_BLOCK_BYTES), 0};
    const rl_cell *row = NULL;
    while (c.status == RL_OK && (c.status = rows->next(&row, rows, err)) == RL_OK && row)
        for (size_t i = 0; i < rows->fields.count; i++) {
            put_cell(&c, rows->fields.items[i].type, row[i]);
            put(&c, i + 1 < rows->fields.count ? '\t' : '\n');
        }
    send_block(&c);
    return c.status == RL_OK
               ? rl_pq_finish(NULL, database, PQputCopyEnd(database->handle, NULL), err)
               : c.status;
}

const rl_driver rl_postgres_driver = {
    .types = {[RL_TYPE_TEXT] = "text",
              [RL_TYPE_NUMBER] = "double precision",
              [RL_TYPE_INTEGER] = "bigint",
              [RL_TYPE_TIME] = "timestamptz"},
    .open = open_server,
    .close = rl_pq_disconnect,
    .table_sql = table_sql,
    .run = run,
    .describe = describe,
    .has_table = has_table,
    .create = create,
    .units = units,
    .insert = insert,
};
