#include "demo/centre.h"

typedef struct application {
    const char *name, *user;
    const char *job_names[2]; /* as users spell it; the catalog's patterns undo this */
    rl_sim_load load;
} application;

static const application applications[] = {
    {"amg", "amara", {"amg2023", "amg_weak"}, {0.32, 0.7, 70}},
    {"gromacs", "bruno", {"gmx_mpi", "gmx_membrane"}, {0.44, 1.9, 15}},
    {"lammps", "chen", {"lmp_melt", "run_lammps.sh"}, {0.42, 1.6, 20}},
    {"openfoam", "dagny", {"simpleFoam", "pimpleFoam"}, {0.30, 0.8, 60}},
    {"vasp", "emeka", {"vasp_std", "vasp_relax"}, {0.40, 1.7, 35}},
    {"wrf", "farah", {"wrf.exe", "wrf_conus"}, {0.35, 1.1, 45}},
};

static const double campaign_activity = 0.82;
static const rl_sim_load vector_bound = {2.2, 2.6, 12};
static const rl_sim_load memory_bound = {0.5, 0.6, 95};

typedef struct scheduler {
    rl_arena *arena;
    rl_sim_centre *centre;
    rl_random random;
    const application *hot;
} scheduler;

static const application *pick_application(scheduler *s) {
    return &applications[rl_random_between(&s->random, 0, (int)RL_COUNT_OF(applications) - 1)];
}

static rl_sim_job job_of(scheduler *s, const application *app) {
    rl_sim_job job = {.user = app->user, .partition = "batch", .load = app->load};
    job.name = app->job_names[rl_random_between(&s->random, 0, 1)];
    job.load.activity += rl_random_noise(&s->random, 0.02);
    return job;
}

static void book(scheduler *s, const rl_sim_job *request) {
    rl_sim_job *job = RL_NEW(s->arena, rl_sim_job);
    *job = *request;
    job->submit = job->start - rl_random_between(&s->random, 5, 2 * RL_SIM_HOUR);
    RL_PUSH(s->arena, &s->centre->jobs, job);
    for (int node = 0; node < RL_SIM_NODES; node++)
        if (job->holds[node])
            RL_PUSH(s->arena, &s->centre->nodes[node].jobs, job);
}

/* The first effect: three demanding runs of one application, each on the whole of one rack. */
static void book_campaign(scheduler *s) {
    int time = rl_random_between(&s->random, 3 * RL_SIM_HOUR, 12 * RL_SIM_HOUR);
    for (int run = 0; run < 3; run++) {
        rl_sim_job job = job_of(s, s->hot);
        job.load.activity = campaign_activity;
        job.start = time;
        job.end = time + rl_random_between(&s->random, 2 * RL_SIM_HOUR, 3 * RL_SIM_HOUR);
        for (int node = 0; node < RL_SIM_NODES; node++)
            job.holds[node] = node / RL_SIM_NODES_PER_RACK == s->centre->planted.hot_rack;
        book(s, &job);
        time = job.end + rl_random_between(&s->random, 20, 90);
    }
}

/* The second effect: two solvers take turns on the probe nodes, and one overheats its sockets. */
static void book_probe_runs(scheduler *s) {
    enum { RUNS = 6, SLOT = (RL_SIM_PROBE_END - RL_SIM_PROBE_START) / RUNS };
    const rl_sim_planted *planted = &s->centre->planted;
    for (int run = 0; run < RUNS; run++) {
        rl_sim_job job = {.user = "gil", .partition = "probe"};
        job.name = run % 2 ? planted->throttled : planted->unthrottled;
        job.load = run % 2 ? vector_bound : memory_bound;
        job.start = RL_SIM_PROBE_START + run * SLOT + rl_random_between(&s->random, 100, 160);
        job.end = job.start + SLOT - rl_random_between(&s->random, 240, 360);
        for (int node = RL_SIM_FIRST_PROBE_NODE; node < RL_SIM_NODES; node++)
            job.holds[node] = true;
        book(s, &job);
    }
}

static bool is_free(const rl_sim_node *node, int start, int end) {
    for (size_t i = 0; i < node->jobs.count; i++)
        if (node->jobs.items[i]->start < end && start < node->jobs.items[i]->end)
            return false;
    return true;
}

/* Books a job on the lowest free nodes, if there are enough. The hot application's ordinary runs
 * stay off the hot rack, so that the pair's mean is the campaign's alone. */
static void offer_job(scheduler *s, int time) {
    const application *app = pick_application(s);
    int barred_rack = app == s->hot ? s->centre->planted.hot_rack : -1;
    int wanted = rl_random_between(&s->random, 1, 16);
    rl_sim_job job = job_of(s, app);
    job.start = time;
    job.end = time + rl_random_between(&s->random, 20 * RL_SIM_MINUTE, 4 * RL_SIM_HOUR);
    if (job.end > RL_SIM_DAY)
        return;
    for (int node = 0; node < RL_SIM_FIRST_PROBE_NODE && wanted > 0; node++) {
        job.holds[node] = node / RL_SIM_NODES_PER_RACK != barred_rack &&
                          is_free(&s->centre->nodes[node], job.start, job.end);
        wanted -= job.holds[node];
    }
    if (wanted == 0)
        book(s, &job);
}

static void choose_effects(scheduler *s) {
    rl_sim_planted *planted = &s->centre->planted;
    s->hot = pick_application(s);
    planted->hot_application = s->hot->name;
    planted->hot_rack = rl_random_between(&s->random, 0, RL_SIM_RACKS - 2); /* no probe nodes */
    bool first = rl_random_one_in(&s->random, 2);
    planted->throttled = first ? "solver-a" : "solver-b";
    planted->unthrottled = first ? "solver-b" : "solver-a";
}

const rl_sim_centre *rl_sim_centre_create(rl_arena *arena, uint64_t seed) {
    scheduler s = {.arena = arena, .centre = RL_NEW(arena, rl_sim_centre), .random = {seed}};
    s.centre->seed = seed;
    choose_effects(&s);
    for (int node = 0; node < RL_SIM_NODES; node++) {
        s.centre->nodes[node].cooling_k_per_w = 0.345 + rl_random_noise(&s.random, 0.006);
        s.centre->nodes[node].base_mhz = node % 2 ? 2600 : 2400;
    }
    book_campaign(&s);
    book_probe_runs(&s);
    for (int time = 0; time < RL_SIM_DAY; time += rl_random_between(&s.random, 10, 300))
        offer_job(&s, time);
    return s.centre;
}

const rl_sim_job *rl_sim_job_at(const rl_sim_node *node, int time) {
    for (size_t i = 0; i < node->jobs.count; i++)
        if (node->jobs.items[i]->start <= time && time < node->jobs.items[i]->end)
            return node->jobs.items[i];
    return NULL;
}
