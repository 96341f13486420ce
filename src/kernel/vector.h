/* Columns as they come from SQL, some rows at a time. */
#ifndef RL_KERNEL_VECTOR_H
#define RL_KERNEL_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RL_VECTOR_ROWS = 2048 };

/* An rl_key_part, an int64_t or a double. */
typedef enum rl_vector_type { RL_VECTOR_TEXT, RL_VECTOR_WHOLE, RL_VECTOR_REAL } rl_vector_type;

typedef struct rl_vector {
    rl_vector_type type;
    const void *data;         /* garbage in a null row */
    const uint64_t *validity; /* a bit for each row that is not null; NULL if none is */
} rl_vector;

static inline bool rl_vector_is_null(const rl_vector *vector, size_t row) {
    return vector->validity && !(vector->validity[row / 64] >> (row % 64) & 1);
}

static inline int64_t rl_vector_whole(const rl_vector *vector, size_t row, int64_t for_null) {
    return rl_vector_is_null(vector, row) ? for_null : ((const int64_t *)vector->data)[row];
}

static inline double rl_vector_real(const rl_vector *vector, size_t row, double for_null) {
    return rl_vector_is_null(vector, row) ? for_null : ((const double *)vector->data)[row];
}

/* Takes up to RL_VECTOR_ROWS rows of a query's result. False asks for no more. */
typedef bool rl_consumer(void *context, const rl_vector *columns, size_t rows);

#endif
