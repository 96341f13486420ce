/* A table of a store as a source. All that one database reads of a store is from one snapshot. */
#ifndef RL_SOURCE_STORED_H
#define RL_SOURCE_STORED_H

#include "db/supply.h"

#include "source/file_format.h"
#include "store/slab.h"

typedef struct rl_stored_source {
    rl_supply supply; /* first, so that a pass can find the rest */
    rl_db *db;
    rl_source_columns columns;
    const rl_store_field **fields; /* one for each column */
    rl_lookup lookup;
    rl_slab_list slabs;
} rl_stored_source;

/* As rl_source_open. It reads no rows. */
RL_MUST_CHECK rl_status rl_open_stored_rows(rl_source *source, rl_arena *arena,
                                            const rl_dataset_reader *reader, rl_error *err);

/* stored_cells.c. One cell in the column's reading; missing if it cannot be read so. */
rl_cell rl_stored_cell(rl_arena *arena, const rl_source_column *column, const rl_slab_rows *rows,
                       rl_slab_cells cells, size_t row);
/* Every row's in a reading of numbers, with NaN for missing. */
void rl_stored_numbers(double *out, const rl_source_column *column, const rl_slab_rows *rows,
                       rl_slab_cells cells);

/* stored_samples.c. As rl_source_hold. */
const rl_flow *rl_stored_hold(const rl_stored_source *source, int64_t offset_us, bool only_totals);

#endif
