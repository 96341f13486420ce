#include "catalog/store.h"

#include "format/paths.h"
#include "store/snapshot.h"

#include <limits.h>
#include <stdlib.h>

static const char *const store_keys[] = {"path", "tables", NULL};
static const char *const table_keys[] = {"columns",    "interval",     "events",
                                         "node_names", "clock_offset", NULL};

bool rl_load_store_entry(rl_catalog_store *out, const rl_reader *reader, rl_declaration item) {
    const rl_entry *path = item.entry;
    if (!path)
        return true;
    if (out->path)
        return rl_reject(reader, path->where, "a store is already named at %s:%d", out->where.file,
                         out->where.line);
    *out = (rl_catalog_store){.where = path->where, .folder = item.folder};
    if (path->value->kind == RL_NODE_MAP) {
        const rl_entry *tables = rl_node_get(path->value, "tables");
        out->declarations = tables ? tables->value : NULL;
        if (!rl_read_map(reader, path->value, "'store'", store_keys) ||
            (tables && !rl_read_map(reader, tables->value, "'tables'", NULL)))
            return false;
        if (!(path = rl_node_get(path->value, "path")))
            return rl_reject(reader, out->where, "the store has no 'path'");
    }
    for (size_t i = 0; out->declarations && i < out->declarations->entries.count; i++)
        if (!rl_read_map(reader, out->declarations->entries.items[i].value, "a stored table",
                         table_keys))
            return false;
    if (!rl_read_text(&out->path, reader, path))
        return false;
    out->path = rl_path_in(reader->arena, item.folder, out->path);
    return true;
}

static void read_definitions(rl_catalog_store *store, const rl_reader *reader, rl_manifest *m) {
    rl_arena *arena = reader->arena;
    const char *sql = "SELECT section, name, yaml FROM definitions ORDER BY rowid";
    for (rl_row *row = rl_manifest_select(m, sql, NULL); rl_row_next(row);) {
        rl_entry *entry = RL_NEW(arena, rl_entry);
        *entry = (rl_entry){rl_row_words(arena, row, 1),
                            {.file = store->path},
                            rl_document_parse(&(rl_reader){.arena = arena},
                                              rl_row_bytes(arena, row, 2), store->path)};
        if (entry->value)
            RL_PUSH(arena, &store->definitions,
                    {rl_row_words(arena, row, 0), {entry, store->path}});
    }
}

bool rl_read_store(rl_catalog_store *store, const rl_reader *reader) {
    char real[PATH_MAX];
    rl_snapshot *snapshot = NULL;
    if (!rl_passes(reader, store->where,
                   rl_snapshot_open(&snapshot, store->path, RL_NO_LOGS, reader->err) == RL_OK))
        return false;
    store->path =
        rl_copy(reader->arena, rl_slice_of(realpath(store->path, real) ? real : store->path));
    store->tables = rl_schema_tables(reader->arena, snapshot->manifest);
    read_definitions(store, reader, snapshot->manifest);
    rl_status status = rl_manifest_check(snapshot->manifest, reader->err);
    rl_snapshot_close(snapshot);
    return status == RL_OK;
}

static const rl_node *options_of(const rl_catalog_store *store, const rl_reader *reader,
                                 const rl_store_table *table) {
    return rl_document_parse(
        reader, rl_slice_of(table->options ? table->options : "{sparse: true}"), store->path);
}

bool rl_is_imported(const rl_catalog_store *store, const rl_reader *reader, const char *dataset) {
    RL_EACH (table, store->tables) {
        if (!(*table)->options || strncmp((*table)->name, dataset, strlen(dataset)) != 0)
            continue;
        const rl_node *options = options_of(store, &(rl_reader){.arena = reader->arena}, *table);
        const rl_entry *from = options ? rl_node_get(options, "from") : NULL;
        if (from && rl_equal(from->value->text, dataset))
            return true;
    }
    return false;
}

static const char *dataset_name(const rl_catalog *catalog, rl_arena *arena,
                                const rl_store_table *table) {
    const char *name = table->options ? table->name : rl_plain_name(arena, table->name);
    while (rl_catalog_dataset(catalog, name))
        name = rl_format(arena, "stored_%s", name);
    return name;
}

/* The keys of a dataset: those that the catalog gives, and then the table's own. */
static const rl_node *keys_of(const rl_catalog_store *store, const rl_reader *reader,
                              const rl_store_table *table, const rl_entry *declared) {
    const rl_node *options = options_of(store, reader, table);
    if (!options || !declared)
        return options;
    rl_node *both = RL_NEW(reader->arena, rl_node);
    *both = (rl_node){.kind = RL_NODE_MAP, .where = declared->where};
    RL_EACH (entry, declared->value->entries)
        RL_PUSH(reader->arena, &both->entries, *entry);
    RL_EACH (entry, options->entries)
        if (!rl_node_get(declared->value, entry->key))
            RL_PUSH(reader->arena, &both->entries, *entry);
    return both;
}

static bool load_table(rl_catalog *catalog, const rl_reader *reader, const rl_catalog_store *store,
                       const rl_store_table *table) {
    rl_arena *arena = reader->arena;
    const rl_entry *declared =
        store->declarations ? rl_node_get(store->declarations, table->name) : NULL;
    rl_entry entry = {dataset_name(catalog, arena, table),
                      declared ? declared->where : (rl_location){.file = store->path},
                      keys_of(store, reader, table, declared)};
    rl_dataset *dataset = entry.value ? rl_dataset_begin(catalog, reader, &entry) : NULL;
    if (!dataset)
        return false;
    dataset->paths_where = entry.where;
    dataset->format = RL_STORE_FORMAT_NAME;
    RL_PUSH(arena, &dataset->paths, store->path);
    RL_PUSH(arena, &dataset->settings, {"table", {(const char **)&table->name, 1}});
    const rl_entry *columns = rl_node_get(entry.value, "columns");
    if (!rl_read_flag(&dataset->is_sparse, reader, rl_node_get(entry.value, "sparse")) ||
        !rl_load_name_rules(dataset, reader, (rl_declaration){&entry, store->folder}) ||
        !rl_load_store_columns(catalog, dataset, reader, table, columns ? columns->value : NULL))
        return false;
    if (!dataset->columns.count) {
        catalog->datasets.count--;
        return true;
    }
    if (!rl_dataset_finish(dataset, reader, &entry))
        return false;
    if (dataset->timing == RL_SAMPLES && !dataset->interval_us)
        dataset->interval_us = table->interval_us;
    return true;
}

/* The catalog may speak of a table that nothing has been written to yet. */
bool rl_load_store_tables(rl_catalog *catalog, const rl_reader *reader,
                          const rl_catalog_store *store) {
    RL_EACH (table, store->tables)
        if (!load_table(catalog, reader, store, *table))
            return false;
    return true;
}
