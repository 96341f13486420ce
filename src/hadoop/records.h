/* Jobs and attempts as a board's records, in the shapes of docs/hadoop-traces.md. The caller owns
 * what these return, and may add what only a live cluster knows. NULL if memory ran out. */
#ifndef RL_HADOOP_RECORDS_H
#define RL_HADOOP_RECORDS_H

#include "format/jhist/attempt.h"

#include <jansson.h>

/* All but the tasks that are done, and the progress. */
json_t *rl_job_record(const rl_mr_job *job);
/* All but `progress`, `status` and `exact`. */
json_t *rl_attempt_record(const rl_mr_attempt *attempt);

/* The `split` of a task, from the hosts that its history lists with commas. NULL for NULL. */
json_t *rl_split_record(const char *hosts);

#endif
