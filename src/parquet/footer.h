/* What a Parquet file's footer says of its columns. DuckDB can tell the same, but takes
 * milliseconds for a narrow file and seconds for a wide one with many row groups. */
#ifndef RL_PARQUET_FOOTER_H
#define RL_PARQUET_FOOTER_H

#include "base/text.h"

#include <stdint.h>

/* How values are stored, by Parquet's numbers. There are others. */
typedef enum rl_parquet_type {
    RL_PARQUET_INT32 = 1,
    RL_PARQUET_INT64,
    RL_PARQUET_FLOAT = 4,
    RL_PARQUET_DOUBLE,
    RL_PARQUET_BYTES,
} rl_parquet_type;

static inline bool rl_parquet_is_whole(rl_parquet_type type) {
    return type == RL_PARQUET_INT32 || type == RL_PARQUET_INT64;
}

/* What they stand for. */
typedef enum rl_parquet_meaning {
    RL_PARQUET_AS_STORED, /* if a number, a signed one with no scale */
    RL_PARQUET_TEXT,
    RL_PARQUET_INSTANT,
    RL_PARQUET_LOCAL_TIME, /* or a date */
    RL_PARQUET_OTHER,
} rl_parquet_meaning;

typedef struct rl_parquet_statistics {
    bool may_be_null;
    double least, greatest; /* bounds of what is stored, NaN apart; they may be infinite */
} rl_parquet_statistics;

typedef struct rl_parquet_column {
    rl_slice name;
    rl_parquet_type type;
    rl_parquet_meaning meaning;
    double per_second; /* of a timestamp or a date; else 0 */
    bool is_nested, is_optional;
    rl_parquet_statistics statistics; /* over all row groups */
} rl_parquet_column;

typedef struct rl_parquet_footer {
    rl_slice schema;     /* still encoded; files that agree in it have the same columns and types */
    rl_slice row_groups; /* likewise */
    RL_ARRAY(rl_parquet_column) columns;
} rl_parquet_footer;

/* These leave `out` zero and give false if they cannot, for any reason: DuckDB will name it. */
bool rl_parquet_footer_read(rl_parquet_footer *out, rl_arena *arena, const char *path);
/* `out` borrows from `bytes`. */
bool rl_parquet_footer_parse(rl_parquet_footer *out, rl_arena *arena, rl_slice bytes);
/* Of the column at the top level that has this name; or NULL. */
const rl_parquet_column *rl_parquet_footer_column(const rl_parquet_footer *footer,
                                                  const char *name);

/* One column in one row group. Its numbers are as the footer has them, and may be nonsense. */
typedef struct rl_parquet_chunk {
    rl_parquet_type type;
    bool is_optional;
    int64_t codec, rows;
    int64_t offset, bytes; /* of its pages; a negative offset if they are in another file */
    rl_parquet_statistics statistics;
} rl_parquet_chunk;

typedef RL_ARRAY(rl_parquet_chunk) rl_parquet_chunks;

/* For each row group in turn, the chunks of `count` of the footer's own columns. */
rl_parquet_chunks rl_parquet_footer_chunks(rl_arena *arena, const rl_parquet_footer *footer,
                                           const rl_parquet_column *const *columns, size_t count);

#endif
