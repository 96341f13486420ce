/* Where a dataset's files are, and the settings for reading them. */
#include "catalog/sections.h"

#include "format/paths.h"
#include "format/reader.h"

#include <string.h>

/* The folder is not a pattern, whatever it is called. */
static const char *resolve(rl_arena *arena, const char *folder, const char *path) {
    return rl_path_in(arena, folder[1] ? rl_glob_literal(arena, folder) : "", path);
}

static const char *const *dataset_keys(rl_arena *arena) {
    static const char *const own[] = {"path",     "format", "timezone",   "clock_offset",
                                      "interval", "events", "node_names", "columns"};
    rl_strings keys = {0};
    for (size_t i = 0; i < RL_COUNT_OF(own); i++)
        RL_PUSH(arena, &keys, own[i]);
    for (const rl_setting_kind *kind = rl_setting_kinds; kind->key; kind++)
        RL_PUSH(arena, &keys, kind->key);
    RL_PUSH(arena, &keys, NULL);
    return keys.items;
}

static bool load_setting(rl_dataset *dataset, const rl_reader *reader, const rl_entry *entry) {
    rl_setting setting = {.key = entry->key};
    if (!rl_read_texts(&setting.values, reader, entry) ||
        !rl_passes(reader, entry->value->where, rl_setting_check(setting, reader->err) == RL_OK))
        return false;
    RL_PUSH(reader->arena, &dataset->settings, setting);
    if (!rl_equal(entry->key, "delimiter"))
        return true;
    const char **delimiter = setting.values.items;
    if (rl_equal(*delimiter, "tab") || rl_equal(*delimiter, "\\t"))
        *delimiter = "\t";
    bool is_csv = !dataset->format || rl_equal(dataset->format, "csv");
    return (is_csv ? strlen(*delimiter) == 1 && !strchr("\"\r\n", **delimiter)
                   : **delimiter != '\0') ||
           rl_reject(reader, entry->value->where,
                     "a delimiter is 'tab' or one ASCII character, and not a quote");
}

static bool load_files(rl_dataset *dataset, const rl_reader *reader, rl_declaration item) {
    const rl_node *node = item.entry->value;
    const rl_entry *path = rl_node_get(node, "path");
    if (!rl_read_texts(&dataset->paths, reader, path) ||
        !rl_read_text(&dataset->format, reader, rl_node_get(node, "format")))
        return false;
    if (!rl_check_database(dataset, reader, node))
        return false;
    const rl_entry *origin = path ? path : rl_node_get(node, "server");
    if (!origin || (path && !dataset->paths.count))
        return rl_reject(reader, dataset->where, "dataset '%s' has no 'path'", dataset->name);
    dataset->paths_where = origin->value->where;
    RL_EACH (each, dataset->paths)
        *each = resolve(reader->arena, item.folder, *each);
    for (const rl_setting_kind *kind = rl_setting_kinds; kind->key; kind++)
        if (rl_node_get(node, kind->key) &&
            !load_setting(dataset, reader, rl_node_get(node, kind->key)))
            return false;
    return true;
}

bool rl_load_datasets(rl_catalog *catalog, const rl_reader *reader, rl_section datasets) {
    const char *const *keys = dataset_keys(reader->arena);
    RL_EACH (item, datasets) {
        const rl_entry *entry = item->entry;
        if (!rl_read_map(reader, entry->value, "a dataset", keys))
            return false;
        rl_dataset *dataset = rl_dataset_begin(catalog, reader, entry);
        if (!dataset || !load_files(dataset, reader, *item) ||
            !rl_load_name_rules(dataset, reader, *item) ||
            !rl_load_tables(catalog, dataset, reader, entry))
            return false;
    }
    return true;
}
