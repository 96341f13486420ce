/* What needs no neighbours. */
#ifndef RL_DETECT_KERNELS_POINTWISE_H
#define RL_DETECT_KERNELS_POINTWISE_H

#include "detect/kernels/lanes.h"

KERNEL void scan_point(rl_finding *highest, const rl_field_row *row, int64_t i,
                       const rl_rules *rules) {
    double value = ((const real *)row->versions[0])[i];
    const int64_t at[RL_AXES] = {row->at[0] + i, row->at[1], row->at[2]};
    if (value == rules->fill || (isnan(value) && rules->is_nan_fill))
        return;
    if (!isfinite(value)) {
        if (rl_rules_run(rules, RL_DETECT_NON_FINITE))
            rl_finding_raise(&highest[RL_DETECT_NON_FINITE], INFINITY, at);
    } else if (value < rules->low) {
        rl_finding_raise(&highest[RL_DETECT_RANGE], (rules->low - value) / rules->scale, at);
    } else if (value > rules->high) {
        rl_finding_raise(&highest[RL_DETECT_RANGE], (value - rules->high) / rules->scale, at);
    }
}

KERNEL void scan(rl_finding *highest, const rl_field_row *row, const rl_rules *rules) {
    const real *values = row->versions[0];
    const int64_t count = row->count;
    const lanes low = all(rules->safe_low), high = all(rules->safe_high), fill = all(rules->fill);
    const mask is_nan_fill = all(rules->is_nan_fill) != 0;
    for (int64_t i = 0; i < count; i += LANES) {
        int64_t start = start_of(i, count);
        lanes x = load(values + start);
        mask is_safe = (x >= low) & (x <= high);
        if (RARELY(!every(is_safe)) &&
            !every(is_safe | (x == fill) | (is_nan_fill & ~is_present(x))))
            for (int64_t point = i; point < i + LANES && point < count; point++)
                scan_point(highest, row, point, rules);
    }
}

/* What extrapolation from `order` earlier versions leaves. */
INLINE lanes leftover(const lanes *x, int order) {
    switch (order) {
    case 0:
        return x[0];
    case 1:
        return x[0] - x[1];
    case 2:
        return (x[0] - x[1]) - (x[1] - x[2]);
    default:
        return (x[0] - x[3]) - 3 * (x[1] - x[2]);
    }
}

INLINE mask is_always_present(const lanes *x, int history, lanes fill) {
    mask present = ~(mask){0};
    UNROLLED
    for (int version = 0; version <= history; version++)
        present &= (magnitude(x[version]) <= REAL_MOST) & (x[version] != fill);
    return present;
}

INLINE void load_versions(lanes *x, const rl_field_row *row, int64_t i, int history) {
    UNROLLED
    for (int version = 0; version <= history; version++)
        x[version] = load((const real *)row->versions[version] + i);
}

INLINE void temporal_with(rl_finding *highest, rl_field_row row, const rl_rules *rules,
                          int history) {
    const lanes inverse = all(rules->inverse), fill = all(rules->fill);
    const int64_t at[RL_AXES] = {row.at[0], row.at[1], row.at[2]};
    lanes bar = just_under(highest), x[1 + RL_DETECT_HISTORY];
    for (int64_t i = 0; i < row.count; i += LANES) {
        int64_t start = start_of(i, row.count);
        load_versions(x, &row, start, history);
        lanes miss = magnitude(leftover(x, 1));
        UNROLLED
        for (int order = 2; order <= history; order++)
            miss = lesser(magnitude(leftover(x, order)), miss);
        lanes scores = miss * inverse;
        if (RARELY(!every(scores <= bar))) {
            scores = only(is_always_present(x, history, fill), scores);
            raise_to(highest, scores, at, start, row.count);
            bar = just_under(highest);
        }
    }
}

KERNEL void temporal(rl_finding *highest, const rl_field_row *row, const rl_rules *rules) {
    if (rules->history == 1)
        temporal_with(highest, *row, rules, 1);
    else if (rules->history == 2)
        temporal_with(highest, *row, rules, 2);
    else
        temporal_with(highest, *row, rules, 3);
}

INLINE void changes_with(real *out, rl_field_row row, const rl_rules *rules, int history) {
    const lanes inverse = all(rules->inverse), fill = all(rules->fill);
    const bool has_fill = !isnan(rules->fill);
    lanes x[1 + RL_DETECT_HISTORY];
    for (int64_t i = 0; i < row.count; i += LANES) {
        int64_t start = start_of(i, row.count);
        if (history == RL_DETECT_HISTORY) /* `predict` has time to fetch only the others */
            ask_for(row.coming, i);
        load_versions(x, &row, start, history);
        lanes w = leftover(x, history) * inverse;
        if (RARELY(has_fill || !every(magnitude(w) <= (real)RL_PREDICT_MOST)))
            w = present_only(is_always_present(x, history, fill), clamped(w, RL_PREDICT_MOST));
        store(out + start, w);
    }
}

KERNEL void changes(void *out, const rl_field_row *row, const rl_rules *rules) {
    if (rules->history == 0)
        changes_with(out, *row, rules, 0);
    else if (rules->history == 1)
        changes_with(out, *row, rules, 1);
    else if (rules->history == 2)
        changes_with(out, *row, rules, 2);
    else
        changes_with(out, *row, rules, 3);
}

#endif
