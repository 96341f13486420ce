#include "kernel/series.h"

/* How far a seek walks before it gives up on its guess: two or three cache lines. */
enum { WALK_LIMIT = 8 };

/* Unsigned, since two times can be further apart than an int64_t holds. */
static uint64_t distance(int64_t earlier, int64_t later) {
    return (uint64_t)later - (uint64_t)earlier;
}

static bool is_after(const rl_series *series, size_t index, int64_t time) {
    return rl_series_at(series, index)->time > time;
}

/* Where `time` would be if the samples were evenly spaced, as most nearly are. */
static size_t estimate(const rl_series *series, int64_t time) {
    size_t last = series->count - 1;
    int64_t start = rl_series_at(series, 0)->time;
    int64_t end = rl_series_at(series, last)->time;
    if (time <= start || time >= end)
        return time <= start ? 0 : last;
    return (size_t)((double)distance(start, time) / (double)distance(start, end) * (double)last);
}

/* A binary search of a whole series misses the cache at almost every step. This one first brackets
 * the answer with doubling strides from the estimate, so its cost follows the estimate's error. */
static size_t search(const rl_series *series, int64_t time) {
    size_t low = estimate(series, time);
    size_t high = low;
    for (size_t stride = 1; low > 0 && is_after(series, low - 1, time); stride *= 2) {
        high = low - 1;
        low = low > stride ? low - stride : 0;
    }
    for (size_t stride = 1; high < series->count && !is_after(series, high, time); stride *= 2) {
        low = high + 1;
        high = series->count - high > stride ? high + stride : series->count;
    }
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (is_after(series, middle, time))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

size_t rl_series_seek(const rl_series *series, size_t guess, int64_t time) {
    if (guess == 0 || !is_after(series, guess - 1, time))
        for (size_t position = guess; position < guess + WALK_LIMIT; position++)
            if (position == series->count || is_after(series, position, time))
                return position;
    return search(series, time);
}

bool rl_series_interpolate(double *out, const rl_series *series, size_t position, int64_t time,
                           int64_t window) {
    uint64_t reach = window > 0 ? (uint64_t)window : 0;
    const rl_sample *before = position > 0 ? rl_series_at(series, position - 1) : NULL;
    const rl_sample *after = position < series->count ? rl_series_at(series, position) : NULL;
    bool has_before = before && distance(before->time, time) < reach;
    bool has_after = after && distance(time, after->time) < reach;

    if (has_before && has_after && before->time != time) {
        double share =
            (double)distance(before->time, time) / (double)distance(before->time, after->time);
        *out = before->value + (after->value - before->value) * share;
    } else if (has_before) {
        *out = before->value;
    } else if (has_after) {
        *out = after->value;
    }
    return has_before || has_after;
}

/* The grouping of the sums matters. Large values are near each other, so their difference is exact,
 * and only then is there room for the residues. The plain SQL forms group them in the same way. */
rl_increase rl_series_increase(const rl_series *series, size_t index, rl_modulus modulus) {
    const rl_sample *from = rl_series_at(series, index);
    const rl_sample *to = rl_series_at(series, index + 1);
    double residue = series->is_counter ? to->residue[0] - from->residue[0] : 0;

    double rise = (to->value - from->value) + residue;
    if (rise >= 0)
        return (rl_increase){.value = rise, .is_known = true};
    rise = (to->value + (modulus.value - from->value)) + (residue + modulus.residue);
    bool wrapped = rise >= 0 && rise < modulus.value / 2;
    return (rl_increase){.value = wrapped ? rise : 0, .fell = true, .is_known = wrapped};
}
