#include "store/schema.h"

#include "base/utf8.h"

const rl_store_field *rl_table_field(const rl_store_table *table, const char *column) {
    RL_EACH (field, table->fields)
        if (rl_equal(field->column, column))
            return field;
    return NULL;
}

const rl_store_field *rl_table_role(const rl_store_table *table, rl_field_role role) {
    RL_EACH (field, table->fields)
        if (field->role == role)
            return field;
    return NULL;
}

/* Reading */

#define TABLE_COLUMNS "id, name, options, lead, interval_us, keep_us"

static void read_fields(rl_store_table *table, rl_arena *arena, rl_manifest *m) {
    rl_row *row = RL_SELECT(m,
                            "SELECT name, role, meaning, is_stand_in, id, column_name, types "
                            "FROM fields WHERE table_id = ? ORDER BY id",
                            rl_whole(table->id));
    while (rl_row_next(row))
        RL_PUSH(arena, &table->fields,
                {.name = rl_row_words(arena, row, 0),
                 .role = (rl_field_role)((uint64_t)rl_row_whole(row, 1) % RL_FIELD_ROLES),
                 .meaning = rl_row_words(arena, row, 2),
                 .is_stand_in = rl_row_whole(row, 3),
                 .id = (uint32_t)rl_row_whole(row, 4),
                 .column = rl_row_words(arena, row, 5),
                 .types = (unsigned)rl_row_whole(row, 6)});
}

static rl_store_tables read_tables(rl_arena *arena, rl_manifest *m, rl_row *row) {
    rl_store_tables tables = {0};
    while (rl_row_next(row)) {
        rl_store_table *table = RL_NEW(arena, rl_store_table);
        *table = (rl_store_table){.id = (uint32_t)rl_row_whole(row, 0),
                                  .name = rl_row_words(arena, row, 1),
                                  .options = rl_row_words(arena, row, 2),
                                  .lead = (uint32_t)rl_row_whole(row, 3),
                                  .interval_us = rl_row_whole(row, 4),
                                  .keep_us = rl_row_whole(row, 5)};
        read_fields(table, arena, m);
        RL_PUSH(arena, &tables, table);
    }
    return tables;
}

rl_store_tables rl_schema_tables(rl_arena *arena, rl_manifest *manifest) {
    const char *sql = "SELECT " TABLE_COLUMNS " FROM tables ORDER BY id";
    return read_tables(arena, manifest, rl_manifest_select(manifest, sql, NULL));
}

rl_store_tables rl_schema_tables_as_kept(rl_arena *arena, rl_manifest *manifest) {
    rl_store_tables tables = rl_schema_tables(arena, manifest);
    int64_t keep_us = rl_manifest_run(manifest, "SELECT keep_us FROM store", NULL);
    RL_EACH (table, tables)
        (*table)->keep_us = (*table)->keep_us ? (*table)->keep_us : keep_us;
    return tables;
}

rl_store_table *rl_schema_table(rl_arena *arena, rl_manifest *manifest, const char *name) {
    const char *sql = "SELECT " TABLE_COLUMNS " FROM tables WHERE name = ?";
    rl_store_tables found = read_tables(arena, manifest, RL_SELECT(manifest, sql, rl_words(name)));
    return found.count ? found.items[0] : NULL;
}

void rl_schema_touch(rl_manifest *manifest) {
    rl_manifest_run(manifest, "UPDATE store SET schema_version = schema_version + 1", NULL);
}

