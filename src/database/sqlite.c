#include "base/number.h"
#include "base/time.h"
#include "database/driver.h"
#include "sql/quote.h"

#include <errno.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STEPS_BETWEEN_POLLS = 1000, NAP_MS = 50, LONGEST_LOCK_S = 10 };

typedef struct connection {
    sqlite3 *db;
    const char *path;
    bool is_new; /* opening it made the file */
} connection;

static sqlite3 *db_of(const rl_database *database) {
    return ((connection *)database->handle)->db;
}

bool rl_sqlite_recognises(rl_slice head) {
    static const char magic[] = "SQLite format 3";
    return head.length >= sizeof magic && memcmp(head.data, magic, sizeof magic) == 0;
}

static rl_status failure(const rl_database *database, rl_error *err) {
    if (rl_database_poll(database, err) != RL_OK)
        return RL_ERR_CANCELLED;
    int code = sqlite3_errcode(db_of(database));
    bool is_system =
        code == SQLITE_NOMEM || code == SQLITE_IOERR || code == SQLITE_FULL || code == SQLITE_BUSY;
    rl_error_set(err, is_system ? RL_ERR_SYSTEM : RL_ERR_INPUT,
                 &(rl_location){.file = database->options.address}, "SQLite: %s",
                 sqlite3_errmsg(db_of(database)));
    if (code == SQLITE_BUSY)
        rl_error_hint(err, "another program has held it for over %d s", LONGEST_LOCK_S);
    return err->status;
}

static int should_stop(void *database) {
    return rl_database_poll(database, NULL) != RL_OK;
}

static int wait_for_lock(void *database, int naps) {
    if (should_stop(database) || naps * NAP_MS >= LONGEST_LOCK_S * 1000)
        return 0;
    sqlite3_sleep(NAP_MS);
    return 1;
}

static rl_status open_file(rl_database *database, rl_error *err) {
    const char *address = database->options.address;
    bool writes = database->options.writes;
    connection *c = database->handle = RL_NEW(&database->arena, connection);
    /* Else SQLite would take ":memory:" or "file:..." for something other than a file. */
    c->path = rl_format(&database->arena, "%s%s", address[0] == '/' ? "" : "./", address);

    struct stat info;
    bool exists = stat(c->path, &info) == 0;
    if (exists ? !S_ISREG(info.st_mode) : !writes || errno != ENOENT)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot open '%s': %s", address,
                       exists ? "a SQLite database must be a regular file" : strerror(errno));
    c->is_new = !exists && lstat(c->path, &info) != 0;
    int flags = writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    if (sqlite3_open_v2(c->path, &c->db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot open '%s': %s", address,
                       strerror(sqlite3_system_errno(c->db)));
    sqlite3_db_config(c->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_progress_handler(c->db, STEPS_BETWEEN_POLLS, should_stop, database);
    sqlite3_busy_handler(c->db, wait_for_lock, database);
    return rl_database_execute(database, writes ? "BEGIN IMMEDIATE" : "BEGIN", err);
}

static void close_file(rl_database *database) {
    connection *c = database->handle;
    sqlite3_close_v2(c->db);
    struct stat info;
    if (c->is_new && stat(c->path, &info) == 0 && info.st_size == 0)
        unlink(c->path);
}

static rl_status prepare(sqlite3_stmt **out, rl_database *database, const char *sql,
                         rl_error *err) {
    const char *rest = NULL;
    if (sqlite3_prepare_v2(db_of(database), sql, -1, out, &rest) != SQLITE_OK)
        return failure(database, err);
    return *rest ? rl_fail(err, RL_ERR_INPUT, NULL, "a query is one SELECT") : RL_OK;
}

/* SQLite's own text for a real number has only 15 digits. */
static rl_slice cell_at(char text[RL_NUMBER_TEXT_SIZE], sqlite3_stmt *statement, int column) {
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_NULL)
        return (rl_slice){0};
    if (type == SQLITE_FLOAT)
        return rl_slice_of(rl_number_format(text, sqlite3_column_double(statement, column)));
    const char *data = (const char *)sqlite3_column_text(statement, column);
    return (rl_slice){data, (size_t)sqlite3_column_bytes(statement, column)};
}

static rl_status run(rl_database *database, const char *sql, rl_row_taker *take, void *context,
                     rl_error *err) {
    sqlite3_stmt *statement = NULL;
    rl_status status = prepare(&statement, database, sql, err);
    int width = sqlite3_column_count(statement);
    rl_slice *cells = RL_NEW_ARRAY(&database->arena, rl_slice, (size_t)width);
    char(*texts)[RL_NUMBER_TEXT_SIZE] =
        rl_arena_alloc(&database->arena, (size_t)width, sizeof *texts);
    int code = SQLITE_ROW;
    while (status == RL_OK && (code = sqlite3_step(statement)) == SQLITE_ROW && take) {
        for (int i = 0; i < width; i++)
            cells[i] = cell_at(texts[i], statement, i);
        bool is_starved = sqlite3_errcode(db_of(database)) == SQLITE_NOMEM;
        status = is_starved ? failure(database, err) : take(context, cells, err);
    }
    if (status == RL_OK && code != SQLITE_ROW && code != SQLITE_DONE)
        status = failure(database, err);
    sqlite3_finalize(statement);
    return status;
}

/* The declared type settles a column's affinity only in a table proper, which is the only kind that
 * has metadata. */
static rl_sql_type type_of(sqlite3 *db, const char *table, const char *column) {
    const char *declared = NULL;
    if (!table || sqlite3_table_column_metadata(db, NULL, table, column, &declared, NULL, NULL,
                                                NULL, NULL) != SQLITE_OK)
        return RL_COLUMN_ANY;
    bool is_text = declared && (strcasestr(declared, "char") || strcasestr(declared, "clob") ||
                                strcasestr(declared, "text"));
    return is_text ? RL_COLUMN_ANY : RL_COLUMN_INDEXABLE;
}

