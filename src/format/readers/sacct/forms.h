/* sacct's two forms of output. Each walks a file for a survey or a reading. */
#ifndef RL_FORMAT_SACCT_FORMS_H
#define RL_FORMAT_SACCT_FORMS_H

#include "format/job_log.h"

RL_MUST_CHECK rl_status rl_sacct_walk_text(rl_job_log *log, const rl_input *input, rl_error *err);
RL_MUST_CHECK rl_status rl_sacct_walk_json(rl_job_log *log, const rl_input *input, rl_error *err);

#endif
