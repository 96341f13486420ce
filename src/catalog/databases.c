/* Which keys go with a dataset in a database, and which do not. */
#include "catalog/sections.h"

#include "base/secret.h"
#include "database/database.h"

#include <string.h>

static bool applies(const char *key, rl_database_kind kind) {
    if (rl_equal(key, "server"))
        return rl_has_server(kind) || kind == RL_PYTHON;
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
                         rl_equal(entry->key, "server")
                             ? "needs 'format: postgres', 'cassandra' or 'python'"
                         : rl_equal(entry->key, "query")
                             ? "needs 'format: sqlite', 'postgres', 'cassandra' or 'python'"
                             : "does not apply to a database");
    }
    return true;
}

/* A path goes into plans as it is written. */
static bool check_paths(const rl_dataset *dataset, const rl_reader *reader, const rl_node *node) {
    rl_database_kind kind = rl_database_kind_named(dataset->format);
    RL_EACH (path, dataset->paths) {
        bool is_cassandra = kind == RL_CASSANDRA || rl_is_cassandra(*path);
        if (is_cassandra || kind == RL_POSTGRES ||
            (rl_is_server(*path) && (strstr(*path, "://") || rl_password_in(*path))))
            return rl_reject(reader, rl_node_get(node, "path")->where,
                             "a dataset in %s has 'format: %s' and a 'server', but no 'path'",
                             is_cassandra ? "Cassandra" : "PostgreSQL",
                             is_cassandra ? "cassandra" : "postgres");
    }
    return true;
}

bool rl_check_database(const rl_dataset *dataset, const rl_reader *reader, const rl_node *node) {
    rl_database_kind kind = rl_database_kind_named(dataset->format);
    const rl_entry *server = rl_node_get(node, "server");
    const char *address = NULL;
    if (!check_keys(kind, reader, node) || !check_paths(dataset, reader, node) ||
        !rl_read_text(&address, reader, server))
        return false;
    if (kind == RL_PYTHON && !dataset->paths.count)
        return rl_reject(reader, dataset->where, "dataset '%s' has no 'path' to its module",
                         dataset->name);
    if (rl_has_server(kind) && !server)
        return rl_reject(reader, dataset->where, "dataset '%s' has no 'server'", dataset->name);
    if (server && !rl_passes(reader, server->value->where,
                             rl_address_check(kind, address, reader->err) == RL_OK))
        return false;
    return kind == RL_NO_DATABASE || kind == RL_PYTHON ||
           !rl_node_get(node, "table") != !rl_node_get(node, "query") ||
           rl_reject(reader, dataset->where, "dataset '%s' needs either 'table' or 'query'",
                     dataset->name);
}
