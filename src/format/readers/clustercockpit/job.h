/* A job's meta.json, as a row of the table of jobs. */
#ifndef RL_FORMAT_READERS_CLUSTERCOCKPIT_JOB_H
#define RL_FORMAT_READERS_CLUSTERCOCKPIT_JOB_H

#include "format/reader.h"

#include <jansson.h>

typedef struct rl_cockpit_job {
    json_t *meta;
    const char *id;
    int64_t start_s;
} rl_cockpit_job;

/* Reads the input. The caller releases `out->meta`, whether or not this fails. */
RL_MUST_CHECK rl_status rl_cockpit_job_load(rl_cockpit_job *out, const rl_input *input,
                                            rl_error *err);
void rl_cockpit_job_survey(rl_file_facts *findings, const rl_cockpit_job *job);
RL_MUST_CHECK rl_status rl_cockpit_job_read(rl_sink *sink, const rl_cockpit_job *job,
                                            rl_error *err);

#endif
