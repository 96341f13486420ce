/* Summarising a flow, and joining it to an overlay on the way.
 *
 * Rows are added up by segment, and only the totals are given to the segment's members. So a sample
 * costs the same however many jobs hold its node. */
#ifndef RL_KERNEL_FOLD_H
#define RL_KERNEL_FOLD_H

#include "kernel/overlay.h"

#define RL_NO_SLOT SIZE_MAX

typedef struct rl_fold {
    const rl_flow *flow;
    size_t slot;
    rl_positions by; /* the parts of the key that the totals keep */

    /* With an overlay, whose key is the flow's at `on`, the totals are by its taken columns too,
     * and its segments are marked as reached. Steps are cut at their edges. */
    rl_overlay *overlay;
    rl_positions on;
    bool takes_share;

    bool of_steps;
    int64_t from, to; /* steps are cut to this too */
    /* Each part of a step has what accrues in it, as plan/step.h says, rather than the whole. */
    bool is_amount;
    size_t tilt_slot;
} rl_fold;

/* Partial totals, several perhaps for one group: key, taken columns, the number of rows, and the
 * count, sum, minimum and maximum of their values. NULL after failing. */
const rl_results *rl_fold_run(const rl_fold *fold);

#endif
