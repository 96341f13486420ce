/* Summarising a flow, and joining it to an overlay on the way.
 *
 * Rows are added up by segment, and only the totals are given to the segment's members. So a sample
 * costs the same however many jobs hold its node. */
#ifndef RL_KERNEL_FOLD_H
#define RL_KERNEL_FOLD_H

#include "kernel/overlay.h"
#include "kernel/ruler.h"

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
    bool takes_seconds; /* each part of a step has its length in place of a value */

    /* If not NULL, the totals are by its buckets too. Steps are cut at their edges. */
    const rl_ruler *ruler;
    /* If not 0, each sample moves to the nearest multiple of this, the later on a tie. Those of one
     * series and member that meet there count as their mean, and lie in that tick's bucket. A tick
     * outside `from` and `to` has the nearest bucket within. */
    int64_t tick;
    bool is_by_tick;
} rl_fold;

/* Totals, several perhaps for one group: key, taken columns, tick, bucket's start, the number of
 * rows, and the count, sum, minimum and maximum of their values. NULL after failing, or if totals
 * by time would pass the memory limit. */
const rl_results *rl_fold_run(const rl_fold *fold);

#endif
