/* What each kind of database supplies. A statement that it rejects is RL_ERR_INPUT. */
#ifndef RL_DATABASE_DRIVER_H
#define RL_DATABASE_DRIVER_H

#include "database/database.h"
#include "rows/cursor.h"

/* A column's type, as far as it decides how to select it and how to test it as a time. */
typedef enum rl_sql_type {
    RL_COLUMN_OTHER,
    RL_COLUMN_INSTANT, /* a timestamp with a zone */
    RL_COLUMN_LOCAL,   /* one without, or a date */
    RL_COLUMN_NUMBER,
    RL_COLUMN_TEXT,
    RL_COLUMN_FLAG,
    RL_COLUMN_ARRAY,
    RL_COLUMN_ANY,       /* SQLite's: each cell has its own type... */
    RL_COLUMN_INDEXABLE, /* ...and comparing the column with a number leaves that a number */
} rl_sql_type;

typedef struct rl_sql_column {
    const char *name;
    rl_sql_type type;
    bool is_range; /* of that type */
} rl_sql_column;

typedef RL_ARRAY(rl_sql_column) rl_sql_columns;

/* Takes a row. A NULL has NULL `data`. Anything but RL_OK ends the statement. */
typedef rl_status rl_row_taker(void *context, const rl_slice *cells, rl_error *err);

typedef struct rl_driver {
    const char *types[RL_TYPE_TIME + 1]; /* for an answer's columns */
    /* Each sets or clears `handle`; close follows even a failed open. */
    rl_status (*open)(rl_database *database, rl_error *err);
    void (*close)(rl_database *database);
    /* A user's name for a table, as SQL. */
    const char *(*table_sql)(rl_arena *arena, const char *table);
    /* Runs one statement. `take` may be NULL. */
    rl_status (*run)(rl_database *database, const char *sql, rl_row_taker *take, void *context,
                     rl_error *err);
    /* The columns of a SELECT, which is not run. `table` is the one that it is all of, or NULL. */
    rl_status (*describe)(rl_sql_columns *out, rl_database *database, const char *sql,
                          const char *table, rl_error *err);

    rl_status (*has_table)(bool *out, rl_database *database, const char *table, rl_error *err);
    /* Makes a table whose columns bear their units as remarks. */
    rl_status (*create)(rl_database *database, const char *table, rl_headings fields,
                        rl_error *err);
    /* The units that `create` recorded for a column, or NULL. */
    rl_status (*units)(const char **out, rl_database *database, const char *table,
                       const char *column, rl_error *err);
    rl_status (*insert)(rl_database *database, const char *table, rl_cursor *rows, rl_error *err);
} rl_driver;

struct rl_database {
    rl_arena arena;
    const rl_driver *driver;
    rl_database_options options;
    void *handle;
};

extern const rl_driver rl_sqlite_driver, rl_postgres_driver;

/* As rl_address_check, for PostgreSQL. */
RL_MUST_CHECK rl_status rl_pq_check_address(const char *server, rl_error *err);

/* Starts the remark on a column that has units. */
#define RL_UNITS_REMARK "units: "

/* Fails with RL_ERR_CANCELLED if the user has asked to stop. */
RL_MUST_CHECK rl_status rl_database_poll(const rl_database *database, rl_error *err);
RL_MUST_CHECK rl_status rl_database_execute(rl_database *database, const char *sql, rl_error *err);
/* The first `width` cells of each row of a small result, one after another; NULL for NULL. They
 * live as long as the connection. */
RL_MUST_CHECK rl_status rl_database_ask(rl_strings *out, rl_database *database, size_t width,
                                        const char *sql, rl_error *err);
/* "a", "b" */
const char *rl_database_names(rl_database *database, rl_headings fields);

#endif
