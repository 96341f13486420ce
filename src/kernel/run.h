/* Runs of rows in time order: where they lie, and moving them to disk and back. */
#ifndef RL_KERNEL_RUN_H
#define RL_KERNEL_RUN_H

#include "kernel/sort.h"
#include "kernel/workspace.h"

typedef struct rl_block {
    struct rl_block *next;
    size_t words; /* whole rows */
    rl_word rows[];
} rl_block;

typedef struct rl_row_run {
    rl_block *blocks; /* or NULL, once it is in `file` from byte `offset` on */
    size_t words;
    size_t offset;
    int file;
    uint32_t series;
} rl_row_run;

/* Memory for blocks, taken from the system in huge pages. Zero is empty. */
typedef struct rl_block_pool {
    struct rl_pool_part *newest;
    size_t free_bytes, total_bytes;
} rl_block_pool;

/* Room for `words`, which are far less than a huge page. NULL if memory ran out. */
rl_block *rl_block_pool_take(rl_block_pool *pool, size_t words);
void rl_block_pool_release(rl_block_pool *pool);

/* Copies a run that is in memory to consecutive words, and back. */
void rl_row_run_gather(rl_word *out, const rl_row_run *run);
void rl_row_run_scatter(const rl_row_run *run, const rl_word *words);

/* A nameless file in the workspace's spill folder. Zero is none yet. */
typedef struct rl_spill_file {
    bool is_open;
    int descriptor;
    size_t size;
} rl_spill_file;

/* Moves runs that are in memory to the end of the file. Their blocks are then unused. */
bool rl_spill_file_add(rl_spill_file *file, rl_workspace *workspace, rl_row_run *runs,
                       size_t count);
void rl_spill_file_close(rl_spill_file *file);
/* Reads `words` of a run that is on disk, from word number `first` on. */
bool rl_row_run_read(rl_word *out, rl_workspace *workspace, const rl_row_run *run, size_t first,
                     size_t words);

#endif
