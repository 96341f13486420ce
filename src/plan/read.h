/* What others need to know of a `read` step. */
#ifndef RL_PLAN_READ_H
#define RL_PLAN_READ_H

#include "plan/stage.h"

/* From is included and to is not. Each is RL_FOREVER or more from zero where there is no bound. */
typedef struct rl_bounds {
    int64_t from_us, to_us;
} rl_bounds;

/* The times that the step keeps, after its dataset's clock offset. It may measure intervals and ask
 * about the step's inputs, so those must have run. */
rl_bounds rl_read_bounds(rl_plan_stage *stage, const rl_step *read);
/* Whether the step is a read of that dataset. */
bool rl_step_reads(const rl_step *step, const rl_plan_dataset *dataset);
/* The input whose spans bound it, or NULL. */
const rl_step *rl_read_spans(const rl_step *read);
/* rl_read_bounds, with `spans` for that input. NULL gives bounds that need no step to have run. */
rl_bounds rl_read_bounds_near(rl_plan_stage *stage, const rl_step *read, const rl_step *spans);

/* Its notes on so many rows with no span, and with no end. */
void rl_read_note_spans(rl_plan_stage *stage, const rl_step *read, double spanless, double running);

/* The cell that it takes for one of its columns; with no reading if there is none. */
rl_plan_cell rl_read_cell(const rl_step *step, const char *column);
/* That cell's name in the dataset's relation: c0, c1... */
const char *rl_read_cell_name(rl_plan_stage *stage, const rl_step *read, const char *column);

#endif
