/* Every statement that this layer gives DuckDB. Results live in the arena that is passed, or the
 * reader's. */
#ifndef RL_SOURCE_SCAN_SQL_H
#define RL_SOURCE_SCAN_SQL_H

#include "parquet/footer.h"
#include "source/file_format.h"

typedef struct rl_csv_layout {
    char delimiter;
    int64_t lines_above_header;
    int64_t plain_header_lines; /* to the header's end, if rl_read_csv suits the file; else 0 */
    size_t field_count;
    bool lacks_header, has_multiline_cells;
    /* If there are any, the scan fails at a row that may be empty or these names again. */
    rl_strings header;
    size_t *positions; /* of `reader->names` */
} rl_csv_layout;

/* A column of a Parquet file or a table, by DuckDB's names for it and its type. */
typedef struct rl_typed_column {
    const char *name, *type;
    const rl_parquet_column *stored; /* or NULL */
} rl_typed_column;

/* `columns` holds one for each of `reader->names`. `from` is a table's name or comes from
 * rl_sql_parquet_rows. */
typedef struct rl_typed_rows {
    const char *from;
    rl_typed_column *columns;
} rl_typed_rows;

rl_scan rl_sql_scan_csv(const rl_dataset_reader *reader, rl_compression compression,
                        const rl_csv_layout *layout);
rl_scan rl_sql_scan_jsonl(const rl_dataset_reader *reader, rl_compression compression);
/* `around` goes on either side of the files' rows. */
rl_scan rl_sql_scan_parquet(const rl_dataset_reader *reader, const rl_typed_column *columns,
                            const rl_scan *around);
const char *rl_sql_select_typed(const rl_dataset_reader *reader, const rl_typed_rows *rows);
/* `files` come from rl_sql_file. */
const char *rl_sql_select_files(rl_arena *arena, const rl_scan *scan, rl_strings files);
const char *rl_sql_union(rl_arena *arena, rl_strings selects);

/* A literal by which DuckDB, which takes every path for a glob, finds this file and no other. */
RL_MUST_CHECK rl_status rl_sql_file(const char **out, rl_arena *arena, rl_db *db, const char *path,
                                    rl_error *err);
const char *rl_sql_parquet_rows(rl_arena *arena, const char *file);

/* Rows of (name, type). */
const char *rl_sql_describe(rl_arena *arena, const char *from);
/* Rows of (name as stored, number of children), one for each node of the schema's tree, parents
 * first. */
const char *rl_sql_parquet_schema(rl_arena *arena, const char *file);
/* Makes a table of the distinct cells in one of the spec's columns. */
const char *rl_sql_keep_distinct(rl_arena *arena, const char *table, size_t column,
                                 const char *select);
/* A row if that reading would change any cell of such a table. */
const char *rl_sql_first_untidy_name(rl_arena *arena, const char *table, size_t column,
                                     rl_reading reading);
/* Decodes every cell, for no use but to fail on damage. */
const char *rl_sql_read_everything(const rl_dataset_reader *reader, const rl_typed_rows *rows);
/* The column's first cell that cannot be read, if any, as (row from 1, text, whether it has a NUL).
 */
const char *rl_sql_first_bad_cell(const rl_dataset_reader *reader, const rl_typed_rows *rows,
                                  const rl_source_column *column);

#endif
