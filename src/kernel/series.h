/* What can be read from neighbouring samples. Times are any int64_t. */
#ifndef RL_KERNEL_SERIES_H
#define RL_KERNEL_SERIES_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rl_series_sample {
    int64_t time;
    double value;
} rl_series_sample;

/* Unsigned, since two times can be further apart than an int64_t holds. */
static inline uint64_t rl_distance(int64_t earlier, int64_t later) {
    return (uint64_t)later - (uint64_t)earlier;
}

/* The value at `time`, from the last sample at or before it and the first after it, each if it is
 * there and closer than `window`: on the line between two, or that of the only one. Else NaN. */
static inline double rl_interpolate(const rl_series_sample *before, const rl_series_sample *after,
                                    int64_t time, int64_t window) {
    uint64_t reach = window > 0 ? (uint64_t)window : 0;
    bool has_before = before && rl_distance(before->time, time) < reach;
    bool has_after = after && rl_distance(time, after->time) < reach;
    if (!has_before || !has_after || before->time == time)
        return has_before ? before->value : has_after ? after->value : NAN;
    double share =
        (double)rl_distance(before->time, time) / (double)rl_distance(before->time, after->time);
    return before->value + (after->value - before->value) * share;
}

/* A counter's reading or its modulus: a double, and what rounding to that took from it. */
typedef struct rl_count {
    double value, residue;
} rl_count;

typedef struct rl_increase {
    double value; /* NaN after a reset: a fall that wrapping does not explain */
    bool fell;
} rl_increase;

/* A modulus of zero is none.
 *
 * The grouping of the sums matters. Large values are near each other, so their difference is exact,
 * and only then is there room for the residues. The plain SQL forms group them in the same way. */
static inline rl_increase rl_increase_between(rl_count from, rl_count to, rl_count modulus) {
    double residue = to.residue - from.residue;
    double rise = (to.value - from.value) + residue;
    if (rise >= 0)
        return (rl_increase){rise, false};
    rise = (to.value + (modulus.value - from.value)) + (residue + modulus.residue);
    return (rl_increase){rise >= 0 && rise < modulus.value / 2 ? rise : NAN, true};
}

/* Samples whose times strictly increase. */
typedef struct rl_series {
    rl_series_sample *samples;
    size_t count;
} rl_series;

/* How many samples are at or before `time`. `guess` is at most the count; the answer comes in
 * constant time if it is `guess` or a little more, else by binary search. */
size_t rl_series_seek(const rl_series *series, size_t guess, int64_t time);

#endif
