/* A slab's rows, each once and as last written, sorted by series and then time. They are read a
 * column at a time, so the width of a table costs no memory. One thread at a time.
 *
 * Cells in a damaged chunk are left out, and the snapshot is told. */
#ifndef RL_STORE_SLAB_H
#define RL_STORE_SLAB_H

#include "store/lookup.h"

/* One for each row. A text's word is its number in the slab's `texts`. */
typedef struct rl_slab_cells {
    uint8_t *types;
    uint64_t *words;
} rl_slab_cells;

typedef struct rl_slab_series {
    const uint32_t *keys; /* for each of the slab's, the number of its text; 0 is the empty one */
    size_t first_row, rows;
} rl_slab_series;

typedef struct rl_slab_rows {
    size_t count;
    const int64_t *clocks;
    rl_store_fields keys; /* the table's, with its lead first */
    RL_ARRAY(rl_slab_series) series;
    rl_index texts;
} rl_slab_rows;

/* It keeps its memory from slab to slab. */
typedef struct rl_slab_reader rl_slab_reader;

/* NULL if memory ran out. */
rl_slab_reader *rl_slab_reader_create(void);
/* Accepts NULL. */
void rl_slab_reader_destroy(rl_slab_reader *reader);

/* The rows last until the next slab is opened. */
RL_MUST_CHECK rl_status rl_slab_open(const rl_slab_rows **out, rl_slab_reader *reader,
                                     const rl_slab *slab, rl_error *err);
/* One of the lookup's fields. The cells last until the next call. */
RL_MUST_CHECK rl_status rl_slab_column(rl_slab_cells *out, rl_slab_reader *reader,
                                       const rl_store_field *field, rl_error *err);

#endif
