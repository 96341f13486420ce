/* One column of one row group as Parquet's pages, in whichever encoding compresses it best.
 *
 * Only encodings that DuckDB, Arrow and Spark's vectorised reader all know are used. */
#ifndef RL_PARQUET_WRITE_CHUNK_H
#define RL_PARQUET_WRITE_CHUNK_H

#include "parquet/footer.h"

/* What a value's 64 bits are. */
typedef enum rl_parquet_kind {
    RL_PARQUET_KIND_INTEGER,
    RL_PARQUET_KIND_UNSIGNED,
    RL_PARQUET_KIND_REAL,
    RL_PARQUET_KIND_TIME, /* microseconds, UTC */
    RL_PARQUET_KIND_TEXT, /* an index in `texts` */
} rl_parquet_kind;

static inline rl_parquet_type rl_parquet_type_of(rl_parquet_kind kind) {
    return kind == RL_PARQUET_KIND_TEXT   ? RL_PARQUET_BYTES
           : kind == RL_PARQUET_KIND_REAL ? RL_PARQUET_DOUBLE
                                          : RL_PARQUET_INT64;
}

typedef struct rl_parquet_values {
    rl_parquet_kind kind;
    size_t rows;         /* from 1 to the encoder's most */
    const uint8_t *tags; /* a row has a value if its tag is `tag`, and is otherwise null */
    uint8_t tag;
    const uint64_t *words;
    const rl_slice *texts;
} rl_parquet_values;

/* What the footer says of a chunk. */
typedef struct rl_parquet_summary {
    size_t offset; /* in the file; the caller sets it */
    size_t rows, nulls, bytes, unpacked_bytes, dictionary_bytes;
    int encoding;
    rl_slice least,
        greatest; /* as Parquet's statistics have them, or empty; the caller sets them */
} rl_parquet_summary;

typedef struct rl_parquet_encoder rl_parquet_encoder;

/* A thorough one is several times slower, for files that are kept. NULL if memory ran out. */
rl_parquet_encoder *rl_parquet_encoder_create(size_t most_rows, bool is_thorough);
void rl_parquet_encoder_destroy(rl_parquet_encoder *encoder);

/* Gives the pages, which last until the next call; or nothing if memory ran out or the text is past
 * 1 GiB. `position` counts the column's chunks: trials on one chunk decide for the next few. */
rl_slice rl_parquet_encode(rl_parquet_summary *out, rl_parquet_encoder *encoder,
                           const rl_parquet_values *values, size_t position);

#endif