rl_status rl_schema_refuse_table(rl_manifest *manifest, const char *name, rl_error *err) {
    rl_arena scratch = {0};
    rl_strings names = {0};
    for (rl_row *row = rl_manifest_select(manifest, "SELECT name FROM tables", NULL);
         rl_row_next(row);)
        RL_PUSH(&scratch, &names, rl_row_words(&scratch, row, 0));
    rl_error_set(err, RL_ERR_INPUT, NULL, "the store has no table '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "'racklens store info' lists them");
    rl_arena_release(&scratch);
    return RL_ERR_INPUT;
}

/* The cache */

typedef struct rl_cached_table {
    rl_arena arena;
    rl_store_table *table; /* NULL until it has been read */
    struct {
        rl_index names;
        RL_ARRAY(const rl_store_field *) fields;
    } roles[RL_FIELD_ROLES];
} cached;

static cached *cached_named(rl_schema_cache *cache, const char *name) {
    size_t number = rl_index_add(&cache->names, &cache->arena, rl_slice_of(name));
    if (number == cache->tables.count)
        RL_PUSH(&cache->arena, &cache->tables, RL_NEW(&cache->arena, cached));
    return cache->tables.items[number];
}

static void refresh(cached *c, rl_manifest *m, const char *name) {
    rl_arena_release(&c->arena);
    *c = (cached){0};
    c->table = rl_schema_table(&c->arena, m, name);
    for (size_t i = 0; c->table && i < c->table->fields.count; i++) {
        const rl_store_field *field = &c->table->fields.items[i];
        rl_index_add(&c->roles[field->role].names, &c->arena, rl_slice_of(field->name));
        RL_PUSH(&c->arena, &c->roles[field->role].fields, field);
    }
}

static const rl_store_field *stored_field(const cached *c, const rl_store_field *field) {
    size_t number = rl_index_find(&c->roles[field->role].names, rl_slice_of(field->name));
    return number < c->roles[field->role].fields.count ? c->roles[field->role].fields.items[number]
                                                       : NULL;
}

static bool says_more(const rl_store_field *field, const rl_store_field *stored) {
    return (field->meaning && !stored->meaning) || field->types & ~stored->types;
}

/* Sets the ids, and says whether the manifest has all that the tables say. */
static bool recognise(rl_schema_cache *cache, rl_store_tables tables) {
    RL_EACH (each, tables) {
        rl_store_table *table = *each;
        size_t number = rl_index_find(&cache->names, rl_slice_of(table->name));
        const cached *c = number < cache->tables.count ? cache->tables.items[number] : NULL;
        if (!c || !c->table || !rl_equal(c->table->options, table->options))
            return false;
        table->id = c->table->id;
        RL_EACH (field, table->fields) {
            const rl_store_field *stored = stored_field(c, field);
            if (!stored || says_more(field, stored))
                return false;
            field->id = stored->id;
        }
    }
    return true;
}

void rl_schema_cache_release(rl_schema_cache *cache) {
    RL_EACH (c, cache->tables)
        rl_arena_release(&(*c)->arena);
    rl_arena_release(&cache->arena);
    *cache = (rl_schema_cache){cache->manifest, .options = cache->options};
}

/* Declaring */

typedef struct declaring {
    rl_manifest *manifest;
    const rl_store_options *options;
    rl_arena arena;
    bool has_changed;
} declaring;

static const char *free_column(declaring *d, rl_index *columns, const char *name) {
    while (rl_index_find(columns, rl_slice_of(name)) < columns->names.count)
        name = rl_format(&d->arena, "%s_", name);
    rl_index_add(columns, &d->arena, rl_slice_of(name));
    return name;
}

/* Gives the number of fields that the table then has. */
static size_t add_fields(declaring *d, const cached *c, const rl_store_table *table) {
    rl_index columns = {0};
    size_t count = c->table->fields.count;
    RL_EACH (field, c->table->fields)
        rl_index_add(&columns, &d->arena, rl_slice_of(field->column));
    RL_EACH (field, table->fields) {
        const rl_store_field *stored = stored_field(c, field);
        if (stored && !says_more(field, stored))
            continue;
        d->has_changed = true;
        RL_RUN(d->manifest,
               "INSERT INTO fields VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET "
               "meaning = coalesce(meaning, excluded.meaning), types = types | excluded.types, "
               "is_stand_in = iif(meaning IS NULL, excluded.is_stand_in, is_stand_in)",
               rl_whole(c->table->id), rl_whole(stored ? stored->id : (int64_t)++count),
               rl_words(field->name), rl_whole(field->role),
               rl_words(stored ? stored->column : free_column(d, &columns, field->name)),
               rl_words(field->meaning), rl_whole(field->is_stand_in), rl_whole(field->types));
    }
    return count;
}

static rl_status refuse(const char *what, size_t limit, const rl_store_table *table,
                        rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' would pass the limit of %zu %s",
                   rl_excerpt(shown, rl_slice_of(table->name)), limit, what);
}

static rl_status declare(declaring *d, cached *c, const rl_store_table *table, rl_error *err) {
    const rl_store_options *limits = d->options;
    bool is_new = RL_RUN(d->manifest,
                         "INSERT INTO tables (name, options) SELECT ?1, ?2 WHERE NOT EXISTS "
                         "(SELECT 1 FROM tables WHERE name = ?1) RETURNING 1",
                         rl_words(table->name), rl_words(table->options));
    if (is_new && limits->most_tables &&
        (size_t)rl_manifest_run(d->manifest, "SELECT count(*) FROM tables", NULL) >
            limits->most_tables)
        return refuse("tables in the store", limits->most_tables, table, err);
    d->has_changed |=
        RL_RUN(d->manifest,
               "UPDATE tables SET options = ?2 WHERE name = ?1 AND options <> ?2 RETURNING 1",
               rl_words(table->name), rl_words(table->options)) != 0;
    refresh(c, d->manifest, table->name);
    if (!c->table)
        return RL_OK; /* the manifest has failed */
    if (!rl_equal(c->table->options, table->options))
        return rl_fail(err, RL_ERR_USAGE, NULL, "the store's table '%s' holds %s", table->name,
                       c->table->options ? "an imported dataset" : "what collectors have sent");
    size_t count = add_fields(d, c, table);
    if (limits->most_columns && count > limits->most_columns && count > c->table->fields.count)
        return refuse("columns in a table", limits->most_columns, table, err);

    /* Rows from before there was a key have none, so they are in order whichever is chosen. */
    RL_RUN(d->manifest,
           "UPDATE tables SET lead = coalesce((SELECT id FROM fields WHERE table_id = ?1 AND "
           "role = ?2 ORDER BY meaning IS NOT '{domain: node}', id), 0) WHERE id = ?1 AND lead = 0",
           rl_whole(c->table->id), rl_whole(RL_FIELD_KEY));
    refresh(c, d->manifest, table->name);
    return RL_OK;
}

rl_status rl_schema_declare(rl_schema_cache *cache, rl_store_tables tables, rl_error *err) {
    int64_t version = rl_manifest_run(cache->manifest, "SELECT schema_version FROM store", NULL);
    if (version != cache->version)
        rl_schema_cache_release(cache); /* another process may have dropped a table */
    cache->version = version;
    if (recognise(cache, tables))
        return rl_manifest_check(cache->manifest, err);
    declaring d = {cache->manifest, .options = cache->options};
    rl_status status = RL_OK;
    rl_manifest_begin(d.manifest);
    for (size_t i = 0; status == RL_OK && i < tables.count; i++)
        status = declare(&d, cached_named(cache, tables.items[i]->name), tables.items[i], err);
    if (d.has_changed)
        rl_schema_touch(d.manifest);
    cache->version += d.has_changed;
    status = rl_manifest_commit(d.manifest, status, err);
    rl_arena_release(&d.arena);
    if (status == RL_OK)
        recognise(cache, tables);
    else
        rl_schema_cache_release(cache); /* it has seen what was rolled back */
    return status;
}
