/* One series, and what can be read from it. Times are any int64_t. */
#ifndef RL_KERNEL_SERIES_H
#define RL_KERNEL_SERIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rl_sample {
    int64_t time;
    double value;
    /* A counter's sample has one: what rounding to a double took from the value. Gauges, which are
     * most of the data, save a third of their memory by having none. */
    double residue[];
} rl_sample;

/* The functions below need the times to be strictly increasing: see kernel/tidy.h. */
typedef struct rl_series {
    void *samples;
    size_t count;
    bool is_counter;
} rl_series;

static inline size_t rl_sample_size(bool is_counter) {
    return sizeof(rl_sample) + (is_counter ? sizeof(double) : 0);
}

static inline rl_sample *rl_series_at(const rl_series *series, size_t index) {
    return (void *)((char *)series->samples + index * rl_sample_size(series->is_counter));
}

/* How many samples are at or before `time`. `guess` is at most the count; the answer comes in
 * constant time if it is `guess` or a little more, else by binary search. */
size_t rl_series_seek(const rl_series *series, size_t guess, int64_t time);

/* The value at `time`, from the samples around it that are closer than `window`: on the line
 * between two, or that of the only one. False with none. `position` is from rl_series_seek. */
bool rl_series_interpolate(double *out, const rl_series *series, size_t position, int64_t time,
                           int64_t window);

/* Where a counter wraps. Zero for one that does not. */
typedef struct rl_modulus {
    double value, residue;
} rl_modulus;

typedef struct rl_increase {
    double value;
    bool fell;
    bool is_known; /* false after a reset: a fall that wrapping does not explain */
} rl_increase;

/* From sample `index` to the next. */
rl_increase rl_series_increase(const rl_series *series, size_t index, rl_modulus modulus);

#endif
