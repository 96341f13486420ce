#include "demo/day.h"

const rl_sim_centre *rl_sim_centre_create(rl_arena *arena, uint64_t seed) {
    rl_sim_day day = {.arena = arena, .centre = RL_NEW(arena, rl_sim_centre), .random = {seed}};
    day.centre->seed = seed;
    for (int node = 0; node < RL_SIM_HOSTS; node++)
        day.centre->nodes[node] = (rl_sim_node){
            .cooling_k_per_w = 0.345 + rl_random_noise(&day.random, 0.006),
            .base_mhz = node % 2 ? 2600 : 2400,
            .minutes = RL_NEW_ARRAY(arena, rl_sim_state, RL_SIM_DAY / RL_SIM_MINUTE),
        };
    rl_sim_plant_studies(&day);
    rl_sim_plant_incidents(&day);
    for (int time = 0; time < RL_SIM_DAY; time += RL_SIM_MINUTE) {
        rl_sim_submit_jobs(&day, time);
        rl_sim_start_jobs(&day, time);
        rl_sim_run_minute(&day, time);
    }
    return day.centre;
}

const rl_sim_state *rl_sim_state_at(const rl_sim_centre *centre, int node, int time) {
    return &centre->nodes[node].minutes[time / RL_SIM_MINUTE];
}

bool rl_sim_is_running(const rl_sim_job *job, int time) {
    return job->start <= time && time < job->end;
}
