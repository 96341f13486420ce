/* What the steps' reviews share: asking for figures, wording them, and finding why a join failed.
 */
#ifndef RL_PLAN_REVIEW_H
#define RL_PLAN_REVIEW_H

#include "plan/stage.h"

/* 0 if the cell holds none. */
double rl_number_in(const char *cell);
/* The first `count` cells of a result as numbers; 0 where there is none. */
const double *rl_ask_numbers(rl_plan_stage *stage, size_t count, const char *query);
RL_PRINTF(2, 3) void rl_note(rl_plan_stage *stage, const char *format, ...);

/* "1 row", "12,000 rows" */
const char *rl_counted(rl_plan_stage *stage, double count, const char *noun);
/* "3.8%"; never 0% or 100% unless it is exactly that. */
const char *rl_percent(rl_plan_stage *stage, double part, double whole);
/* To the second, where it is longer than that. */
const char *rl_duration(rl_plan_stage *stage, double duration_us);

/* Notes the keys that the first input has and the second lacks, and whether their names differ
 * only by a domain suffix, padding or case. */
void rl_review_keys(rl_plan_stage *stage, const rl_step *step, rl_strings keys);
/* Notes it if two sides' times hardly overlap. Each query gives a first and a last time. */
void rl_review_times(rl_plan_stage *stage, const char *left_name, const char *left_query,
                     const char *right_name, const char *right_query);
/* Notes the time that the step's flow, or else its helper "pairs", loses to gaps. */
void rl_review_gaps(rl_plan_stage *stage, const rl_step *step);
/* That a pair of samples reaches into the range of the question. */
const char *rl_in_range(rl_plan_stage *stage, rl_stretch stretch);

#endif
