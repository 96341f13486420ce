#include "kernel/tidy.h"

#include <stdlib.h>
#include <string.h>

/* Samples merged between two looks at the cancellation flag: about a millisecond. */
enum { MERGE_STRIDE = 1 << 18 };

static int64_t time_at(const rl_series *series, size_t index) {
    return rl_series_at(series, index)->time;
}

static void copy_sample(rl_sample *to, const rl_sample *from, bool is_counter) {
    to->time = from->time;
    to->value = from->value;
    if (is_counter)
        to->residue[0] = from->residue[0];
}

static size_t run_end(const rl_series *series, size_t start) {
    size_t end = start < series->count ? start + 1 : start;
    while (end < series->count && time_at(series, end - 1) <= time_at(series, end))
        end++;
    return end;
}

static void reverse(const rl_series *series, size_t start, size_t end) {
    size_t size = rl_sample_size(series->is_counter);
    char held[sizeof(rl_sample) + sizeof(double)];
    for (; start + 1 < end; start++, end--) {
        memcpy(held, rl_series_at(series, start), size);
        copy_sample(rl_series_at(series, start), rl_series_at(series, end - 1), series->is_counter);
        memcpy(rl_series_at(series, end - 1), held, size);
    }
}

/* A file written newest first would otherwise be the worst case, with every sample a run. Where two
 * rising runs meet there is a fall of two samples, and swapping those would only add runs. */
static void reverse_falling_runs(const rl_series *series) {
    for (size_t start = 0, end; start < series->count; start = end) {
        end = start + 1;
        while (end < series->count && time_at(series, end - 1) > time_at(series, end))
            end++;
        if (end - start > 2)
            reverse(series, start, end);
    }
}

/* Merges the runs [left, middle) and [middle, end) into the same positions of `to`. */
static bool merge(rl_series to, rl_series from, size_t left, size_t middle, size_t end,
                  const atomic_bool *cancelled) {
    size_t right = middle;
    size_t out = left;
    for (; left < middle && right < end; out++) {
        if (out % MERGE_STRIDE == 0 && *cancelled)
            return false;
        /* Arithmetic in place of a branch, which shuffled samples would mispredict. */
        size_t takes_right = time_at(&from, right) < time_at(&from, left);
        size_t next = left + takes_right * (right - left);
        copy_sample(rl_series_at(&to, out), rl_series_at(&from, next), from.is_counter);
        right += takes_right;
        left += 1 - takes_right;
    }
    memcpy(rl_series_at(&to, out), rl_series_at(&from, left < middle ? left : right),
           (end - out) * rl_sample_size(from.is_counter));
    return true;
}

/* Merges the runs in pairs. Returns how many are left, or 0 if cancelled. */
static size_t merge_pairs(rl_series to, rl_series from, const atomic_bool *cancelled) {
    size_t runs = 0;
    for (size_t start = 0, end; start < from.count; start = end, runs++) {
        size_t middle = run_end(&from, start);
        end = run_end(&from, middle);
        if (*cancelled || !merge(to, from, start, middle, end, cancelled))
            return 0;
    }
    return runs;
}

static rl_status sort(rl_series *series, const atomic_bool *cancelled) {
    if (run_end(series, 0) == series->count)
        return RL_OK;
    rl_series spare = *series;
    spare.samples = malloc(series->count * rl_sample_size(series->is_counter));
    if (!spare.samples)
        return RL_ERR_SYSTEM;

    reverse_falling_runs(series);
    size_t runs;
    do {
        runs = merge_pairs(spare, *series, cancelled);
        void *merged = spare.samples;
        spare.samples = series->samples;
        series->samples = merged;
    } while (runs > 1);
    free(spare.samples);
    return runs == 1 ? RL_OK : RL_ERR_CANCELLED;
}

static const rl_sample *largest(const rl_series *series, size_t start, size_t end) {
    const rl_sample *best = rl_series_at(series, start);
    for (size_t i = start + 1; i < end; i++) {
        const rl_sample *other = rl_series_at(series, i);
        if (other->value > best->value ||
            (other->value == best->value && other->residue[0] > best->residue[0]))
            best = other;
    }
    return best;
}

static double mean(const rl_series *series, size_t start, size_t end) {
    double sum = rl_series_at(series, start)->value;
    for (size_t i = start + 1; i < end; i++)
        sum += rl_series_at(series, i)->value;
    return sum / (double)(end - start);
}

/* How many samples at the start have strictly increasing times. */
static size_t tidy_prefix(const rl_series *series) {
    size_t count = series->count > 0;
    while (count < series->count && time_at(series, count - 1) < time_at(series, count))
        count++;
    return count;
}

static void collapse(rl_series *series) {
    size_t kept = tidy_prefix(series) - 1;
    for (size_t start = kept, end; start < series->count; start = end) {
        int64_t time = time_at(series, start);
        end = start + 1;
        while (end < series->count && time_at(series, end) == time)
            end++;

        rl_sample *out = rl_series_at(series, kept++);
        if (series->is_counter) {
            copy_sample(out, largest(series, start, end), true);
        } else {
            out->value = mean(series, start, end);
            out->time = time;
        }
    }
    series->count = kept;
}

rl_status rl_series_tidy(rl_series *series, const atomic_bool *cancelled) {
    if (tidy_prefix(series) == series->count)
        return RL_OK;
    rl_status status = sort(series, cancelled);
    if (status == RL_OK)
        collapse(series);
    return status;
}
