#include "kernel/series.h"

/* How far a seek walks before it gives up on its guess: two or three cache lines. */
enum { WALK_LIMIT = 8 };

static bool is_after(const rl_series *series, size_t index, int64_t time) {
    return series->samples[index].time > time;
}

/* Where `time` would be if the samples were evenly spaced, as most nearly are. */
static size_t estimate(const rl_series *series, int64_t time) {
    size_t last = series->count - 1;
    int64_t start = series->samples[0].time;
    int64_t end = series->samples[last].time;
    if (time <= start || time >= end)
        return time <= start ? 0 : last;
    return (size_t)((double)rl_distance(start, time) / (double)rl_distance(start, end) *
                    (double)last);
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
