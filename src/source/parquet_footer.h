/* What a Parquet file's footer says of its columns. DuckDB can tell the same, but takes
 * milliseconds for a narrow file and seconds for a wide one with many row groups. */
#ifndef RL_SOURCE_PARQUET_FOOTER_H
#define RL_SOURCE_PARQUET_FOOTER_H

#include "base/text.h"

/* A column's statistics, over all row groups. */
typedef struct rl_parquet_statistics {
    rl_slice name;
    bool is_nested;
    bool may_be_null;
    double least, greatest; /* bounds of what is stored, NaN apart; they may be infinite */
    double per_second;      /* of a timestamp or a date; else 0 */
} rl_parquet_statistics;

typedef struct rl_parquet_footer {
    rl_slice schema; /* still encoded; files that agree in it have the same columns and types */
    RL_ARRAY(rl_parquet_statistics) columns;
} rl_parquet_footer;

/* These leave `out` zero and give false if they cannot, for any reason: DuckDB will name it. */
bool rl_parquet_footer_read(rl_parquet_footer *out, rl_arena *arena, const char *path);
/* `out` borrows from `bytes`. */
bool rl_parquet_footer_parse(rl_parquet_footer *out, rl_arena *arena, rl_slice bytes);
/* Of the column at the top level that has this name; or NULL. */
const rl_parquet_statistics *rl_parquet_footer_column(const rl_parquet_footer *footer,
                                                      const char *name);

#endif
