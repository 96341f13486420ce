/* The setting `long` in SQL, for rows that only DuckDB reads: a column for each metric. */
#ifndef RL_SOURCE_LONG_TABLE_H
#define RL_SOURCE_LONG_TABLE_H

#include "source/file_format.h"

/* Gives the SQL to put around a table's name, and adds the metrics to `header`, the names of that
 * table's columns. Without `long` it changes nothing. Rows of other metrics are left out, unless
 * the reader has no census, as when rows are numbered in the search for a fault. */
RL_MUST_CHECK rl_status rl_long_widen(rl_scan *out, rl_strings *header,
                                      const rl_dataset_reader *reader, const char *from,
                                      const char *path, rl_error *err);

#endif
