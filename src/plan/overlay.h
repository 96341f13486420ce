/* A join's link as an overlay of the kernels, which then do the work of plan/join.h in one sweep.
 */
#ifndef RL_PLAN_OVERLAY_H
#define RL_PLAN_OVERLAY_H

#include "plan/held.h"

/* Made on the first call, from the link's `spans`: its stretches, or all time. `label` is a column
 * to count by rl_overlay_count_labels, or NULL. Gives NULL where SQL must do the join. */
rl_overlay *rl_join_overlay(rl_plan_stage *stage, const rl_step *step, rl_stretch spans,
                            const char *label);
/* The one that it made, or NULL. */
rl_overlay *rl_overlay_of(rl_plan_stage *stage, const rl_step *step);

/* For after FROM: the keys, _segment, _from, _to, and how many _claims share the segment... */
const char *rl_overlay_grid(rl_plan_stage *stage, const rl_step *step);
/* ...and for each member of a segment those, the taken columns and _share. */
const char *rl_overlay_link(rl_plan_stage *stage, const rl_step *step);

/* The step's first input, if it has a flow that can still be joined... */
rl_held rl_held_to_join(rl_plan_stage *stage, const rl_step *step);
/* ...and those rows joined to the step's overlay. */
rl_held rl_held_joined(rl_plan_stage *stage, const rl_step *step, rl_held rows);

/* A relation that has each member of `column` in the join's link, perhaps less often. */
const char *rl_link_members(rl_plan_stage *stage, const rl_step *step, const char *column);

#endif
