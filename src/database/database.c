#include "database/driver.h"

#include "sql/quote.h"

#include <time.h>

rl_database_kind rl_database_kind_named(const char *format) {
    return rl_equal(format, "sqlite")     ? RL_SQLITE
           : rl_equal(format, "postgres") ? RL_POSTGRES
                                          : RL_NO_DATABASE;
}

rl_status rl_database_open(rl_database **out, const rl_database_options *options, rl_error *err) {
    rl_arena arena = {0};
    rl_database *database = RL_NEW(&arena, rl_database);
    *database = (rl_database){.arena = arena,
                              .driver = options->kind == RL_SQLITE ? &rl_sqlite_driver
                                                                   : &rl_postgres_driver,
                              .options = *options};
    rl_status status = database->driver->open(database, err);
    *out = status == RL_OK ? database : NULL;
    if (status != RL_OK)
        rl_database_close(database);
    return status;
}

void rl_database_close(rl_database *database) {
    if (!database)
        return;
    database->driver->close(database);
    rl_arena_release(&database->arena);
}

rl_status rl_database_poll(const rl_database *database, rl_error *err) {
    const rl_database_options *options = &database->options;
    if (options->is_cancelled && options->is_cancelled(options->context))
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
    return RL_OK;
}

rl_status rl_database_execute(rl_database *database, const char *sql, rl_error *err) {
    return database->driver->run(database, sql, NULL, NULL, err);
}

typedef struct gathering {
    rl_strings *cells;
    rl_arena *arena;
    size_t width;
} gathering;

static rl_status gather(void *context, const rl_slice *cells, rl_error *err) {
    (void)err;
    gathering *g = context;
    for (size_t i = 0; i < g->width; i++)
        RL_PUSH(g->arena, g->cells, cells[i].data ? rl_copy(g->arena, cells[i]) : NULL);
    return RL_OK;
}

rl_status rl_database_ask(rl_strings *out, rl_database *database, size_t width, const char *sql,
                          rl_error *err) {
    *out = (rl_strings){0};
    gathering g = {out, &database->arena, width};
    return database->driver->run(database, sql, gather, &g, err);
}

const char *rl_database_names(rl_database *database, rl_fields fields) {
    rl_strings names = {0};
    RL_EACH (field, fields)
        RL_PUSH(&database->arena, &names, rl_sql_name(&database->arena, field->name));
    return rl_join(&database->arena, names, ", ");
}

double rl_monotonic_s(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
