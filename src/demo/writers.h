/* One function for each file of the demo. The caller checks the stream for errors. */
#ifndef RL_DEMO_WRITERS_H
#define RL_DEMO_WRITERS_H

#include "demo/centre.h"

#include <stdio.h>

/* A folder is an earlier demo if its record of the planted effects starts with the mark. */
#define RL_SIM_PLANTED_FILE "planted.json"
#define RL_SIM_MARK "{\n  \"simulated_by\": \"racklens demo\",\n"

/* A node's name, given its number from 1. */
#define RL_SIM_NODE "cn%03d"
#define RL_SIM_LOGIN_NODE "login%d"

/* Jobs are numbered in the order in which they started. */
enum { RL_SIM_FIRST_JOB_ID = 481001 };

typedef struct rl_sim_file {
    FILE *stream;
    const rl_sim_centre *centre;
    rl_random random; /* this file's own, so that a change to one file leaves the others alone */
} rl_sim_file;

/* about.c */
void rl_sim_write_planted(rl_sim_file *file);
void rl_sim_write_readme(rl_sim_file *file);
/* catalog.c */
void rl_sim_write_catalog(rl_sim_file *file);
/* records.c */
void rl_sim_write_jobs(rl_sim_file *file);
void rl_sim_write_layout(rl_sim_file *file);
void rl_sim_write_roles(rl_sim_file *file);
void rl_sim_write_cpus(rl_sim_file *file);
void rl_sim_write_faults(rl_sim_file *file);
/* hosts.c */
void rl_sim_write_hosts(rl_sim_file *file);
void rl_sim_write_lustre(rl_sim_file *file);
void rl_sim_write_gpus(rl_sim_file *file);
/* sensors.c */
void rl_sim_write_rack_sensors(rl_sim_file *file);
void rl_sim_write_bmc(rl_sim_file *file);
/* counters.c */
void rl_sim_write_cpu_counters(rl_sim_file *file);
void rl_sim_write_memory_counters(rl_sim_file *file);

#endif
