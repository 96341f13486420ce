/* The detectors as src/detect/README.md defines them: a point at a time, with no tile or sieve. */
#ifndef TESTS_DETECT_MODEL_H
#define TESTS_DETECT_MODEL_H

#include "detect/cases.h"
#include "detect/rules.h"

#include <stdlib.h>

enum { NOWHERE = -1 };

/* A double has so many more digits than a float that rounding twice does no harm. */
static inline double as_real(const trial *t, double value) {
    return t->grid.type == RL_FIELD_F32 ? (float)value : value;
}

static inline double held_within(double value, double most) {
    return value > most ? most : value < -most ? -most : value;
}

static inline bool is_fill(const trial *t, double value) {
    double fill = as_real(t, t->thresholds.fill);
    return t->thresholds.has_fill && (value == fill || (isnan(value) && isnan(fill)));
}

static inline bool is_there(const trial *t, int64_t index, int history) {
    for (int version = 0; version <= history; version++)
        if (index == NOWHERE || !isfinite(value_of(t, version, index)) ||
            is_fill(t, value_of(t, version, index)))
            return false;
    return true;
}

static inline int64_t moved(const trial *t, int64_t index, int axis, int step) {
    int64_t at[RL_AXES], length = t->grid.shape[axis];
    point_of(at, &t->grid, index);
    at[axis] += step;
    if (t->thresholds.is_periodic[axis] && length >= (t->grid.dimensions == 1 ? 5 : 3))
        at[axis] = (at[axis] + length) % length;
    return at[axis] < 0 || at[axis] >= length ? NOWHERE : rl_box_index(t->whole[0].box, at);
}

static inline int neighbours_there(int64_t out[6], const trial *t, int64_t index) {
    bool is_line = t->grid.dimensions == 1;
    int n = 0;
    for (int i = 0; i < (is_line ? 4 : 6); i++) {
        int side = i % 2 ? 1 : -1;
        out[n] = is_line ? moved(t, index, 0, side * (1 + i / 2)) : moved(t, index, i / 2, side);
        n += is_there(t, out[n], 0);
    }
    return n;
}

static inline double model_scaled(const trial *t, int64_t index) {
    return held_within(value_of(t, 0, index) / t->thresholds.scale, RL_SLOM_MOST);
}

static inline double model_distance(const trial *t, int64_t index) {
    int64_t around[6];
    int n = neighbours_there(around, t, index);
    double sum = 0, largest = 0;
    for (int q = 0; q < n; q++) {
        double term = fabs(model_scaled(t, index) - model_scaled(t, around[q]));
        sum += fmin(term, largest);
        largest = fmax(term, largest);
    }
    return n > 1 ? sum / (n - 1) : largest;
}

static inline double model_slom(const trial *t, int64_t index) {
    int64_t around[6];
    int n = neighbours_there(around, t, index), balance = 0;
    if (n == 0)
        return 0;
    double d[7], sum = 0;
    for (int q = 0; q < n; q++)
        sum += d[q] = model_distance(t, around[q]);
    d[n] = model_distance(t, index);
    double a = (sum + d[n]) / (n + 1), m = sum / n;
    for (int q = 0; q <= n; q++)
        balance += (d[q] > a) - (d[q] < a);
    return d[n] * (n == 1 ? 1 / (1 + m) : fmax(abs(balance), 1) / ((n - 1) * (1 + m)));
}

static inline double model_leftover(const trial *t, int64_t index, int order) {
    double x[VERSIONS] = {0};
    for (int version = 0; version <= order; version++)
        x[version] = value_of(t, version, index);
    double latest = as_real(t, x[0] - x[1]), before = as_real(t, x[1] - x[2]);
    if (order < 3)
        return order == 2 ? as_real(t, latest - before) : latest;
    return as_real(t, as_real(t, x[0] - x[3]) - as_real(t, 3 * before));
}

static inline double model_temporal(const trial *t, const rl_rules *rules, int64_t index) {
    double miss = INFINITY;
    for (int order = 1; order <= t->history; order++)
        miss = fmin(miss, fabs(model_leftover(t, index, order)));
    return as_real(t, miss * rules->inverse);
}

static inline double model_change(const trial *t, const rl_rules *rules, int64_t index) {
    if (!is_there(t, index, t->history))
        return NAN;
    double w = as_real(t, model_leftover(t, index, t->history) * rules->inverse);
    return held_within(w, RL_PREDICT_MOST);
}

static inline double model_by_lines(const trial *t, double around[RL_AXES][5]) {
    double sum = 0, k = 0;
    for (int axis = 0; axis < RL_AXES; axis++) {
        const double *w = around[axis] + 2;
        int64_t side = isnan(w[-1]) ? 1 : -1;
        if (isnan(w[side]))
            continue;
        double miss = as_real(t, w[side] - w[0]);
        if (!isnan(w[-side]))
            miss = as_real(t, as_real(t, as_real(t, w[-1] + w[1]) / 2) - w[0]);
        else if (!isnan(w[2 * side]))
            miss = as_real(t, miss + as_real(t, w[side] - w[2 * side]));
        sum = as_real(t, sum + miss);
        k++;
    }
    return k > 0 ? as_real(t, fabs(sum) / k) : 0;
}

