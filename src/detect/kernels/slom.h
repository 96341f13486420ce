/* SLOM, for lanes of doubles. */
#ifndef RL_DETECT_KERNELS_SLOM_H
#define RL_DETECT_KERNELS_SLOM_H

#include "detect/kernels/pointwise.h"

INLINE lanes widened(const float *values) {
    lanes wide = {0};
    _Pragma("GCC unroll 8") for (int lane = 0; lane < LANES; lane++) wide[lane] = values[lane];
    return wide;
}

KERNEL void scaled(void *out, const rl_field_row *row, const rl_rules *rules) {
    const lanes scale = all(rules->scale), fill = all(rules->fill);
    const bool is_narrow = rules->grid.type == RL_FIELD_F32, has_fill = !isnan(rules->fill);
    const void *values = row->versions[0];
    const int64_t count = row->count;
    for (int64_t i = 0; i < count; i += LANES) {
        int64_t start = start_of(i, count);
        lanes x =
            is_narrow ? widened((const float *)values + start) : load((const real *)values + start);
        lanes v = x / scale;
        if (RARELY(has_fill || !every(magnitude(v) <= RL_SLOM_MOST)))
            v = present_only(is_always_present(&x, 0, fill), clamped(v, RL_SLOM_MOST));
        store((real *)out + start, v);
    }
}

/* Of a row's first point. */
typedef struct neighbours {
    const real *centre, *around[2 * RL_AXES];
} neighbours;

INLINE neighbours neighbours_of(const rl_window *window, const rl_rules *rules) {
    const real *centre = window->planes[2];
    int64_t second = rules->grid.dimensions == 1 ? 2 : window->stride;
    return (neighbours){centre,
                        {centre - 1, centre + 1, centre - second, centre + second,
                         window->planes[1], window->planes[3]}};
}

INLINE int most_neighbours(const rl_rules *rules) {
    return rules->grid.dimensions == 1 ? 4 : 2 * rules->axes;
}

/* False if any point is absent: the first term's NaN stays in `largest`, and another's joins the
 * sum. */
INLINE bool distance_without_gaps(lanes *out, const neighbours *near, int64_t i, int n) {
    lanes v = load(near->centre + i), sum = {0};
    lanes largest = magnitude(v - load(near->around[0] + i));
    UNROLLED
    for (int q = 1; q < n; q++) {
        lanes term = magnitude(v - load(near->around[q] + i));
        lanes kept = lesser(largest, term);
        sum = q > 1 ? sum + kept : kept;
        largest = greater(term, largest);
    }
    *out = sum / (real)(n - 1);
    return every(is_present(sum) & is_present(largest));
}

INLINE lanes distance_among_gaps(const neighbours *near, int64_t i, int most) {
    lanes v = load(near->centre + i), sum = {0}, largest = {0}, n = {0};
    UNROLLED
    for (int q = 0; q < most; q++) {
        lanes term = magnitude(v - load(near->around[q] + i));
        n += only(is_present(term), all(1));
        term = greater(term, all(0));
        sum += lesser(term, largest);
        largest = greater(term, largest);
    }
    return present_only(is_present(v), choose(n > 1, sum / (n - 1), largest));
}

INLINE void distances_with(real *out, const rl_window *window, neighbours near, int most) {
    const int64_t count = window->count;
    const uintptr_t coming = window->coming[0];
    for (int64_t i = 0; i < count; i += LANES) {
        ask_for(coming, i);
        lanes d;
        if (RARELY(!distance_without_gaps(&d, &near, i, most)))
            d = distance_among_gaps(&near, i, most);
        store(out + i, d);
    }
}

KERNEL void distances(void *out, const rl_window *scaled, const rl_rules *rules) {
    neighbours near = neighbours_of(scaled, rules);
    if (most_neighbours(rules) == 2)
        distances_with(out, scaled, near, 2);
    else if (most_neighbours(rules) == 4)
        distances_with(out, scaled, near, 4);
    else
        distances_with(out, scaled, near, 6);
}

INLINE lanes slom_scores(const neighbours *near, int64_t i, int most) {
    const lanes one = all(1);
    lanes d = load(near->centre + i), sum = {0}, n = {0};
    UNROLLED
    for (int q = 0; q < most; q++) {
        lanes other = load(near->around[q] + i);
        sum += greater(other, all(0));
        n += only(is_present(other), one);
    }
    lanes mean = (sum + d) / (n + 1);
    lanes balance = only(d > mean, one) - only(d < mean, one);
    UNROLLED
    for (int q = 0; q < most; q++) {
        lanes other = load(near->around[q] + i);
        balance += only(other > mean, one) - only(other < mean, one);
    }
    lanes sway = greater(only(n > 1, magnitude(balance)), one);
    return d * (sway / (greater(n - 1, one) * (1 + sum / greater(n, one))));
}

