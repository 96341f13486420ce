/* The SQL that reads one cell of a column, whatever type DuckDB holds it in. */
#ifndef RL_SOURCE_CELL_SQL_H
#define RL_SOURCE_CELL_SQL_H

#include "parquet/footer.h"
#include "source/file_format.h"

/* Types, as far as they are read differently. */
typedef enum rl_value_kind {
    RL_VALUE_TEXT,
    RL_VALUE_BYTES,
    RL_VALUE_SMALL_INTEGER, /* a double holds it exactly */
    RL_VALUE_INTEGER,
    RL_VALUE_DECIMAL,
    RL_VALUE_REAL,
    RL_VALUE_BOOLEAN,
    RL_VALUE_TIMESTAMP,
    RL_VALUE_LIST,
    RL_VALUE_OTHER,
} rl_value_kind;

/* By DuckDB's name for the type. */
rl_value_kind rl_value_kind_of(const char *type);

/* An SQL expression for a cell. Text needs only `sql`. */
typedef struct rl_sql_cell {
    const char *sql, *type;
    rl_value_kind kind;
    const rl_parquet_column *stored; /* or NULL */
    bool keeps_names;                /* as they are stored */
} rl_sql_cell;

bool rl_sql_cell_is_exact(const rl_sql_cell *c);
bool rl_sql_cell_has_zone(const rl_sql_cell *c);
/* See rl_proven_per_second. */
double rl_sql_cell_per_second(const rl_sql_cell *c, rl_epoch_unit unit);

const char *rl_sql_cell_text(rl_arena *arena, const rl_sql_cell *c);
/* In the column's reading. */
const char *rl_sql_cell_read(const rl_dataset_reader *reader, const rl_source_column *column,
                             const rl_sql_cell *c);

/* The SQL function for each reading of text. */
extern const char *const rl_name_functions[RL_READ_LIST + 1];

#endif
