/* What follows from one variable's thresholds. */
#include "detect/detect.h"

#include "base/utf8.h"

#include <math.h>
#include <stdio.h>

rl_thresholds rl_thresholds_untrained(void) {
    return (rl_thresholds){.detectors = RL_DETECTOR_BIT(RL_DETECT_NON_FINITE),
                           .scale = 1,
                           .low = -INFINITY,
                           .high = INFINITY};
}

int rl_thresholds_history(const rl_thresholds *thresholds, int at_hand) {
    int history = at_hand < RL_DETECT_HISTORY ? at_hand : RL_DETECT_HISTORY;
    while (history > 0 && isnan(thresholds->limits[RL_DETECT_PREDICT][history]))
        history--;
    return history;
}

/* Predict's score is never less than the scaled distance from a prediction that the value itself
 * has no part in. The true value and the false one both lie within the limit of that. */
double rl_thresholds_error_bound(const rl_thresholds *thresholds, int history) {
    history = rl_thresholds_history(thresholds, history);
    double bound = INFINITY, twice = 2 * thresholds->scale;
    if (thresholds->detectors & RL_DETECTOR_BIT(RL_DETECT_RANGE))
        bound = thresholds->high - thresholds->low +
                twice * thresholds->limits[RL_DETECT_RANGE][history];
    if (thresholds->detectors & RL_DETECTOR_BIT(RL_DETECT_PREDICT))
        bound = fmin(bound, twice * thresholds->limits[RL_DETECT_PREDICT][history]);
    return bound;
}

bool rl_thresholds_doubt(char out[RL_DOUBT_SIZE], const rl_thresholds *thresholds, const char *name,
                         const rl_grid *grid) {
    const rl_grid *trained = &thresholds->grid;
    if (!trained->dimensions || rl_grid_equal(grid, trained) ||
        rl_grid_bytes(grid) != rl_grid_bytes(trained))
        return false;
    char shown[RL_EXCERPT_SIZE], shape[RL_AXES_TEXT_SIZE], trained_shape[RL_AXES_TEXT_SIZE];
    snprintf(out, RL_DOUBT_SIZE,
             "'%s' is %s %s here, but was %s %s in training, which has the same size; "
             "if that is a mistake, its verdicts mean little",
             rl_excerpt(shown, rl_slice_of(name)), rl_field_type_name(grid->type),
             rl_axes_text(shape, grid->shape, grid->dimensions, 'x'),
             rl_field_type_name(trained->type),
             rl_axes_text(trained_shape, trained->shape, trained->dimensions, 'x'));
    return true;
}
