/* Which keys go with a dataset in a database, and which do not. */
#include "catalog/sections.h"

#include "base/secret.h"
#include "database/database.h"

#include <string.h>

static bool applies(const char *key, rl_database_kind kind) {
    if (rl_equal(key, "server"))
        return kind == RL_POSTGRES;
    if (rl_equal(key, "query"))
        return kind != RL_NO_DATABASE;
    return kind == RL_NO_DATABASE || rl_equal(key, "table") || rl_equal(key, "on_error");
}

static bool check_keys(rl_database_kind kind, const rl_reader *reader, const rl_node *node) {
    for (const rl_setting_kind *setting = rl_setting_kinds; setting->key; setting++) {
        const rl_entry *entry = rl_node_get(node, setting->key);
        if (!entry || applies(entry->key, kind))
            continue;
        return rl_reject(reader, entry->where, "'%s' %s", entry->key,
                         rl_equal(entry->key, "server")  ? "needs 'format: postgres'"
                         : rl_equal(entry->key, "query") ? "needs 'format: sqlite' or 'postgres'"
                                                         : "does not apply to a database");
    }
    return true;
}

/* A path goes into plans as it is written. */
static bool check_paths(const rl_dataset *dataset, const rl_reader *reader, const rl_node *node) {
    RL_EACH (path, dataset->paths)
        if (rl_database_kind_named(dataset->format) == RL_POSTGRES ||
            (rl_is_server(*path) && (strstr(*path, "://") || rl_password_in(*path))))
            return rl_reject(reader, rl_node_get(node, "path")->where,
                             "a dataset in PostgreSQL has 'format: postgres' and a 'server', but "
                             "no 'path'");
    return true;
}

bool rl_check_database(const rl_dataset *dataset, const rl_reader *reader, const rl_node *node) {
    rl_database_kind kind = rl_database_kind_named(dataset->format);
    const rl_entry *server = rl_node_get(node, "server");
    const char *address = NULL;
    if (!check_keys(kind, reader, node) || !check_paths(dataset, reader, node) ||
        !rl_read_text(&address, reader, server))
        return false;
    if (kind == RL_POSTGRES && !server)
        return rl_reject(reader, dataset->where, "dataset '%s' has no 'server'", dataset->name);
    if (server &&
        !rl_passes(reader, server->value->where, rl_server_check(address, reader->err) == RL_OK))
        return false;
    return kind == RL_NO_DATABASE || !rl_node_get(node, "table") != !rl_node_get(node, "query") ||
           rl_reject(reader, dataset->where, "dataset '%s' needs either 'table' or 'query'",
                     dataset->name);
}
