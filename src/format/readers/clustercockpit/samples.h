/* A job's data.json, as a table for each scope: node, socket, accelerator and so on. A row holds
 * all the metrics of one place at one time. */
#ifndef RL_FORMAT_READERS_CLUSTERCOCKPIT_SAMPLES_H
#define RL_FORMAT_READERS_CLUSTERCOCKPIT_SAMPLES_H

#include "format/readers/clustercockpit/job.h"

void rl_cockpit_samples_survey(rl_file_facts *findings, const rl_cockpit_job *job, json_t *data);
RL_MUST_CHECK rl_status rl_cockpit_samples_read(rl_sink *sink, const rl_cockpit_job *job,
                                                json_t *data, const char *scope_name,
                                                rl_arena *arena, rl_error *err);

#endif
