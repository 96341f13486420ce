#include "server/ledger.h"

#include "base/time.h"
#include "base/user.h"
#include "render/sheet.h"
#include "server/scope.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT = 1, PATIENCE_MS = 5000, SECRET_BYTES = 24, CHANGE_COUNTER_OFFSET = 24 };

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS tokens (name TEXT NOT NULL, hash TEXT NOT NULL UNIQUE,"
    " scope TEXT NOT NULL, created_us INTEGER NOT NULL, expires_us INTEGER, revoked_us INTEGER);"
    "CREATE UNIQUE INDEX IF NOT EXISTS names ON tokens (name) WHERE revoked_us IS NULL;"
    "CREATE TABLE IF NOT EXISTS audit (time_us INTEGER NOT NULL, actor TEXT NOT NULL,"
    " action TEXT NOT NULL, detail TEXT NOT NULL);"
    "PRAGMA user_version = 1";

struct rl_ledger {
    rl_arena arena;
    const char *path;
    int descriptor; /* outlives `db`, since closing it would drop SQLite's locks */
    pthread_mutex_t lock;
    sqlite3 *db;
};

char *rl_token_hash(char out[RL_HASH_TEXT_SIZE], const char *secret) {
    unsigned char hash[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(hash, (const unsigned char *)secret, strlen(secret));
    return sodium_bin2hex(out, RL_HASH_TEXT_SIZE, hash, sizeof hash);
}

/* A transaction holds the lock. After its first failure, its other statements do nothing. */
typedef struct transaction {
    rl_ledger *ledger;
    rl_arena scratch;
    rl_status status;
    rl_error *err;
} transaction;

typedef RL_ARRAY(rl_cell) cells;

static void blame_sqlite(transaction *t) {
    t->status = rl_fail(t->err, RL_ERR_SYSTEM, NULL, "cannot use %s: %s", t->ledger->path,
                        sqlite3_errmsg(t->ledger->db));
}

static void execute(transaction *t, const char *sql) {
    if (t->status == RL_OK && sqlite3_exec(t->ledger->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        blame_sqlite(t);
}

static transaction begin(rl_ledger *ledger, const char *sql, rl_error *err) {
    transaction t = {.ledger = ledger, .err = err};
    pthread_mutex_lock(&ledger->lock);
    execute(&t, sql);
    return t;
}

static rl_status finish(transaction *t) {
    execute(t, "COMMIT");
    if (t->status != RL_OK)
        sqlite3_exec(t->ledger->db, "ROLLBACK", NULL, NULL, NULL);
    pthread_mutex_unlock(&t->ledger->lock);
    rl_arena_release(&t->scratch);
    return t->status;
}

static rl_cell read_cell(rl_arena *arena, sqlite3_stmt *statement, int column, rl_type type) {
    if (type != RL_TYPE_TEXT)
        return (rl_cell){.missing = sqlite3_column_type(statement, column) == SQLITE_NULL,
                         .integer = sqlite3_column_int64(statement, column)};
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return (rl_cell){.text = rl_slice_of(rl_format(arena, "%s", text ? text : ""))};
}

/* Gives every row's cells, which have the types of `fields`. A NULL argument is SQL's. */
static cells ask(transaction *t, rl_arena *arena, const rl_heading *fields, const char *sql,
                 rl_strings arguments) {
    cells found = {0};
    if (t->status != RL_OK)
        return found;
    sqlite3_stmt *statement = NULL;
    int result = sqlite3_prepare_v2(t->ledger->db, sql, -1, &statement, NULL);
    for (size_t i = 0; result == SQLITE_OK && i < arguments.count; i++)
        result = sqlite3_bind_text(statement, (int)i + 1, arguments.items[i], -1, SQLITE_STATIC);
    if (result == SQLITE_OK)
        while ((result = sqlite3_step(statement)) == SQLITE_ROW)
            for (int i = 0; fields && i < sqlite3_column_count(statement); i++)
                RL_PUSH(arena, &found, read_cell(arena, statement, i, fields[i].type));
    if (result != SQLITE_DONE)
        blame_sqlite(t);
    sqlite3_finalize(statement);
    return found;
}

static int64_t ask_number(transaction *t, const char *sql, rl_strings arguments) {
    cells found = ask(t, &t->scratch, &(rl_heading){.type = RL_TYPE_INTEGER}, sql, arguments);
    return found.count ? found.items[0].integer : 0;
}

static void change(transaction *t, const char *sql, rl_strings arguments) {
    ask(t, &t->scratch, NULL, sql, arguments);
}

/* `later_us` after the last whole second. A column of integers takes it as one. */
static const char *from_now(transaction *t, int64_t later_us) {
    return rl_format(&t->scratch, "%" PRId64,
                     rl_time_now() / RL_SECOND_US * RL_SECOND_US + later_us);
}

/* Opening */

static rl_status check_format(rl_ledger *ledger, rl_error *err) {
    /* In WAL mode the file's header would not count the changes. */
    transaction t = begin(ledger, "PRAGMA journal_mode = DELETE; BEGIN IMMEDIATE", err);
    int64_t format = ask_number(&t, "PRAGMA user_version", (rl_strings){0});
    if (!format) {
        execute(&t, schema);
    } else if (format != FORMAT) {
        t.status =
            rl_fail(err, RL_ERR_INPUT, NULL, "%s has format %lld, and this racklens reads %d",
                    ledger->path, (long long)format, FORMAT);
        rl_error_hint(err, "use the racklens that made it, or a later one");
    }
    return finish(&t);
}

static rl_status connect_file(rl_ledger *ledger, rl_error *err) {
    ledger->descriptor = open(ledger->path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (ledger->descriptor < 0)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot open %s: %s", ledger->path,
                       strerror(errno));
    if (sodium_init() < 0)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "libsodium failed to start");
    int result = sqlite3_open_v2(ledger->path, &ledger->db, SQLITE_OPEN_READWRITE, NULL);
    if (result != SQLITE_OK)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot open %s: %s", ledger->path,
                       sqlite3_errstr(result));
    sqlite3_busy_timeout(ledger->db, PATIENCE_MS);
    return check_format(ledger, err);
}

rl_status rl_ledger_open(rl_ledger **out, const char *store, rl_error *err) {
    rl_arena arena = {0};
    rl_ledger *ledger = RL_NEW(&arena, rl_ledger);
    ledger->arena = arena;
    ledger->path = rl_format(&ledger->arena, "%s/server.db", store);
    pthread_mutex_init(&ledger->lock, NULL);
    rl_status status = connect_file(ledger, err);
    *out = status == RL_OK ? ledger : NULL;
    if (status != RL_OK)
        rl_ledger_close(ledger);
    return status;
}

void rl_ledger_close(rl_ledger *ledger) {
    if (!ledger)
        return;
    sqlite3_close(ledger->db);
    if (ledger->descriptor >= 0)
        close(ledger->descriptor);
    pthread_mutex_destroy(&ledger->lock);
    rl_arena_release(&ledger->arena);
}

/* Changing */

const char *rl_local_actor(rl_arena *arena) {
    char name[RL_USER_NAME_SIZE];
    rl_user_name(name, getuid());
    const char *invoker = getenv("SUDO_USER");
    return invoker ? rl_format(arena, "user %s, by sudo from %s", name, invoker)
                   : rl_format(arena, "user %s", name);
}

static void note(transaction *t, const char *actor, const char *action, const char *detail) {
    change(t, "INSERT INTO audit VALUES (?, ?, ?, ?)",
           RL_STRINGS(from_now(t, 0), actor, action, detail));
}

rl_status rl_ledger_note(rl_ledger *ledger, const char *actor, const char *action,
                         const char *detail, rl_error *err) {
    transaction t = begin(ledger, "BEGIN IMMEDIATE", err);
    note(&t, actor, action, detail);
    return finish(&t);
}

static bool has_token(transaction *t, const char *name) {
    return ask_number(t, "SELECT 1 FROM tokens WHERE name = ? AND revoked_us IS NULL",
                      RL_STRINGS(name));
}

static const char *new_secret(rl_arena *arena) {
    unsigned char bytes[SECRET_BYTES];
    char text[2 * SECRET_BYTES + 1];
    randombytes_buf(bytes, sizeof bytes);
    return rl_format(arena, "rl_%s", sodium_bin2hex(text, sizeof text, bytes, sizeof bytes));
}

rl_status rl_ledger_add(const char **secret, rl_arena *arena, rl_ledger *ledger, const char *actor,
                        const char *name, const char *scope, int64_t lifetime_us, rl_error *err) {
    if (!rl_is_plain_name(name))
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "a token's name has up to 128 letters, digits and _ . - @, and does not "
                       "start with . - or @");
    if (rl_scope_parse(&(rl_scope){0}, arena, scope, err) != RL_OK)
        return RL_ERR_USAGE;
    char hash[RL_HASH_TEXT_SIZE];
    char lifetime[RL_TIME_TEXT_SIZE];
    *secret = new_secret(arena);
    transaction t = begin(ledger, "BEGIN IMMEDIATE", err);
    if (has_token(&t, name)) {
        t.status = rl_fail(err, RL_ERR_INPUT, NULL, "there is already a token named '%s'", name);
        rl_error_hint(err, "revoke it first, or choose another name");
    }
    change(&t, "INSERT INTO tokens VALUES (?, ?, ?, ?, ?, NULL)",
           RL_STRINGS(name, rl_token_hash(hash, *secret), scope, from_now(&t, 0),
                      lifetime_us ? from_now(&t, lifetime_us) : NULL));
    note(&t, actor, "add token",
         rl_format(arena, "%s: %s, for %s", name, scope,
                   lifetime_us ? rl_duration_format(lifetime, lifetime_us) : "ever"));
    return finish(&t);
}

rl_status rl_ledger_revoke(rl_ledger *ledger, const char *actor, const char *name, rl_error *err) {
    transaction t = begin(ledger, "BEGIN IMMEDIATE", err);
    if (!has_token(&t, name) && t.status == RL_OK)
        t.status = rl_fail(err, RL_ERR_INPUT, NULL, "there is no token named '%s'", name);
    change(&t, "UPDATE tokens SET revoked_us = ? WHERE name = ? AND revoked_us IS NULL",
           RL_STRINGS(from_now(&t, 0), name));
    note(&t, actor, "revoke token", name);
    return finish(&t);
}

/* Reading */

/* SQLite's file format keeps this count for readers who would know whether to look again. */
int64_t rl_ledger_version(const rl_ledger *ledger) {
    uint32_t counter = 0;
    if (pread(ledger->descriptor, &counter, sizeof counter, CHANGE_COUNTER_OFFSET) < 4)
        return -1;
    return be32toh(counter);
}

rl_status rl_ledger_tokens(rl_tokens *out, int64_t *version, rl_arena *arena, rl_ledger *ledger,
                           rl_error *err) {
    static const rl_heading fields[] = {{0}, {0}, {0}, {.type = RL_TYPE_TIME}};
    transaction t = begin(ledger, "BEGIN", err);
    cells found = ask(&t, arena, fields,
                      "SELECT name, scope, hash, expires_us FROM tokens WHERE revoked_us IS NULL",
                      (rl_strings){0});
    *version = rl_ledger_version(ledger); /* while no writer can commit */
    *out = (rl_tokens){0};
    for (size_t i = 0; i < found.count; i += RL_COUNT_OF(fields)) {
        const rl_cell *row = &found.items[i];
        RL_PUSH(arena, out,
                (rl_token){row[0].text.data, row[1].text.data, row[2].text.data, row[3].integer});
    }
    return finish(&t);
}

rl_status rl_ledger_has_had(bool *out, rl_ledger *ledger, const char *scope, rl_error *err) {
    transaction t = begin(ledger, "BEGIN", err);
    *out = ask_number(&t, "SELECT count(*) FROM tokens WHERE scope = ?", RL_STRINGS(scope));
    return finish(&t);
}

static rl_status fill(rl_cursor **out, rl_sheet *sheet, rl_ledger *ledger, const char *sql,
                      rl_error *err) {
    transaction t = begin(ledger, "BEGIN", err);
    cells found = ask(&t, sheet->arena, sheet->cursor.fields.items, sql, (rl_strings){0});
    RL_EACH (cell, found)
        rl_sheet_add(sheet, *cell);
    *out = &sheet->cursor;
    return finish(&t);
}

rl_status rl_ledger_token_table(rl_cursor **out, rl_arena *arena, rl_ledger *ledger,
                                rl_error *err) {
    static const rl_heading fields[] = {
        {.name = "name", .is_key = true},
        {.name = "scope"},
        {.name = "created", .type = RL_TYPE_TIME},
        {.name = "expires", .type = RL_TYPE_TIME},
    };
    return fill(out, rl_sheet_create(arena, fields, RL_COUNT_OF(fields)), ledger,
                "SELECT name, scope, created_us, expires_us FROM tokens"
                " WHERE revoked_us IS NULL ORDER BY name",
                err);
}

rl_status rl_ledger_audit_table(rl_cursor **out, rl_arena *arena, rl_ledger *ledger,
                                rl_error *err) {
    static const rl_heading fields[] = {
        {.name = "time", .type = RL_TYPE_TIME, .is_key = true},
        {.name = "actor"},
        {.name = "action"},
        {.name = "detail"},
    };
    return fill(out, rl_sheet_create(arena, fields, RL_COUNT_OF(fields)), ledger,
                "SELECT time_us, actor, action, detail FROM audit"
                " WHERE rowid > (SELECT max(rowid) FROM audit) - 10000 ORDER BY rowid",
                err);
}
