/* The parts that play out the day, a minute at a time. */
#ifndef RL_DEMO_DAY_H
#define RL_DEMO_DAY_H

#include "demo/centre.h"

typedef struct rl_sim_day {
    rl_arena *arena;
    rl_sim_centre *centre;
    rl_random random;
    RL_ARRAY(rl_sim_job *) queue; /* oldest first; a job that has started leaves a NULL */
    RL_ARRAY(rl_sim_job *) reserved;
} rl_sim_day;

/* workloads.c: what the users submit. */

/* Chooses the studies' effects, and reserves nodes for their jobs. */
void rl_sim_plant_studies(rl_sim_day *day);
void rl_sim_submit_jobs(rl_sim_day *day, int time);
/* Whether it is an ordinary run of the application that heats a rack. */
bool rl_sim_avoids_hot_rack(const rl_sim_day *day, const rl_sim_job *job);

/* scheduler.c */

/* For a job with its times set, on the nodes from `first_node` on. */
void rl_sim_reserve(rl_sim_day *day, rl_sim_job *job, int first_node);
void rl_sim_start_jobs(rl_sim_day *day, int time);

/* incidents.c: sets each node's trouble for the whole day, and the fault events. */
void rl_sim_plant_incidents(rl_sim_day *day);

/* physics.c: sets each node's state for that minute, and advances or ends each running job. */
void rl_sim_run_minute(rl_sim_day *day, int time);

#endif
