#include "store/manifest.h"

#include "store/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

enum { APPLICATION_ID = 0x726C7374, LONGEST_WAIT_MS = 60000 };

/* docs/store.md explains each table. */
static const char schema[] =
    "CREATE TABLE store (salt INTEGER, generation INTEGER, first_log INTEGER,"
    " schema_version INTEGER, keep_us INTEGER);"
    "INSERT INTO store VALUES (random(), 0, 1, 0, 0);"
    "CREATE TABLE tables (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, options "
    "TEXT,"
    " lead INTEGER DEFAULT 0, interval_us INTEGER DEFAULT 0, keep_us INTEGER DEFAULT 0);"
    "CREATE TABLE fields (table_id INTEGER, id INTEGER, name TEXT NOT NULL, role INTEGER,"
    " column_name TEXT NOT NULL, meaning TEXT, is_stand_in INTEGER, types INTEGER,"
    " PRIMARY KEY (table_id, id)) WITHOUT ROWID;"
    "CREATE TABLE definitions (section TEXT, name TEXT, yaml TEXT, UNIQUE (section, name));"
    "CREATE TABLE segments (id INTEGER PRIMARY KEY AUTOINCREMENT, table_id INTEGER, day INTEGER,"
    " sequence INTEGER, level INTEGER, rows INTEGER, value_count INTEGER, from_us INTEGER,"
    " to_us INTEGER, steps INTEGER, interval_us INTEGER, written_us INTEGER, bytes INTEGER,"
    " checksum INTEGER, path TEXT NOT NULL, row_groups BLOB);"
    "CREATE INDEX segments_by_day ON segments (table_id, day);"
    "CREATE TABLE chunks (segment_id INTEGER, field_id INTEGER, type INTEGER, start INTEGER,"
    " extents BLOB, members BLOB, PRIMARY KEY (segment_id, field_id, type)) WITHOUT ROWID;"
    "CREATE TABLE garbage (path TEXT PRIMARY KEY, generation INTEGER) WITHOUT ROWID;"
    "CREATE TABLE marks (dataset TEXT, source TEXT, mark TEXT, PRIMARY KEY (dataset, source)) "
    "WITHOUT ROWID;";

struct rl_row {
    rl_manifest *manifest;
    const char *sql;
    sqlite3_stmt *statement;
};

struct rl_manifest {
    rl_arena arena;
    const char *path;
    sqlite3 *db;
    RL_ARRAY(rl_row *) prepared;
    rl_error failure;
    bool is_full;
};

/* SQLite reports neither a quota that stops a commit nor the errno, but its journal has that. */
static bool lacked_room(sqlite3 *db) {
    int causes[2] = {sqlite3_system_errno(db)};
    sqlite3_file *journal = NULL;
    if (sqlite3_file_control(db, "main", SQLITE_FCNTL_JOURNAL_POINTER, &journal) == SQLITE_OK &&
        journal && journal->pMethods)
        journal->pMethods->xFileControl(journal, SQLITE_FCNTL_LAST_ERRNO, &causes[1]);
    return rl_means_no_room(causes[0]) || rl_means_no_room(causes[1]);
}

static bool goes_on(rl_manifest *m, int result) {
    bool is_fine = result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE;
    if (!is_fine && m->failure.status == RL_OK) {
        m->is_full = result == SQLITE_FULL || (result == SQLITE_IOERR && lacked_room(m->db));
        rl_error_set(&m->failure, RL_ERR_SYSTEM, NULL, "cannot use %s: %s", m->path,
                     m->is_full ? "the disk is full" : sqlite3_errmsg(m->db));
        if (result == SQLITE_CORRUPT || result == SQLITE_NOTADB)
            rl_error_hint(&m->failure, "the store's manifest is damaged: restore a backup");
    }
    return m->failure.status == RL_OK;
}

static bool execute(rl_manifest *m, const char *sql) {
    return m->failure.status == RL_OK && goes_on(m, sqlite3_exec(m->db, sql, NULL, NULL, NULL));
}

rl_status rl_manifest_check(rl_manifest *manifest, rl_error *err) {
    rl_status status = manifest->failure.status;
    if (status != RL_OK && err)
        *err = manifest->failure;
    if (status != RL_OK)
        errno = manifest->is_full ? ENOSPC : EIO;
    manifest->failure.status = RL_OK;
    return status;
}

static rl_row *prepared(rl_manifest *m, const char *sql) {
    RL_EACH (row, m->prepared)
        if ((*row)->sql == sql)
            return *row;
    rl_row *row = RL_NEW(&m->arena, rl_row);
    *row = (rl_row){.manifest = m, .sql = sql};
    RL_PUSH(&m->arena, &m->prepared, row);
    return row;
}

static int bind(sqlite3_stmt *statement, int position, rl_parameter_value value) {
    const char *data = value.bytes.data;
    return value.kind == RL_IS_WHOLE ? sqlite3_bind_int64(statement, position, value.whole)
           : value.kind == RL_IS_BYTES
               ? sqlite3_bind_blob64(statement, position, data, value.bytes.length, SQLITE_STATIC)
               : sqlite3_bind_text64(statement, position, data, value.bytes.length, SQLITE_STATIC,
                                     SQLITE_UTF8);
}

rl_row *rl_manifest_select(rl_manifest *manifest, const char *sql,
                           const rl_parameter_value *values) {
    rl_row *row = prepared(manifest, sql);
    if (!row->statement && manifest->failure.status == RL_OK)
        goes_on(manifest, sqlite3_prepare_v2(manifest->db, sql, -1, &row->statement, NULL));
    for (int i = 0; values && i < sqlite3_bind_parameter_count(row->statement); i++)
        goes_on(manifest, bind(row->statement, i + 1, values[i]));
    return row;
}