/* c, where no point is absent. Masks are -1, and count in the last digits of a large double. */
INLINE lanes sway_without_gaps(const neighbours *near, int64_t i, int n, lanes mean) {
    const lanes large = all(0x1.8p52);
    lanes d = load(near->centre + i);
    mask balance = (mask)large + (d > mean) - (d < mean);
    UNROLLED
    for (int q = 0; q < n; q++) {
        lanes other = load(near->around[q] + i);
        balance += (other > mean) - (other < mean);
    }
    return greater(magnitude((lanes)balance - large), all(1));
}

INLINE lanes sum_around(const neighbours *near, int64_t i, int n) {
    lanes sum = load(near->around[0] + i);
    UNROLLED
    for (int q = 1; q < n; q++)
        sum += load(near->around[q] + i);
    return sum;
}

/* By pairs, which is quicker, and rounds otherwise. */
INLINE lanes rough_sum_around(const neighbours *near, int64_t i, int n) {
    lanes sum = load(near->around[0] + i) + load(near->around[1] + i);
    UNROLLED
    for (int q = 2; q < n; q += 2)
        sum += load(near->around[q] + i) + load(near->around[q + 1] + i);
    return sum;
}

/* A score is d c n / ((n - 1) (sum + n)). NaN beside an absent point, which passes no sieve. */
INLINE bool stays_under(lanes bar, lanes d, lanes sway, lanes sum, int n) {
    return every(d * sway <= bar * ((n - 1.0) / n) * (sum + (real)n));
}

/* A score is at most d while c < n. For c to be more, the mean must round to one side of every
 * distance, so they are all but equal; and even then it is at most 3 d. That holds among gaps too.
 */
INLINE mask is_plainly_under(lanes bar, const neighbours *near, int64_t i) {
    lanes d = load(near->centre + i);
    mask is_uneven = magnitude(d - load(near->around[0] + i)) > bar * 0x1p-40;
    return (d <= bar * 0.33) | ((d <= bar) & is_uneven);
}

/* Three sieves, each finer and dearer: by d alone, with c at its most, and with c. What one leaves
 * follows no pattern that a branch predictor could learn, so it is noted for 64 vectors at a time.
 */
INLINE void slom_with(rl_finding *highest, const rl_window *window, neighbours near, int n) {
    const int64_t count = window->count;
    lanes bar = just_under(highest);
    for (int64_t first = 0; first < count; first += 64 * LANES) {
        int64_t vectors = count - first < 64 * LANES ? (count - first + LANES - 1) / LANES : 64;
        uint64_t left = 0;
        for (int64_t i = first + (vectors - 1) * LANES; i >= first; i -= LANES)
            left = 2 * left + !every(is_plainly_under(bar, &near, i));
        for (uint64_t rest = left; rest; rest &= rest - 1) {
            int64_t bit = __builtin_ctzll(rest), i = first + bit * LANES;
            lanes d = load(near.centre + i), sum = rough_sum_around(&near, i, n);
            left ^= (uint64_t)stays_under(bar, d, all(n + 1), sum, n) << bit;
        }
        for (; left; left &= left - 1) {
            int64_t i = first + __builtin_ctzll(left) * LANES;
            lanes d = load(near.centre + i), sum = sum_around(&near, i, n);
            lanes sway = sway_without_gaps(&near, i, n, (sum + d) / (n + 1.0));
            if (RARELY(!stays_under(bar, d, sway, sum, n)) && !every(~is_present(d))) {
                raise_to(highest, slom_scores(&near, i, n), window->at, i, count);
                bar = just_under(highest);
            }
        }
    }
}

KERNEL void slom(rl_finding *highest, const rl_window *distances, const rl_rules *rules) {
    neighbours near = neighbours_of(distances, rules);
    if (most_neighbours(rules) == 2)
        slom_with(highest, distances, near, 2);
    else if (most_neighbours(rules) == 4)
        slom_with(highest, distances, near, 4);
    else
        slom_with(highest, distances, near, 6);
}

#endif
