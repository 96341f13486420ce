#include "cli/saving.h"

#include "base/ascii.h"
#include "cli/signals.h"
#include "database/module.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Whatever is not a server or a module is a SQLite file. */
static rl_database_kind kind_of(const char *output) {
    rl_slice rest = rl_slice_of(output);
    return rl_is_cassandra(output)            ? RL_CASSANDRA
           : rl_is_server(output)             ? RL_POSTGRES
           : rl_slice_strip_end(&rest, ".py") ? RL_PYTHON
                                              : RL_SQLITE;
}

static rl_status read_if_exists(rl_if_exists *out, const char *word, rl_error *err) {
    for (size_t i = 0; i < RL_COUNT_OF(rl_if_exists_names); i++)
        if (!word || rl_equal(word, rl_if_exists_names[i])) {
            *out = (rl_if_exists)i;
            return RL_OK;
        }
    return rl_fail(err, RL_ERR_USAGE, NULL, "--if-exists is fail, replace or append, not '%s'",
                   word);
}

static rl_status read_options(rl_saving *out, const rl_invocation *call, rl_error *err) {
    if (!call->table)
        return rl_fail(err, RL_ERR_USAGE, NULL, "--if-exists needs --table");
    if (!call->output || rl_equal(call->output, "-")) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "--table needs a database after -o");
        rl_error_hint(err, "write -o results.db or -o postgresql://HOST/NAME");
        return RL_ERR_USAGE;
    }
    if (call->plot || !rl_equal(call->format, "table"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--table writes to a database, so it cannot be %s",
                       call->plot ? "a plot" : call->format);
    *out = (rl_saving){.database = {.kind = kind_of(call->output),
                                    .address = call->output,
                                    .writes = true,
                                    .is_cancelled = rl_signals_should_stop},
                       .table = call->table};
    if (rl_address_check(out->database.kind, call->output, err) != RL_OK)
        return err->status = RL_ERR_USAGE;
    return read_if_exists(&out->if_exists, call->if_exists, err);
}

static rl_status find_table(bool *out, const rl_saving *saving, rl_error *err) {
    if (rl_is_module(saving->database.kind))
        return rl_module_has_table(out, &saving->database, saving->table, err);
    rl_database *database = NULL;
    rl_status status = rl_database_open(&database, &saving->database, err);
    if (status == RL_OK)
        status = rl_database_has_table(out, database, saving->table, err);
    rl_database_close(database);
    return status;
}

rl_status rl_saving_prepare(rl_saving *out, const rl_invocation *call, rl_error *err) {
    bool exists = false;
    rl_status status = read_options(out, call, err);
    if (status == RL_OK)
        status = find_table(&exists, out, err);
    if (status != RL_OK || !exists || out->if_exists != RL_EXISTING_FAILS)
        return status;
    rl_error_set(err, RL_ERR_INPUT, NULL, "table '%s' already exists", out->table);
    rl_error_hint(err, "add --if-exists replace or --if-exists append");
    return RL_ERR_INPUT;
}

rl_status rl_saving_rows(const rl_saving *saving, rl_cursor *rows, rl_error *err) {
    if (rl_is_module(saving->database.kind))
        return rl_module_save(&saving->database, saving->table, saving->if_exists, rows, err);
    rl_database *database = NULL;
    rl_status status = rl_database_open(&database, &saving->database, err);
    if (status == RL_OK)
        status = rl_database_save(database, saving->table, saving->if_exists, rows, err);
    rl_database_close(database);
    return status;
}

static bool is_sqlite_file(const char *path) {
    const char *dot = strrchr(path, '.');
    rl_slice ending = rl_slice_of(dot ? dot + 1 : "");
    if (rl_is_word(ending, "db") || rl_is_word(ending, "sqlite") || rl_is_word(ending, "sqlite3"))
        return true;
    struct stat info;
    FILE *file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "re") : NULL;
    if (!file)
        return false;
    char head[32];
    size_t length = fread(head, 1, sizeof head, file);
    fclose(file);
    return rl_sqlite_recognises((rl_slice){head, length});
}

rl_status rl_saving_refuse_as_file(const rl_invocation *call, rl_error *err) {
    rl_database_kind kind = kind_of(call->output);
    if (kind == RL_SQLITE && !is_sqlite_file(call->output))
        return RL_OK;
    bool could = call->command->options & RL_CLI_TABLE;
    rl_error_set(err, RL_ERR_USAGE, NULL, "-o names a %s, %s",
                 kind == RL_PYTHON ? "module" : "database",
                 could ? "but no table in it" : "which only query and run can write to");
    if (could)
        rl_error_hint(err, "add --table NAME%s",
                      kind == RL_POSTGRES ? ", or start a file's name with ./" : "");
    return RL_ERR_USAGE;
}
