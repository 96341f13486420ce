/* The centre's users. Each runs the same few things all day, never twice quite alike. */
#include "demo/day.h"

#include "base/text.h"

static const rl_sim_partition batch = {"batch", 0, RL_SIM_FIRST_GPU_NODE};
static const rl_sim_partition gpu = {"gpu", RL_SIM_FIRST_GPU_NODE, RL_SIM_FIRST_SHARED_NODE};
static const rl_sim_partition shared = {"shared", RL_SIM_FIRST_SHARED_NODE,
                                        RL_SIM_FIRST_PROBE_NODE};
static const rl_sim_partition probe = {"probe", RL_SIM_FIRST_PROBE_NODE, RL_SIM_NODES};

typedef struct workload {
    const char *application;
    const char *job_names[2]; /* as its user spells it; the catalog's patterns undo this */
    const char *user, *account;
    const rl_sim_partition *partition;
    int runs_a_day;
    rl_sim_work work;
} workload;

/* Some look ill and are not: they fill the memory, wait on files, or lean on their first node. */
/* clang-format off */
static const workload workloads[] = {
    /* nodes, minutes, cores, threads, load, memory, I/O share, spin, head extra, GPU, traffic */
    {"amg", {"amg2023", "amg_weak"}, "amara", "maths", &batch, 20,
     {8, 70, 8, 8, {0.32, 0.7, 70}, 0.88, 0.02, 0.3, 0, 0, {1, 3, 0.2}}},
    {"gromacs", {"gmx_mpi", "gmx_membrane"}, "bruno", "biology", &batch, 22,
     {4, 110, 8, 8, {0.44, 1.9, 15}, 0.15, 0.01, 0.5, 0, 0, {0.5, 2, 0.1}}},
    {"lammps", {"lmp_melt", "run_lammps.sh"}, "chen", "materials", &batch, 20,
     {12, 90, 8, 8, {0.42, 1.6, 20}, 0.30, 0.04, 0.4, 0.03, 0, {1, 6, 0.3}}},
    {"openfoam", {"simpleFoam", "pimpleFoam"}, "dagny", "engineering", &batch, 22,
     {6, 80, 8, 8, {0.30, 0.8, 60}, 0.50, 0.15, 0.2, 0, 0, {8, 14, 25}}},
    {"vasp", {"vasp_std", "vasp_relax"}, "emeka", "materials", &batch, 24,
     {3, 130, 8, 8, {0.40, 1.7, 35}, 0.80, 0.03, 0.3, 0, 0, {3, 4, 0.5}}},
    {"wrf", {"wrf.exe", "wrf_conus"}, "farah", "climate", &batch, 18,
     {16, 100, 8, 8, {0.35, 1.1, 45}, 0.45, 0.12, 0.2, 0.18, 0, {10, 22, 1}}},
    {"lammps", {"lmp_shear", "lmp_shear"}, "hana", "engineering", &batch, 14,
     {5, 120, 8, 2, {0.42, 1.6, 20}, 0.08, 0.02, 0.4, 0, 0, {0.5, 1, 0.1}}},
    {"regrid", {"regrid", "regrid"}, "farah", "climate", &batch, 16,
     {2, 50, 8, 8, {0.28, 0.9, 40}, 0.60, 0.40, 0, 0.10, 0, {160, 110, 6}}},
    {"bash", {"bash", "sbatch"}, "jonas", "maths", &batch, 16,
     {4, 75, 8, 8, {0.36, 1.3, 30}, 0.40, 0.06, 0.1, 0.08, 0, {4, 4, 2}}},
    {"train", {"train", "train"}, "kiri", "biology", &gpu, 20,
     {2, 90, 8, 6, {0.25, 1.0, 25}, 0.55, 0.10, 0.1, 0, 0.88, {60, 3, 30}}},
    {"notebook", {"notebook", "notebook"}, "lucia", "climate", &gpu, 12,
     {1, 150, 8, 1, {0.25, 1.0, 5}, 0.12, 0.02, 0, 0, 0.07, {2, 0.2, 1}}},
    {"blast", {"blast", "blast"}, "mateo", "biology", &shared, 45,
     {1, 70, 4, 4, {0.34, 1.2, 20}, 0.25, 0.08, 0, 0, 0, {20, 1, 3}}},
    {"fit", {"fit", "fit"}, "noor", "maths", &shared, 50,
     {1, 90, 2, 2, {0.38, 1.5, 10}, 0.10, 0.01, 0, 0, 0, {0.2, 0.2, 0.2}}},
    {"python", {"python", "interactive"}, "olek", "engineering", &shared, 22,
     {1, 80, 2, 1, {0.36, 1.3, 15}, 0.12, 0.02, 0, 0, 0, {1, 0.5, 2}}},
};

