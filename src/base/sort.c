#include "base/sort.h"

#include <stdlib.h>

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

void rl_sort_numbers(double *numbers, size_t count) {
    if (count > 1)
        qsort(numbers, count, sizeof *numbers, ascending);
}
