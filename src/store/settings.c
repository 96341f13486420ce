#include "store/settings.h"

#include "store/internal.h"

static rl_manifest *enter(rl_store *store) {
    pthread_mutex_lock(&store->lock);
    return store->schema.manifest;
}

static rl_status leave(rl_store *store, rl_status status, rl_error *err) {
    rl_status own = rl_manifest_check(store->schema.manifest, err);
    pthread_mutex_unlock(&store->lock);
    return own != RL_OK ? own : status;
}

rl_status rl_store_describe(const rl_store_table **out, rl_arena *arena, rl_store *store,
                            const char *table, rl_error *err) {
    *out = rl_schema_table(arena, enter(store), table);
    return leave(store, RL_OK, err);
}

static rl_status define(rl_manifest *m, const char *const parts[3], rl_error *err) {
    rl_parameter_value values[] = {rl_words(parts[0]), rl_words(parts[1]), rl_words(parts[2])};
    if (rl_manifest_run(m,
                        "SELECT 1 FROM definitions WHERE section = 'units' AND section = ? AND "
                        "name = ? AND yaml <> ?",
                        values))
        return rl_fail(err, RL_ERR_INPUT, NULL, "the store has another definition of the unit '%s'",
                       parts[1]);
    if (rl_manifest_run(m,
                        "INSERT INTO definitions VALUES (?, ?, ?) ON CONFLICT DO UPDATE "
                        "SET yaml = excluded.yaml WHERE yaml <> excluded.yaml RETURNING 1",
                        values))
        rl_schema_touch(m);
    return RL_OK;
}

rl_status rl_store_define(rl_store *store, rl_strings definitions, rl_error *err) {
    rl_manifest *m = enter(store);
    rl_status status = RL_OK;
    rl_manifest_begin(m);
    for (size_t i = 0; status == RL_OK && i < definitions.count; i += 3)
        status = define(m, definitions.items + i, err);
    return leave(store, rl_manifest_commit(m, status, err), err);
}

rl_status rl_store_mark(const char **out, rl_arena *arena, rl_store *store, const char *dataset,
                        const char *source, rl_error *err) {
    *out = NULL;
    rl_row *row = RL_SELECT(enter(store), "SELECT mark FROM marks WHERE dataset = ? AND source = ?",
                            rl_words(dataset), rl_words(source));
    while (rl_row_next(row))
        *out = rl_row_words(arena, row, 0);
    return leave(store, RL_OK, err);
}

rl_status rl_store_set_mark(rl_store *store, const char *dataset, const char *source,
                            const char *mark, rl_error *err) {
    RL_RUN(enter(store), "INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", rl_words(dataset),
           rl_words(source), rl_words(mark));
    return leave(store, RL_OK, err);
}

rl_status rl_store_keep(rl_store *store, const char *table, int64_t keep_us, rl_error *err) {
    rl_manifest *m = enter(store);
    bool is_set = table ? RL_RUN(m, "UPDATE tables SET keep_us = ? WHERE name = ? RETURNING 1",
                                 rl_whole(keep_us), rl_words(table))
                        : RL_RUN(m, "UPDATE store SET keep_us = ? RETURNING 1", rl_whole(keep_us));
    return leave(store, is_set ? RL_OK : rl_schema_refuse_table(m, table ? table : "", err), err);
}
