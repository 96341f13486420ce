/* Rows that DuckDB holds in their own types: a Parquet file, or a table that an SQL rule made. */
#ifndef RL_SOURCE_TYPED_H
#define RL_SOURCE_TYPED_H

#include "source/scan_sql.h"

/* rl_db_ask about rows that may be damaged. A failure that is their fault is RL_ERR_INPUT, with
 * `complaint` before DuckDB's own words. */
RL_MUST_CHECK rl_status rl_typed_ask(rl_strings *out, const rl_dataset_reader *reader,
                                     const char *sql, const char *complaint, rl_error *err);
/* Finds the spec's columns in `from`. DuckDB renames columns that differ only in case, so `header`
 * may give their true names, in order; else it is NULL. `holder` names the rows in errors. */
RL_MUST_CHECK rl_status rl_typed_describe(rl_typed_rows *out, const rl_dataset_reader *reader,
                                          const char *from, const rl_strings *header,
                                          const char *holder, rl_error *err);
/* Fails with the row, but no location, of the first cell that cannot be read. `noun` is what the
 * rows are of, such as "file". */
RL_MUST_CHECK rl_status rl_typed_check(const rl_dataset_reader *reader, const rl_typed_rows *rows,
                                       const char *noun, rl_error *err);

#endif
