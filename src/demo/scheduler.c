/* Starts the oldest jobs that fit, on the lowest nodes that will be free up to their limits. */
#include "demo/day.h"

enum { LIMIT_FACTOR = 3 };

static void give_node(rl_sim_day *day, rl_sim_job *job, int node) {
    if (!job->parts)
        job->parts = RL_NEW_ARRAY(day->arena, double, (size_t)job->work.nodes);
    double extra = job->nodes.count ? 0 : job->work.head_extra;
    job->parts[job->nodes.count] = 1 + extra + rl_random_noise(&day->random, 0.01);
    RL_PUSH(day->arena, &job->nodes, node);
    RL_PUSH(day->arena, &day->centre->nodes[node].jobs, job);
}

void rl_sim_reserve(rl_sim_day *day, rl_sim_job *job, int first_node) {
    job->submit = job->start - rl_random_between(&day->random, 5, 2 * RL_SIM_HOUR);
    job->work.minutes = 0; /* it runs for as long as it may */
    for (int i = 0; i < job->work.nodes; i++)
        give_node(day, job, first_node + i);
    RL_PUSH(day->arena, &day->reserved, job);
}

static bool has_room(const rl_sim_node *node, const rl_sim_job *job) {
    int cores = job->work.cores;
    RL_EACH (other, node->jobs)
        if ((*other)->start < job->end && job->start < (*other)->end)
            cores += (*other)->work.cores;
    return cores <= RL_SIM_CPUS;
}

/* The hot application's ordinary runs stay off the hot rack, so that the pair's mean is the
 * campaign's alone. */
static bool try_to_start(rl_sim_day *day, rl_sim_job *job, int time) {
    int length = job->work.minutes * RL_SIM_MINUTE;
    int barred_rack = rl_sim_avoids_hot_rack(day, job) ? day->centre->planted.hot_rack : -1;
    if (time + length + length / 8 > RL_SIM_DAY)
        return false;
    job->start = time;
    job->end = time + LIMIT_FACTOR * length;
    int chosen[RL_SIM_NODES];
    int count = 0;
    for (int node = job->partition->first_node;
         node < job->partition->end_node && count < job->work.nodes; node++)
        if (node / RL_SIM_NODES_PER_RACK != barred_rack && has_room(&day->centre->nodes[node], job))
            chosen[count++] = node;
    if (count < job->work.nodes)
        return false;
    for (int i = 0; i < count; i++)
        give_node(day, job, chosen[i]);
    return true;
}

void rl_sim_start_jobs(rl_sim_day *day, int time) {
    RL_EACH (job, day->reserved)
        if ((*job)->start == time)
            RL_PUSH(day->arena, &day->centre->jobs, *job);
    RL_EACH (job, day->queue) {
        if (*job && try_to_start(day, *job, time)) {
            RL_PUSH(day->arena, &day->centre->jobs, *job);
            *job = NULL;
        }
    }
}
