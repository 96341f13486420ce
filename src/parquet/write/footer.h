/* The end of a Parquet file of flat, optional columns. The file starts with RL_PARQUET_MAGIC, and
 * its chunks may lie in any order. */
#ifndef RL_PARQUET_WRITE_FOOTER_H
#define RL_PARQUET_WRITE_FOOTER_H

#include "parquet/write/chunk.h"

#define RL_PARQUET_MAGIC "PAR1"

typedef struct rl_parquet_written {
    const char *name;
    rl_parquet_kind kind;
    rl_parquet_summary *chunks; /* one for each row group */
} rl_parquet_written;

typedef RL_ARRAY(rl_parquet_written) rl_parquet_columns;

/* There is at least one column. `metadata` holds each key, then its value. */
rl_slice rl_parquet_footer_bytes(rl_arena *arena, rl_parquet_columns columns, size_t groups,
                                 rl_strings metadata);

#endif
