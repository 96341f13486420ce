#include "database/fetch.h"

#include "database/time_filter.h"
#include "sql/quote.h"

struct rl_fetching {
    rl_database *database;
    const rl_fetch *fetch;
    const char *from;
    rl_sql_columns columns;
};

/* The line breaks let a query end in a comment. */
static const char *from_sql(rl_database *database, const rl_fetch *fetch) {
    if (fetch->table)
        return database->driver->table_sql(&database->arena, fetch->table);
    rl_slice query = rl_slice_trim(rl_slice_of(fetch->query));
    rl_slice_strip_end(&query, ";");
    return rl_format(&database->arena, "(\n%s\n)", rl_copy(&database->arena, query));
}

rl_status rl_fetch_prepare(rl_fetching **out, rl_strings *header, rl_database *database,
                           const rl_fetch *fetch, rl_error *err) {
    rl_arena *arena = &database->arena;
    if (!fetch->table == !fetch->query)
        return rl_fail(err, RL_ERR_INPUT, NULL, "a database needs either 'table' or 'query'");
    rl_fetching *rows = *out = RL_NEW(arena, rl_fetching);
    *rows = (rl_fetching){.database = database, .fetch = fetch, .from = from_sql(database, fetch)};
    rl_status status = database->driver->describe(
        &rows->columns, database, rl_format(arena, "SELECT * FROM %s AS r", rows->from),
        fetch->table, err);
    *header = (rl_strings){0};
    RL_EACH (column, rows->columns)
        RL_PUSH(arena, header, column->name);
    if (fetch->choice.is_grouped) {
        RL_PUSH(arena, header, RL_SERIES_TAG);
        RL_PUSH(arena, header, RL_SERIES_ROWS);
    }
    return status;
}

static rl_sql_column column_named(const rl_fetching *rows, const char *name) {
    RL_EACH (column, rows->columns)
        if (rl_equal(column->name, name))
            return *column;
    return (rl_sql_column){.name = name};
}

/* The column in a spelling that the sink reads. */
static const char *cell_sql(rl_fetching *rows, const char *name, rl_cell_kind kind) {
    rl_arena *arena = &rows->database->arena;
    rl_sql_column column = column_named(rows, name);
    const char *sql = rl_column_sql(arena, name);
    if (column.is_range)
        return rl_format(arena, "nullif(%s, 'empty')", sql);
    switch (column.type) {
    case RL_COLUMN_INSTANT:
    case RL_COLUMN_LOCAL:
        return rl_format(arena, "CASE WHEN isfinite(%1$s) THEN %1$s END", sql);
    case RL_COLUMN_FLAG:
        return rl_format(arena, "%s::%s", sql, kind == RL_CELL_NUMBER ? "integer" : "text");
    case RL_COLUMN_ARRAY:
        return rl_format(arena, "array_to_json(%s)", sql);
    default:
        return sql;
    }
}

/* A key as something that groups only cells of one spelling, whatever its type and collation. */
static const char *key_sql(rl_fetching *rows, const char *name) {
    return rl_format(&rows->database->arena,
                     rows->database->options.kind == RL_POSTGRES ? "concat(%s) COLLATE \"C\""
                                                                 : "ifnull(%s, '') COLLATE BINARY",
                     cell_sql(rows, name, RL_CELL_TEXT));
}

/* The bars keep blanks at its ends from being dropped. */
static const char *tag_sql(rl_fetching *rows) {
    rl_text sql = {.arena = &rows->database->arena};
    rl_text_add(&sql, "('|'");
    RL_EACH (name, rows->fetch->choice.series)
        rl_text_add(&sql, " || %s || '|'", key_sql(rows, *name));
    rl_text_add(&sql, ")");
    return rl_text_get(&sql);
}

static const char *grouping_sql(rl_fetching *rows, const rl_sink *sink) {
    rl_arena *arena = &rows->database->arena;
    rl_strings cells = {0};
    rl_strings groups = {0};
    RL_EACH (slot, sink->slots) {
        bool is_count = rl_equal(slot->field, RL_SERIES_ROWS);
        RL_PUSH(arena, &cells,
                is_count                               ? "count(*)"
                : rl_equal(slot->field, RL_SERIES_TAG) ? tag_sql(rows)
                                                       : key_sql(rows, slot->field));
        if (!is_count)
            RL_PUSH(arena, &groups, rl_format(arena, "%zu", cells.count));
    }
    if (groups.count == cells.count) /* which SQLite does without sorting every row */
        return rl_format(arena, "SELECT DISTINCT %s FROM %s AS r", rl_join(arena, cells, ", "),
                         rows->from);
    return rl_format(arena, "SELECT %s FROM %s AS r GROUP BY %s", rl_join(arena, cells, ", "),
                     rows->from, rl_join(arena, groups, ", "));
}

static rl_strings conditions(rl_fetching *rows) {
    rl_arena *arena = &rows->database->arena;
    const rl_row_choice *choice = &rows->fetch->choice;
    rl_strings all = {0};
    const char *times = !choice->time.name ? NULL
                                           : rl_time_filter(arena, rows->fetch,
                                                            column_named(rows, choice->time.name),
                                                            column_named(rows, choice->end.name));
    if (times)
        RL_PUSH(arena, &all, rl_format(arena, "(%s)", times));
    rl_strings tags = {0};
    RL_EACH (tag, choice->tags)
        RL_PUSH(arena, &tags, rl_sql_string(arena, *tag));
    if (tags.count)
        RL_PUSH(arena, &all,
                rl_format(arena, "%s IN (%s)", tag_sql(rows), rl_join(arena, tags, ", ")));
    return all;
}

static const char *selecting_sql(rl_fetching *rows, const rl_sink *sink) {
    rl_arena *arena = &rows->database->arena;
    rl_strings cells = {0};
    RL_EACH (slot, sink->slots)
        RL_PUSH(arena, &cells, cell_sql(rows, slot->field, slot->kind));
    rl_strings tests = conditions(rows);
    return rl_format(arena, "SELECT %s FROM %s AS r%s%s",
                     cells.count ? rl_join(arena, cells, ", ") : "1", rows->from,
                     tests.count ? " WHERE " : "", rl_join(arena, tests, " AND "));
}

static rl_status give(void *context, const rl_slice *cells, rl_error *err) {
    rl_sink *sink = context;
    for (size_t i = 0; i < sink->slots.count; i++)
        rl_sink_set(sink, i, cells[i]);
    return rl_sink_emit(sink, 0, err);
}

rl_status rl_fetch_rows(rl_sink *sink, rl_fetching *rows, rl_error *err) {
    RL_EACH (slot, sink->slots)
        slot->is_found = true;
    const char *sql = (rows->fetch->choice.is_grouped ? grouping_sql : selecting_sql)(rows, sink);
    return rows->database->driver->run(rows->database, sql, give, sink, err);
}
