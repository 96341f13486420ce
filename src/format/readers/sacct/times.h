/* The times in sacct's text, where the sink could not read them or would read them wrongly: in a
 * spreadsheet's spellings, or in the hour that a change of the clocks repeats. */
#ifndef RL_FORMAT_SACCT_TIMES_H
#define RL_FORMAT_SACCT_TIMES_H

#include "format/readers/sacct/records.h"

typedef struct rl_sacct_times rl_sacct_times;

/* Lives in the input's arena, and borrows what it is given. */
rl_sacct_times *rl_sacct_times_create(const rl_input *input, const rl_sacct_layout *layout,
                                      rl_job_log *log);

/* Rewrites those of a job's times that are wanted, with text that lasts until the next call. A
 * fault of the row spoils it. Fails if the file as a whole is ambiguous. */
RL_MUST_CHECK rl_status rl_sacct_times_settle(rl_sacct_times *times, rl_sacct_record *job,
                                              rl_error *err);

#endif