/* Each of these may ask more of the file system than it has. */
static const workload storms[] = {
    {"restage", {"restage", "restage"}, "ivo", "climate", &batch, 2,
     {4, 45, 8, 8, {0.20, 0.6, 20}, 0.20, 0.9, 0, 0, 0, {2600, 2200, 5}}},
    {"unpack", {"unpack", "unpack"}, "petra", "biology", &batch, 1,
     {3, 45, 8, 8, {0.20, 0.6, 10}, 0.10, 0.9, 0, 0, 0, {15, 25, 11000}}},
};
/* clang-format on */

enum { HOT_CANDIDATES = 6, FIRST_ARRIVALS = 2 * RL_SIM_HOUR };

static const double campaign_activity = 0.82;
static const rl_sim_load vector_bound = {2.2, 2.6, 12};
static const rl_sim_load memory_bound = {0.5, 0.6, 95};

static double about(rl_random *random, double value, double spread) {
    return value * (1 + rl_random_noise(random, spread));
}

static void scale_traffic(rl_sim_traffic *traffic, double factor) {
    traffic->read_mb_per_s *= factor;
    traffic->written_mb_per_s *= factor;
    traffic->opens_per_s *= factor;
}

static rl_sim_job *job_of(rl_sim_day *day, const workload *kind) {
    rl_random *random = &day->random;
    rl_sim_job *job = RL_NEW(day->arena, rl_sim_job);
    *job = (rl_sim_job){kind->job_names[rl_random_between(random, 0, 1)], kind->user, kind->account,
                        kind->partition, .work = kind->work};
    rl_sim_work *work = &job->work;
    double input = rl_random_one_in(random, 8) ? rl_random_real(random, 0.6, 1.5) : 1;
    double io = about(random, 1, 0.1);
    work->minutes = (int)about(random, input * work->minutes, 0.03);
    work->load.activity += rl_random_noise(random, 0.02);
    work->memory = about(random, work->memory, 0.015);
    work->head_extra = about(random, work->head_extra, 0.1);
    work->io_share *= work->io_share < 0.5 ? io : 1;
    scale_traffic(&work->traffic, io);
    job->requested_mib = (RL_SIM_MEMORY_MIB - 4096) * work->cores / RL_SIM_CPUS;
    return job;
}

/* An input that is too large, a leak, or a library that starts a thread for each CPU it sees. */
static void make_mistakes(rl_random *random, rl_sim_job *job) {
    rl_sim_work *work = &job->work;
    if (job->partition == &shared) {
        if (work->threads < work->cores && rl_random_one_in(random, 2))
            work->threads = rl_random_between(random, 3, 14);
    } else if (rl_random_one_in(random, 30)) {
        work->memory = rl_random_real(random, 0.90, 1.08);
    } else if (rl_random_one_in(random, 40)) {
        job->leak = rl_random_real(random, 1.0, 1.4) - work->memory;
        job->leaking_rank = rl_random_between(random, 0, work->nodes - 1);
    }
}

/* NULL if none comes in that minute. Half as many come by night as by day. */
static rl_sim_job *arrival(rl_sim_day *day, const workload *kind, int time) {
    bool is_day = time >= 7 * RL_SIM_HOUR && time < 19 * RL_SIM_HOUR;
    int apart = RL_SIM_DAY / RL_SIM_MINUTE / kind->runs_a_day;
    if (!rl_random_one_in(&day->random, is_day ? apart * 3 / 4 : apart * 3 / 2))
        return NULL;
    rl_sim_job *job = job_of(day, kind);
    job->submit = time - rl_random_between(&day->random, 1, RL_SIM_MINUTE);
    RL_PUSH(day->arena, &day->queue, job);
    return job;
}