bool rl_row_next(rl_row *row) {
    int result =
        row->manifest->failure.status == RL_OK ? sqlite3_step(row->statement) : SQLITE_DONE;
    goes_on(row->manifest, result);
    if (result != SQLITE_ROW)
        sqlite3_reset(row->statement);
    return result == SQLITE_ROW;
}

int64_t rl_manifest_run(rl_manifest *manifest, const char *sql, const rl_parameter_value *values) {
    int64_t first = 0;
    size_t count = 0;
    for (rl_row *row = rl_manifest_select(manifest, sql, values); rl_row_next(row);)
        first = count++ ? first : rl_row_whole(row, 0);
    return first;
}

int64_t rl_row_whole(const rl_row *row, int column) {
    return sqlite3_column_int64(row->statement, column);
}

rl_slice rl_row_bytes(rl_arena *arena, const rl_row *row, int column) {
    rl_slice bytes = {.data = sqlite3_column_blob(row->statement, column)};
    bytes.length = (size_t)sqlite3_column_bytes(row->statement, column);
    return (rl_slice){rl_copy(arena, bytes), bytes.length};
}

const char *rl_row_words(rl_arena *arena, const rl_row *row, int column) {
    bool is_null = sqlite3_column_type(row->statement, column) == SQLITE_NULL;
    return is_null ? NULL : rl_row_bytes(arena, row, column).data;
}

void rl_manifest_begin(rl_manifest *manifest) {
    execute(manifest, "BEGIN IMMEDIATE");
}

rl_status rl_manifest_commit(rl_manifest *manifest, rl_status status, rl_error *err) {
    if (status != RL_OK || !execute(manifest, "COMMIT"))
        sqlite3_exec(manifest->db, "ROLLBACK", NULL, NULL, NULL);
    rl_status own = rl_manifest_check(manifest, err);
    return own != RL_OK ? own : status;
}

static void create_schema(rl_manifest *m) {
    execute(m, rl_format(&m->arena,
                         "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL; BEGIN IMMEDIATE; %s"
                         "PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                         schema, APPLICATION_ID, RL_STORE_FORMAT));
}

static rl_status check_format(rl_manifest *m, rl_manifest_use use, rl_error *err) {
    if (use == RL_TO_CREATE && !rl_manifest_run(m, "SELECT count(*) FROM sqlite_schema", NULL))
        create_schema(m);
    int64_t application = rl_manifest_run(m, "PRAGMA application_id", NULL);
    int format = (int)rl_manifest_run(m, "PRAGMA user_version", NULL);
    rl_status status = rl_manifest_check(m, err);
    if (status != RL_OK || (application == APPLICATION_ID && format == RL_STORE_FORMAT))
        return status;
    if (application != APPLICATION_ID)
        return rl_fail(err, RL_ERR_INPUT, NULL, "%s is not the manifest of a store", m->path);
    rl_error_set(err, RL_ERR_INPUT, NULL, "%s has format %d, and this racklens reads format %d",
                 m->path, format, RL_STORE_FORMAT);
    rl_error_hint(err, "a newer racklens wrote it");
    return RL_ERR_INPUT;
}

/* Someone who may only read the folder needs SQLite's two side files to be there already. */
static void connect(rl_manifest *m, rl_manifest_use use) {
    static const int modes[] = {[RL_TO_READ] = SQLITE_OPEN_READONLY,
                                [RL_TO_WRITE] = SQLITE_OPEN_READWRITE,
                                [RL_TO_CREATE] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
    if (!goes_on(m, sqlite3_open_v2(m->path, &m->db, modes[use] | SQLITE_OPEN_NOMUTEX, NULL)))
        return;
    sqlite3_busy_timeout(m->db, LONGEST_WAIT_MS);
    sqlite3_file_control(m->db, "main", SQLITE_FCNTL_PERSIST_WAL, &(int){1});
    if (use != RL_TO_READ)
        execute(m, "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 0");
}

rl_status rl_manifest_open(rl_manifest **out, const char *store, rl_manifest_use use,
                           rl_error *err) {
    rl_arena arena = {0};
    rl_manifest *m = RL_NEW(&arena, rl_manifest);
    m->path = rl_format(&arena, "%s/" RL_MANIFEST_FILE, store);
    m->arena = arena;
    connect(m, use);
    rl_status status = check_format(m, use, err);
    *out = status == RL_OK ? m : NULL;
    if (status != RL_OK)
        rl_manifest_close(m);
    return status;
}

void rl_manifest_close(rl_manifest *manifest) {
    if (!manifest)
        return;
    RL_EACH (row, manifest->prepared)
        sqlite3_finalize((*row)->statement);
    sqlite3_close(manifest->db);
    rl_arena_release(&manifest->arena);
}

rl_status rl_database_copy(rl_manifest *manifest, const char *from, const char *to, rl_error *err) {
    struct stat original;
    if (stat(from, &original) != 0)
        return rl_fail_on_file(err, "read", from);
    int file = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (original.st_mode & 0666) | 0600);
    if (file < 0)
        return rl_fail_on_file(err, "create", to);
    close(file);

    rl_manifest source = {.path = from};
    rl_manifest copy = {.path = to};
    if (!manifest)
        connect(&source, RL_TO_READ);
    connect(&copy, RL_TO_WRITE);
    sqlite3_backup *backup =
        sqlite3_backup_init(copy.db, "main", manifest ? manifest->db : source.db, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_ERROR;
    sqlite3_backup_finish(backup);
    goes_on(&copy, result);
    sqlite3_close(source.db);
    sqlite3_close(copy.db);
    return rl_manifest_check(source.failure.status != RL_OK ? &source : &copy, err);
}
