/* Adding a dataset's samples up as they are read.
 *
 * Where a plan wants only means, sums, counts and extremes of the stored values, by names, the
 * kernels keep just those for each series. That needs no memory for samples, and no second pass. */
#ifndef RL_PLAN_STORED_TOTALS_H
#define RL_PLAN_STORED_TOTALS_H

#include "plan/stage.h"

/* Whether the step is a read whose rows are wanted for nothing else. */
bool rl_is_only_totalled(const rl_plan *plan, const rl_step *read);
/* A relation that stands for the step's rows, with their names, _rows, _count, _sum, _min and _max;
 * or NULL, unless they come of such a read and the engine has added its dataset up. */
const char *rl_stored_totals(rl_plan_stage *stage, const rl_step *rows);

#endif
