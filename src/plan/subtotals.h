/* Summarising samples before a natural join, rather than after it.
 *
 * The join gives the same columns to all rows that agree on its keys. So if it feeds nothing but
 * means, sums, counts and extremes, it can join one row of subtotals for each key in their place,
 * and every such summary then comes of one pass over the samples. */
#ifndef RL_PLAN_SUBTOTALS_H
#define RL_PLAN_SUBTOTALS_H

#include "plan/stage.h"

/* Whether the step is a summary of that kind, by names. */
bool rl_combines_totals(const rl_step *step);
/* Whether the step is such a join. If so, nothing reads its own relation. */
bool rl_has_subtotals(const rl_plan *plan, const rl_step *join);
/* For the join, which meets the query `members`. Does nothing if it has none. */
void rl_keep_subtotals(rl_plan_stage *stage, const rl_step *join, const char *members);
/* Their table, with the summaries' keys, _rows, and those of _count, _sum, _min and _max that they
 * need. NULL for any other step, and for rows that the kernels hold, which they fold themselves. */
const char *rl_subtotals_of(rl_plan_stage *stage, const rl_step *join);

#endif
