#include "detect/rules.h"

#include <float.h>
#include <math.h>

static double within(double value, double most) {
    return fmax(-most, fmin(value, most));
}

/* The nearest finite value of that type that is no higher. */
static double rounded_down(double value, rl_field_type type) {
    if (type == RL_FIELD_F64)
        return within(value, DBL_MAX);
    float near = (float)within(value, FLT_MAX);
    return near > value ? nextafterf(near, -FLT_MAX) : near;
}

static void set_values(rl_rules *rules, const rl_thresholds *thresholds) {
    rl_field_type type = rules->grid.type;
    bool has_range = rl_rules_run(rules, RL_DETECT_RANGE);
    rules->scale = thresholds->scale;
    rules->low = has_range ? thresholds->low : -INFINITY;
    rules->high = has_range ? thresholds->high : INFINITY;
    rules->safe_low = -rounded_down(-rules->low, type);
    rules->safe_high = rounded_down(rules->high, type);
    rules->inverse = rounded_down(1 / rules->scale, type);
    rules->looks_across = thresholds->looks_across && rules->history == 0 && rules->axes > 1;
    /* Each order of extrapolation leaves less to be rough. */
    rules->gain = ldexp(RL_PREDICT_ROUGH, rules->looks_across ? -2 : 2 * rules->history);
    rules->fill = thresholds->has_fill ? thresholds->fill : NAN;
    if (type == RL_FIELD_F32)
        rules->fill = (float)rules->fill;
    rules->is_nan_fill = thresholds->has_fill && isnan(thresholds->fill);
}

static void set_reach(rl_rules *rules, const rl_thresholds *thresholds) {
    const rl_grid *grid = &rules->grid;
    int halo = rl_rules_run(rules, RL_DETECT_SLOM) || rl_rules_run(rules, RL_DETECT_PREDICT)
                   ? rl_detect_halo(grid)
                   : 0;
    rules->axes = grid->shape[2] > 1 ? 3 : grid->shape[1] > 1 ? 2 : 1;
    for (int axis = 0; axis < rules->axes; axis++) {
        rules->halo[axis] = halo;
        /* Round a shorter axis a point would meet itself, or a neighbour twice. */
        rules->wraps[axis] =
            thresholds->is_periodic[axis] && grid->shape[axis] > rl_detect_halo(grid);
    }
}

rl_status rl_rules_make(rl_rules *out, const rl_check *check, rl_error *err) {
    const rl_thresholds *thresholds = check->thresholds;
    *out = (rl_rules){.grid = check->field->grid, .detectors = thresholds->detectors};
    if (!rl_box_holds(rl_grid_box(&out->grid), check->region))
        return rl_fail(err, RL_ERR_USAGE, NULL, "the region to check reaches outside the grid");
    if (!isfinite(thresholds->scale) || thresholds->scale <= 0)
        return rl_fail(err, RL_ERR_USAGE, NULL, "the scale is %g, not a number above 0",
                       thresholds->scale);

    for (; out->history < RL_DETECT_HISTORY && check->earlier[out->history]; out->history++)
        if (!rl_grid_equal(&check->earlier[out->history]->grid, &out->grid))
            return rl_fail(err, RL_ERR_USAGE, NULL, "an earlier version has another type or shape");
    out->history = rl_thresholds_history(thresholds, out->history);
    if (out->history == 0)
        out->detectors &= ~RL_DETECTOR_BIT(RL_DETECT_TEMPORAL);
    for (rl_detector detector = 0; detector < RL_DETECTOR_COUNT; detector++)
        if (rl_rules_run(out, detector))
            out->limits[detector] = thresholds->limits[detector][out->history];
    if (!rl_rules_run(out, RL_DETECT_TEMPORAL) && !rl_rules_run(out, RL_DETECT_PREDICT))
        out->history = 0;

    set_reach(out, thresholds);
    set_values(out, thresholds);
    return RL_OK;
}

rl_status rl_rules_fail_lacking(const rl_rules *rules, int version, const int64_t at[RL_AXES],
                                rl_error *err) {
    char text[RL_AXES_TEXT_SIZE];
    return rl_fail(err, RL_ERR_USAGE, NULL, "%s lacks the point %s, which the check needs",
                   version == 0 ? "the field" : "an earlier version",
                   rl_axes_text(text, at, rules->grid.dimensions, ','));
}
