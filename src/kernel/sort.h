/* Rows of words, the first of which is a time, and sorting them by it. */
#ifndef RL_KERNEL_SORT_H
#define RL_KERNEL_SORT_H

#include <stddef.h>
#include <stdint.h>

typedef union rl_word {
    int64_t whole;
    double real;
} rl_word;

/* Stable, and linear where times are about evenly spread. `spare` has room for as many rows, which
 * number under 2^32. */
void rl_sort_rows(rl_word *rows, rl_word *spare, size_t count, size_t width);

#endif
