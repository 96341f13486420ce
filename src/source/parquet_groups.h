/* The row groups of plain Parquet files, if each column's pages can be read as they are stored. */
#ifndef RL_SOURCE_PARQUET_GROUPS_H
#define RL_SOURCE_PARQUET_GROUPS_H

#include "kernel/flow.h"
#include "parquet/footer.h"
#include "source/source.h"

enum { RL_MOST_PAGED_COLUMNS = 16 }; /* since each thread holds a page of each */

/* Columns are in a stock's order: the time, the values, the key. */
typedef struct rl_parquet_group {
    const char *path;
    const rl_source_column *columns[RL_MOST_PAGED_COLUMNS];
    const rl_parquet_chunk *chunks;
    double per_second;
} rl_parquet_group;

typedef struct rl_parquet_groups {
    int64_t from_us, to_us; /* groups that lie outside these are left out */
    RL_ARRAY(rl_parquet_group) groups;
    size_t rows, column_count, first_key;
    bool may_lack_time;
    bool has_residues; /* else all are proven 0, and have no columns */
    rl_positions
        slots; /* for each of the source's values, its number among the columns' or RL_ZEROS */
} rl_parquet_groups;

/* False if there are no files, if any is unusual, or once `db` is cancelled. */
bool rl_parquet_groups_list(rl_parquet_groups *out, rl_arena *arena, const rl_plain_parquet *plain,
                            const rl_db *db);

#endif