static rl_status describe(rl_sql_columns *out, rl_database *database, const char *sql,
                          const char *table, rl_error *err) {
    rl_arena *arena = &database->arena;
    sqlite3_stmt *statement = NULL;
    rl_status status = prepare(&statement, database, sql, err);
    for (int i = 0; status == RL_OK && i < sqlite3_column_count(statement); i++) {
        const char *name = rl_format(arena, "%s", sqlite3_column_name(statement, i));
        RL_PUSH(arena, out, {.name = name, .type = type_of(db_of(database), table, name)});
    }
    sqlite3_finalize(statement);
    return status;
}

/* The statement that made a table or view, or NULL. */
static rl_status definition(const char **out, rl_database *database, const char *table,
                            rl_error *err) {
    rl_strings found;
    rl_status status = rl_database_ask(
        &found, database, 1,
        rl_format(&database->arena,
                  "SELECT sql FROM sqlite_master WHERE type IN ('table', 'view') AND name = %s "
                  "COLLATE NOCASE",
                  rl_sql_string(&database->arena, table)),
        err);
    *out = found.count ? found.items[0] : NULL;
    return status;
}

static rl_status has_table(bool *out, rl_database *database, const char *table, rl_error *err) {
    const char *sql = NULL;
    rl_status status = definition(&sql, database, table, err);
    *out = sql != NULL;
    return status;
}

/* SQLite keeps a definition as it was written, so a comment before a column is a lasting remark. */
static rl_status create(rl_database *database, const char *table, rl_headings fields,
                        rl_error *err) {
    rl_arena *arena = &database->arena;
    rl_text sql = {.arena = arena};
    rl_text_add(&sql, "CREATE TABLE %s (\n", rl_sql_name(arena, table));
    RL_EACH (field, fields) {
        if (field->units)
            rl_text_add(&sql, "  -- " RL_UNITS_REMARK "%.*s\n", (int)strcspn(field->units, "\n"),
                        field->units);
        rl_text_add(&sql, "  %s %s%s", rl_sql_name(arena, field->name),
                    database->driver->types[field->type],
                    field == &fields.items[fields.count - 1] ? ")" : ",\n");
    }
    return rl_database_execute(database, rl_text_get(&sql), err);
}

static rl_status units(const char **out, rl_database *database, const char *table,
                       const char *column, rl_error *err) {
    const char *sql = NULL;
    rl_status status = definition(&sql, database, table, err);
    const char *start = rl_format(&database->arena, "  %s ", rl_sql_name(&database->arena, column));
    *out = NULL;
    for (rl_slice rest = rl_slice_of(sql ? sql : ""); rest.data;) {
        rl_slice line = rl_slice_cut(&rest, '\n');
        if (rest.data && rl_slice_strip_start(&line, "  -- " RL_UNITS_REMARK) &&
            strncasecmp(rest.data, start, strlen(start)) == 0)
            *out = rl_copy(&database->arena, line);
    }
    return status;
}

static int bind(sqlite3_stmt *statement, int place, rl_type type, rl_cell cell) {
    char time[RL_TIME_TEXT_SIZE];
    if (cell.missing)
        return sqlite3_bind_null(statement, place);
    if (type == RL_TYPE_NUMBER)
        return sqlite3_bind_double(statement, place, cell.number);
    if (type == RL_TYPE_INTEGER)
        return sqlite3_bind_int64(statement, place, cell.integer);
    rl_slice text =
        type == RL_TYPE_TIME ? rl_slice_of(rl_time_format(time, cell.integer, NULL)) : cell.text;
    return sqlite3_bind_text64(statement, place, text.length ? text.data : "", text.length,
                               SQLITE_TRANSIENT, SQLITE_UTF8); /* NOLINT(*-no-int-to-ptr) */
}

static bool insert_row(sqlite3_stmt *statement, rl_headings fields, const rl_cell *row) {
    for (size_t i = 0; i < fields.count; i++)
        if (bind(statement, (int)i + 1, fields.items[i].type, row[i]) != SQLITE_OK)
            return false;
    return sqlite3_step(statement) == SQLITE_DONE && sqlite3_reset(statement) == SQLITE_OK;
}

static rl_status insert(rl_database *database, const char *table, rl_cursor *rows, rl_error *err) {
    rl_text sql = {.arena = &database->arena};
    rl_text_add(&sql, "INSERT INTO %s (%s) VALUES (", rl_sql_name(sql.arena, table),
                rl_database_names(database, rows->fields));
    for (size_t i = 1; i <= rows->fields.count; i++)
        rl_text_add(&sql, i < rows->fields.count ? "?, " : "?)");

    sqlite3_stmt *statement = NULL;
    const rl_cell *row = NULL;
    rl_status status = prepare(&statement, database, rl_text_get(&sql), err);
    while (status == RL_OK && (status = rows->next(&row, rows, err)) == RL_OK && row)
        if (!insert_row(statement, rows->fields, row))
            status = failure(database, err);
    sqlite3_finalize(statement);
    return status;
}

const rl_driver rl_sqlite_driver = {
    .types = {[RL_TYPE_TEXT] = "TEXT",
              [RL_TYPE_NUMBER] = "REAL",
              [RL_TYPE_INTEGER] = "INTEGER",
              [RL_TYPE_TIME] = "TEXT"},
    .open = open_file,
    .close = close_file,
    .table_sql = rl_sql_name,
    .run = run,
    .describe = describe,
    .has_table = has_table,
    .create = create,
    .units = units,
    .insert = insert,
};
