#ifndef RL_BASE_SORT_H
#define RL_BASE_SORT_H

#include <stddef.h>

/* Into ascending order. None may be NaN. */
void rl_sort_numbers(double *numbers, size_t count);

#endif
