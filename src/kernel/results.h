/* Rows that a kernel has worked out, described where they lie, for SQL to read. */
#ifndef RL_KERNEL_RESULTS_H
#define RL_KERNEL_RESULTS_H

#include "kernel/key.h"

/* A field of the table's rows. With `keys`, it is a uint32_t that numbers a key, and the column is
 * one part of that key; otherwise an int64_t, or a double that is NaN for null. */
typedef struct rl_results_column {
    rl_vector_type type;
    size_t offset;
    const rl_key_index *keys;
    size_t part;
    bool is_inherited; /* the field is in the row's parent */
} rl_results_column;

typedef struct rl_results {
    const void *rows;
    size_t row_count, row_size;
    RL_ARRAY(rl_results_column) columns;

    /* If there are any, each row starts with a uint32_t that numbers its parent. */
    const void *parents;
    size_t parent_size;
} rl_results;

static inline void rl_results_add(rl_arena *arena, rl_results *table, size_t offset,
                                  rl_vector_type type) {
    RL_PUSH(arena, &table->columns, {.type = type, .offset = offset});
}

/* A column for each part of a key. With no `types`, they are text. */
static inline void rl_results_add_key(rl_arena *arena, rl_results *table, size_t offset,
                                      const rl_key_index *keys, const rl_vector_type *types) {
    for (size_t i = 0; i < keys->width; i++)
        RL_PUSH(arena, &table->columns,
                {types ? types[i] : RL_VECTOR_TEXT, offset, keys, i, false});
}

#endif
