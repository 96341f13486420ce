/* Predict's score. */
#ifndef RL_DETECT_KERNELS_PREDICT_H
#define RL_DETECT_KERNELS_PREDICT_H

#include "detect/kernels/lanes.h"

/* The points `step` along an axis from those at `i`. */
INLINE lanes beside(const rl_window *window, int64_t i, int axis, int step) {
    if (axis == 2)
        return load((const real *)window->planes[2 + step] + i);
    return load((const real *)window->planes[2] + i + step * (axis == 1 ? window->stride : 1));
}

typedef struct fit {
    lanes miss, roughness, n;
} fit;

/* A fit along one axis. The bend is NaN if there is none. */
typedef struct arc {
    lanes curve, bend, rough;
    bool has_gaps;
} arc;

/* Where the axis lacks only one of its far points. */
INLINE void mend_by_parabola(lanes *bend, lanes *rough, const rl_window *window, int64_t i,
                             int axis) {
    lanes before = beside(window, i, axis, -1), after = beside(window, i, axis, 1);
    lanes back = before - beside(window, i, axis, -2), on = after - beside(window, i, axis, 2);
    mask is_whole = is_present(*bend), goes_back = is_present(back);
    lanes step = 2 * choose(goes_back, back, on);
    *bend = choose(is_whole, *bend, step + choose(goes_back, before - after, after - before));
    *rough = choose(is_whole, *rough, magnitude(step));
}

INLINE arc arc_along(const rl_window *window, int64_t i, int axis, lanes twice, bool minds_gaps) {
    lanes near = beside(window, i, axis, -1) + beside(window, i, axis, 1);
    lanes bend = near - (beside(window, i, axis, -2) + beside(window, i, axis, 2));
    arc a = {near - twice, bend, magnitude(bend), minds_gaps && !every(is_present(bend))};
    if (a.has_gaps)
        mend_by_parabola(&a.bend, &a.rough, window, i, axis);
    return a;
}

/* Unless it `minds_gaps`, the miss is NaN beside an absent point. */
INLINE fit by_cubics(const rl_window *window, int64_t i, int axes, bool minds_gaps) {
    lanes w = beside(window, i, 0, 0), twice = w + w;
    lanes curves = {0}, bends = {0}, roughness = {0}, n = all(axes);
    UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        arc a = arc_along(window, i, axis, twice, minds_gaps);
        if (a.has_gaps) {
            mask counts = is_present(a.bend);
            a.curve = only(counts, a.curve);
            a.bend = only(counts, a.bend);
            a.rough = only(counts, a.rough);
            n -= only(~counts, all(1));
        }
        curves = axis ? curves + a.curve : a.curve;
        bends = axis ? bends + a.bend : a.bend;
        roughness = axis ? roughness + a.rough : a.rough;
    }
    return (fit){magnitude(3 * curves + bends), roughness, n};
}

/* From the lowest of the nearest neighbours to the highest. */
INLINE lanes span_around(const rl_window *window, int64_t i, int axes) {
    lanes lowest = all(RL_PREDICT_MOST), highest = -lowest;
    UNROLLED
    for (int q = 0; q < 2 * axes; q++) {
        lanes near = beside(window, i, q / 2, q % 2 ? 1 : -1);
        lowest = lesser(near, lowest);
        highest = greater(near, highest);
    }
    return highest - lowest;
}

/* The mean miss at the nearest neighbours, along the axes that do not lead back to the point.
 * Inlined, it would take registers from the sieve. */
__attribute__((noinline)) KERNEL lanes misses_across(const rl_window *window, int64_t i, int axes) {
    lanes sum = {0}, k = {0};
    for (int q = 0; q < 2 * axes; q++) {
        int side = q % 2 ? 1 : -1;
        rl_window there = *window;
        there.planes[2] = window->planes[q / 2 == 2 ? 2 + side : 2];
        int64_t j = i + side * (q / 2 == 0 ? 1 : q / 2 == 1 ? window->stride : 0);
        for (int axis = 0; axis < axes; axis++) {
            if (axis == q / 2)
                continue;
            lanes w = beside(&there, j, 0, 0);
            arc a = arc_along(&there, j, axis, w + w, true);
            lanes miss = magnitude(3 * a.curve + a.bend);
            sum += only(is_present(miss), miss);
            k += only(is_present(miss), all(1));
        }
    }
    return sum / greater(k, all(1));
}

/* `unrest` is twice the roughness, and more. Without the rest it is no higher, and serves a sieve.
 */
INLINE lanes tolerance(lanes unrest, lanes gain, lanes n) {
    return lesser(unrest * gain + (real)RL_PREDICT_CALM, n * (real)RL_PREDICT_ROUGH);
}

INLINE lanes by_lines(const rl_window *window, int64_t i, int axes) {
    lanes w = beside(window, i, 0, 0), sum = {0}, k = {0};
    UNROLLED
    for (int axis = 0; axis < axes; axis++) {
        lanes before = beside(window, i, axis, -1), after = beside(window, i, axis, 1);
        mask has_before = is_present(before), has_after = is_present(after);
        lanes near = choose(has_before, before, after);
        lanes far = choose(has_before, beside(window, i, axis, -2), beside(window, i, axis, 2));
        lanes miss = choose(has_before & has_after, (before + after) * (real)0.5 - w,
                            (near - w) + only(is_present(far), near - far));
        sum += only(has_before | has_after, miss);
        k += only(has_before | has_after, all(1));
    }
    return magnitude(sum) / greater(k, all(1));
}

INLINE void predict_with(rl_finding *highest, const rl_window *changes, const rl_rules *rules,
                         int axes) {
    const rl_window window = *changes; /* which nothing else can change, so it stays in registers */
    const lanes gain = all(rules->gain);
    lanes bar = just_under(highest);
    for (int64_t i = 0; i < window.count; i += LANES) {
        if (starts_line(i)) {
            UNROLLED
            for (int version = 0; version < RL_DETECT_HISTORY; version++)
                ask_for(window.coming[version], i);
        }
        fit f = by_cubics(&window, i, axes, false);
        if (!RARELY(!every(f.miss <= bar * tolerance(f.roughness, gain + gain, f.n))))
            continue;
        f = by_cubics(changes, i, axes, true);
        lanes unrest = (f.roughness + f.roughness) + f.n * span_around(changes, i, axes);
        mask has_cubic = f.n > 0, is_absent = ~is_present(beside(changes, i, 0, 0));
        if (every((has_cubic & (f.miss <= bar * tolerance(unrest, gain, f.n))) | is_absent))
            continue;
        if (rules->looks_across)
            unrest += (f.n + f.n) * misses_across(changes, i, axes);
        lanes scores = f.miss / tolerance(unrest, gain, f.n);
        if (!every(has_cubic))
            scores = choose(has_cubic, scores, by_lines(changes, i, axes));
        raise_to(highest, scores, changes->at, i, window.count);
        bar = just_under(highest);
    }
}

KERNEL void predict(rl_finding *highest, const rl_window *changes, const rl_rules *rules) {
    if (rules->axes == 1)
        predict_with(highest, changes, rules, 1);
    else if (rules->axes == 2)
        predict_with(highest, changes, rules, 2);
    else
        predict_with(highest, changes, rules, 3);
}

#endif
