#include "database/contents.h"

#include "database/driver.h"
#include "sql/quote.h"

static const char *keep(rl_arena *arena, const char *text) {
    return rl_copy(arena, rl_slice_of(text ? text : ""));
}

static rl_status sample(rl_listed_table *table, rl_arena *arena, rl_database *database,
                        size_t most_rows, rl_error *err) {
    const char *sql = rl_format(&database->arena, "SELECT * FROM %s LIMIT %zu",
                                rl_sql_name(&database->arena, table->name), most_rows);
    rl_sql_columns columns = {0};
    rl_strings cells = {0};
    rl_status status = database->driver->describe(&columns, database, sql, NULL, err);
    if (status == RL_OK)
        status = rl_database_ask(&cells, database, columns.count, sql, err);
    if (status != RL_OK)
        return status;
    RL_EACH (column, columns)
        RL_PUSH(arena, &table->columns, keep(arena, column->name));
    RL_EACH (cell, cells)
        RL_PUSH(arena, &table->cells, keep(arena, *cell));
    return RL_OK;
}

rl_status rl_sqlite_list(rl_listed_tables *out, rl_arena *arena, const rl_database_options *options,
                         size_t most_rows, rl_error *err) {
    *out = (rl_listed_tables){0};
    rl_database *database = NULL;
    rl_strings names = {0};
    rl_status status = rl_database_open(&database, options, err);
    if (status == RL_OK)
        status = rl_database_ask(&names, database, 1,
                                 "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
                                 "AND name NOT GLOB 'sqlite_*' ORDER BY type, name",
                                 err);
    for (size_t i = 0; status == RL_OK && i < names.count; i++) {
        rl_listed_table table = {.name = keep(arena, names.items[i])};
        rl_error fault;
        status = sample(&table, arena, database, most_rows, &fault);
        if (status == RL_ERR_INPUT) { /* such as a view of a table that has gone */
            table.fault = keep(arena, fault.message);
            status = RL_OK;
        } else if (status != RL_OK) {
            *err = fault;
        }
        RL_PUSH(arena, out, table);
    }
    rl_database_close(database);
    return status;
}