typedef struct model_arc {
    double curve, bend, rough;
} model_arc;

/* Also fills `line` with the five points along the axis. */
static inline model_arc model_along(double line[5], const trial *t, const rl_rules *rules,
                                    int64_t index, int axis) {
    double *w = line + 2;
    for (int step = -2; step <= 2; step++)
        w[step] = model_change(t, rules, moved(t, index, axis, step));
    double near = as_real(t, w[-1] + w[1]), bend = as_real(t, near - as_real(t, w[-2] + w[2]));
    double rough = bend;
    if (isnan(bend)) {
        int64_t side = isnan(w[-2]) ? 1 : -1;
        rough = 2 * as_real(t, w[side] - w[2 * side]);
        bend = as_real(t, rough + as_real(t, w[side] - w[-side]));
    }
    return (model_arc){as_real(t, near - 2 * w[0]), bend, fabs(rough)};
}

static inline double model_across(const trial *t, const rl_rules *rules, int64_t index) {
    double line[5], sum = 0, k = 0;
    for (int q = 0; q < 2 * RL_AXES; q++) {
        int64_t there = moved(t, index, q / 2, q % 2 ? 1 : -1);
        for (int axis = 0; axis < RL_AXES; axis++) {
            if (there == NOWHERE || axis == q / 2)
                continue;
            model_arc a = model_along(line, t, rules, there, axis);
            double miss = fabs(as_real(t, as_real(t, 3 * a.curve) + a.bend));
            sum = isnan(miss) ? sum : as_real(t, sum + miss);
            k += !isnan(miss);
        }
    }
    return k > 0 ? as_real(t, sum / k) : 0;
}

static inline double model_predict(const trial *t, const rl_rules *rules, int64_t index) {
    double around[RL_AXES][5], curves = 0, bends = 0, roughness = 0, n = 0;
    double lowest = NAN, highest = NAN;
    for (int axis = 0; axis < RL_AXES; axis++) {
        model_arc a = model_along(around[axis], t, rules, index, axis);
        const double *w = around[axis] + 2;
        lowest = fmin(lowest, fmin(w[-1], w[1]));
        highest = fmax(highest, fmax(w[-1], w[1]));
        if (isnan(a.bend))
            continue;
        curves = as_real(t, curves + a.curve);
        bends = as_real(t, bends + a.bend);
        roughness = as_real(t, roughness + a.rough);
        n++;
    }
    if (n == 0)
        return model_by_lines(t, around);
    double unrest = as_real(t, 2 * roughness + as_real(t, n * as_real(t, highest - lowest)));
    if (rules->looks_across)
        unrest = as_real(t, unrest + as_real(t, 2 * n * model_across(t, rules, index)));
    double tolerance = as_real(t, as_real(t, unrest * rules->gain) + RL_PREDICT_CALM);
    double miss = fabs(as_real(t, as_real(t, 3 * curves) + bends));
    return as_real(t, miss / fmin(tolerance, n * RL_PREDICT_ROUGH));
}

static inline double model_score(const trial *t, const rl_rules *rules, rl_detector detector,
                                 int64_t index) {
    const rl_thresholds *thresholds = &t->thresholds;
    double x = value_of(t, 0, index);
    if (detector == RL_DETECT_NON_FINITE)
        return isfinite(x) || is_fill(t, x) ? 0 : INFINITY;
    if (!is_there(t, index, detector > RL_DETECT_SLOM ? t->history : 0))
        return 0;
    switch (detector) {
    case RL_DETECT_RANGE:
        return fmax(thresholds->low - x, x - thresholds->high) / thresholds->scale;
    case RL_DETECT_SLOM:
        return model_slom(t, index);
    case RL_DETECT_TEMPORAL:
        return t->history > 0 ? model_temporal(t, rules, index) : 0;
    default:
        return model_predict(t, rules, index);
    }
}

static inline rl_findings model_findings(const trial *t) {
    rl_findings findings = {0};
    rl_rules rules;
    assert_int_equal(rl_rules_make(&rules, &t->check, NULL), RL_OK);
    for (int64_t index = 0; index < rl_box_points(t->whole[0].box); index++) {
        rl_finding here = {0};
        point_of(here.at, &t->grid, index);
        const int64_t *at = here.at;
        if (!rl_box_holds(t->check.region,
                          (rl_box){{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}}))
            continue;
        for (rl_detector detector = 0; detector < RL_DETECTOR_COUNT; detector++) {
            if (!(t->thresholds.detectors & RL_DETECTOR_BIT(detector)))
                continue;
            here.score = model_score(t, &rules, detector, index);
            if (here.score > findings.highest[detector].score)
                findings.highest[detector] = here;
        }
    }
    return findings;
}

#endif