void rl_sim_submit_jobs(rl_sim_day *day, int time) {
    for (int at = time ? time : -FIRST_ARRIVALS; at <= time; at += RL_SIM_MINUTE) {
        for (size_t i = 0; i < RL_COUNT_OF(workloads); i++) {
            rl_sim_job *job = arrival(day, &workloads[i], at);
            if (job)
                make_mistakes(&day->random, job);
        }
        for (size_t i = 0; i < RL_COUNT_OF(storms); i++) {
            rl_sim_job *job = arrival(day, &storms[i], at);
            if (job)
                scale_traffic(&job->work.traffic, rl_random_real(&day->random, 0.3, 2));
        }
    }
}

bool rl_sim_avoids_hot_rack(const rl_sim_day *day, const rl_sim_job *job) {
    for (size_t i = 0; i < RL_COUNT_OF(workloads); i++)
        if (rl_equal(workloads[i].application, day->centre->planted.hot_application) &&
            (rl_equal(workloads[i].job_names[0], job->name) ||
             rl_equal(workloads[i].job_names[1], job->name)))
            return true;
    return false;
}

static int minutes_between(rl_sim_day *day, int low, int high) {
    return RL_SIM_MINUTE * rl_random_between(&day->random, low, high);
}

/* The first effect: three demanding runs of one application, each on the whole of one rack. */
static void reserve_campaign(rl_sim_day *day, const workload *hot) {
    int time = minutes_between(day, 3 * 60, 12 * 60);
    for (int run = 0; run < 3; run++) {
        rl_sim_job *job = job_of(day, hot);
        job->work.nodes = RL_SIM_NODES_PER_RACK;
        job->work.load.activity = campaign_activity;
        job->work.io_share = job->work.head_extra = 0;
        job->start = time;
        job->end = time + minutes_between(day, 2 * 60, 3 * 60);
        rl_sim_reserve(day, job, day->centre->planted.hot_rack * RL_SIM_NODES_PER_RACK);
        time = job->end + RL_SIM_MINUTE;
    }
}

/* The second effect: two solvers take turns on the probe nodes, and one overheats its sockets. */
static void reserve_probe_runs(rl_sim_day *day) {
    enum { RUNS = 6, SLOT = (RL_SIM_PROBE_END - RL_SIM_PROBE_START) / RUNS };
    const rl_sim_planted *planted = &day->centre->planted;
    for (int run = 0; run < RUNS; run++) {
        const char *name = run % 2 ? planted->throttled : planted->unthrottled;
        workload solver = {name, {name, name}, "gil", "maths", &probe, .work = {.memory = 0.3}};
        solver.work.nodes = probe.end_node - probe.first_node;
        solver.work.cores = solver.work.threads = RL_SIM_CPUS;
        solver.work.spin = 1;
        rl_sim_job *job = job_of(day, &solver);
        job->work.load = run % 2 ? vector_bound : memory_bound;
        job->start = RL_SIM_PROBE_START + run * SLOT + minutes_between(day, 2, 3);
        job->end = job->start + SLOT - minutes_between(day, 4, 6);
        rl_sim_reserve(day, job, probe.first_node);
    }
}

void rl_sim_plant_studies(rl_sim_day *day) {
    rl_sim_planted *planted = &day->centre->planted;
    const workload *hot = &workloads[rl_random_between(&day->random, 0, HOT_CANDIDATES - 1)];
    planted->hot_application = hot->application;
    planted->hot_rack = rl_random_between(&day->random, 0, RL_SIM_RACKS - 2);
    bool first = rl_random_one_in(&day->random, 2);
    planted->throttled = first ? "solver-a" : "solver-b";
    planted->unthrottled = first ? "solver-b" : "solver-a";
    reserve_campaign(day, hot);
    reserve_probe_runs(day);
}
