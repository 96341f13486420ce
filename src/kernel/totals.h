/* Running totals of values, and a table of them by group and time. */
#ifndef RL_KERNEL_TOTALS_H
#define RL_KERNEL_TOTALS_H

#include "kernel/flow.h"

typedef struct rl_total {
    int64_t rows, count; /* the second of those that have a value */
    double sum, min, max;
} rl_total;

#define RL_NO_TOTAL ((rl_total){.min = INFINITY, .max = -INFINITY})

static inline void rl_total_add(rl_total *total, double value) {
    total->rows++;
    if (isnan(value))
        return;
    total->count++;
    total->sum += value;
    total->min = value < total->min ? value : total->min;
    total->max = value > total->max ? value : total->max;
}

void rl_total_add_all(rl_total *total, const double *values, size_t count);

/* Adds the values from `first` on whose times, which are in order, are before `end`. Gives the
 * position after them. */
static inline size_t rl_total_add_until(rl_total *total, const int64_t *times, const double *values,
                                        size_t first, size_t count, int64_t end) {
    enum { FEW = 8 };
    if (count - first <= FEW || times[first + FEW] >= end) {
        for (; first < count && times[first] < end; first++)
            rl_total_add(total, values[first]);
        return first;
    }
    size_t last = times[count - 1] < end ? count : first;
    for (size_t left = count - last; left > 1; left -= left / 2)
        last += times[last + left / 2 - 1] < end ? left / 2 : 0;
    rl_total_add_all(total, values + first, last - first);
    return last;
}

/* With each of the part's values times `share`. */
static inline void rl_total_merge(rl_total *total, const rl_total *part, double share) {
    total->rows += part->rows;
    if (!part->count)
        return;
    total->count += part->count;
    total->sum += part->sum * share;
    total->min = part->min * share < total->min ? part->min * share : total->min;
    total->max = part->max * share > total->max ? part->max * share : total->max;
}

typedef struct rl_total_key {
    int64_t number; /* of a stretch of time */
    uint32_t group, taken;
} rl_total_key;

typedef struct rl_keyed_total {
    rl_total_key key;
    int64_t start; /* of its bucket, for the owner to set */
    rl_total total;
} rl_keyed_total;

/* A hash table for one thread. The owner sets the first three, and frees `slots`. */
typedef struct rl_totals {
    rl_workspace *workspace;
    size_t most_bytes;
    bool is_dense; /* a group's numbers mostly follow each other, and are then kept side by side */

    bool is_full;
    rl_keyed_total *slots; /* one that has no rows is free */
    size_t count, slot_count;
} rl_totals;

/* The caller adds rows to it before the next call. NULL after failing, or if the table is full. */
rl_keyed_total *rl_totals_find(rl_totals *table, rl_total_key key);
/* Adds `other` to the table, and frees it. */
void rl_totals_absorb(rl_totals *table, rl_totals *other);
/* Moves the totals to the first slots, after which none can be found. */
void rl_totals_pack(rl_totals *table);

/* Numbers in `groups` the flow's keys as cut down to `by`, and gives each key's number. NULL after
 * failing. */
uint32_t *rl_number_groups(rl_key_index *groups, const rl_flow *flow, rl_positions by);

#endif
