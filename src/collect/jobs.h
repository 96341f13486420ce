/* The Slurm jobs on this node, as its control groups show them. All lasts for the sample. */
#ifndef RL_COLLECT_JOBS_H
#define RL_COLLECT_JOBS_H

#include "collect/probe.h"

#define RL_CGROUP_FOLDER "/sys/fs/cgroup"

typedef struct rl_node_job {
    const char *id;        /* letters and digits */
    const char *group;     /* within a hierarchy, such as /slurm/uid_1000/job_17 */
    const char *hierarchy; /* the folder of one that has it */
    bool is_v1;            /* each controller has a hierarchy of its own */
} rl_node_job;

typedef RL_ARRAY(rl_node_job) rl_node_jobs;

/* Fails if Slurm has made no control group at all. */
RL_MUST_CHECK rl_status rl_node_jobs_find(rl_node_jobs *out, rl_probe *probe, rl_error *err);
/* NULL if the process is in none, or has gone. */
const rl_node_job *rl_node_job_of(rl_probe *probe, rl_node_jobs jobs, unsigned pid);
/* The values that the variables in `names`, which end with NULL, had at the start of the first task
 * of each of the job's steps. Only a reader with the right to trace those processes gets any. */
rl_strings rl_node_job_variables(rl_probe *probe, const rl_node_job *job, const char *const *names);

#endif
