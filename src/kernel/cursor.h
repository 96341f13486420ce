/* Reading a flow: series after series, a batch at a time. */
#ifndef RL_KERNEL_CURSOR_H
#define RL_KERNEL_CURSOR_H

#include "kernel/flow.h"

/* For one thread. Cursors that share `claimed`, which starts at 0, share out the series. NULL after
 * failing. */
rl_flow_cursor *rl_flow_cursor_create(const rl_flow *flow, atomic_size_t *claimed);
/* Accepts NULL. */
void rl_flow_cursor_destroy(rl_flow_cursor *cursor);
const rl_flow *rl_flow_cursor_flow(const rl_flow_cursor *cursor);

/* Moves to a series that no cursor has had, or gives NULL. */
const rl_flow_series *rl_flow_cursor_advance(rl_flow_cursor *cursor);
/* The series' next rows, at least one, until the next call. NULL at its end or after a failure. */
const rl_batch *rl_flow_cursor_next(rl_flow_cursor *cursor);

/* Whether a pass reads each series to its end, and so settles the operations' tallies. */
typedef enum rl_pass_extent { RL_PASS_PARTLY, RL_PASS_WHOLLY } rl_pass_extent;

/* Calls `work` on several threads, each with a cursor. False after a failure. */
bool rl_flow_pass(const rl_flow *flow, rl_pass_extent extent,
                  void (*work)(void *context, rl_flow_cursor *cursor), void *context);

#endif
