/* What the hardware does under load, and how fast that lets each job go. No slowdown is scripted:
 * each follows from a socket, a node's memory or CPUs, or the file system reaching its limit. */
#include "demo/physics.h"

#include "demo/day.h"

#include <math.h>
#include <stdlib.h>

static const double socket_static_w = 35;
static const double socket_switching_w = 130; /* at an activity of 1 and the base frequency */
static const double board_w = 80;
static const double memory_w_per_gb_per_s = 0.2;
static const double gpu_idle_w = 25, gpu_busy_w = 110;
static const double junction_limit_c = 95;
static const double airflow_w_per_k = 170; /* through the nodes at one height */
static const rl_sim_load idle = {0.01, 0.4, 0.05};

/* Shares of a node's memory. Past the second the kernel reclaims pages that are still wanted. */
static const double system_memory = 0.04, reclaim_from = 0.97, killed_from = 1.2;
static const double scratch_mb_per_s = 6000, scratch_opens_per_s = 9000;

enum { TURBO_MHZ = 500, STEP_MHZ = 100, SLOWEST_MHZ = 800, IDLE_MHZ = 1200 };

/* What the jobs on a node ask of it. */
typedef struct demand {
    double threads, memory;
} demand;

typedef struct minute {
    rl_sim_day *day;
    int time;
    demand demands[RL_SIM_HOSTS];
    rl_sim_traffic traffic; /* asked of the file system by all */
} minute;

static rl_sim_state *state_of(const minute *m, int node) {
    return &m->day->centre->nodes[node].minutes[m->time / RL_SIM_MINUTE];
}

/* The supply air is warmest in mid-afternoon, and some exhaust curls back over the top. */
double rl_sim_cold_aisle_c(const rl_sim_centre *centre, int node, int time) {
    int height = node % RL_SIM_NODES_PER_RACK / RL_SIM_NODES_PER_HEIGHT;
    int from_peak = abs(time - 15 * RL_SIM_HOUR);
    return 20 - 1.5 * from_peak / (15 * RL_SIM_HOUR) + 0.7 * height +
           rl_sim_state_at(centre, node, time)->trouble.inlet_k;
}

double rl_sim_steady_heat_k(const rl_sim_centre *centre, int rack, int height, int time) {
    int first = rack * RL_SIM_NODES_PER_RACK + height * RL_SIM_NODES_PER_HEIGHT;
    double power_w = 0;
    for (int node = first; node < first + RL_SIM_NODES_PER_HEIGHT; node++)
        power_w += rl_sim_state_at(centre, node, time)->power_w;
    return power_w / airflow_w_per_k;
}

static void add_traffic(rl_sim_traffic *sum, rl_sim_traffic traffic, double times) {
    sum->read_mb_per_s += times * traffic.read_mb_per_s;
    sum->written_mb_per_s += times * traffic.written_mb_per_s;
    sum->opens_per_s += times * traffic.opens_per_s;
}

/* How many times as long I/O takes, when that much is asked for. */
static double io_delay(rl_sim_traffic asked) {
    double data = (asked.read_mb_per_s + asked.written_mb_per_s) / scratch_mb_per_s;
    return fmax(1, fmax(data, asked.opens_per_s / scratch_opens_per_s));
}

static void add_demands(minute *m, const rl_sim_job *job) {
    const rl_sim_work *work = &job->work;
    double filled = fmin(1, (m->time - job->start + RL_SIM_MINUTE) / (6.0 * RL_SIM_MINUTE));
    double progress = work->minutes ? job->done_s / (work->minutes * RL_SIM_MINUTE) : 0;
    double used = fmin(1, (double)work->threads / RL_SIM_CPUS);
    add_traffic(&m->traffic, work->traffic, work->nodes);
    for (int rank = 0; rank < work->nodes; rank++) {
        int node = job->nodes.items[rank];
        rl_sim_load *load = &state_of(m, node)->load;
        m->demands[node].threads += work->threads;
        m->demands[node].memory += filled * work->memory * (0.5 + 0.5 * job->parts[rank]);
        m->demands[node].memory += rank == job->leaking_rank ? job->leak * progress : 0;
        load->activity += used * work->load.activity;
        load->memory_gb_per_s += used * work->load.memory_gb_per_s;
        load->instructions_per_cycle = work->load.instructions_per_cycle;
    }
}

static double switching_w(const rl_sim_node *node, const rl_sim_state *state) {
    double speed = state->clock_hz / (node->base_mhz * 1e6);
    return socket_switching_w * state->load.activity * speed * speed;
}

/* A socket runs at the fastest clock that keeps it under its limit. */
static void settle_clock(const minute *m, int node) {
    const rl_sim_node *hardware = &m->day->centre->nodes[node];
    rl_sim_state *state = state_of(m, node);
    bool is_idle = m->demands[node].threads == 0;
    double headroom_k = junction_limit_c - rl_sim_cold_aisle_c(m->day->centre, node, m->time);
    double k_per_w = hardware->cooling_k_per_w * (1 + state->trouble.poor_cooling);
    state->load = is_idle ? idle : state->load;
    state->awake = is_idle ? 0.01 : 0.99;
    for (int mhz = is_idle ? IDLE_MHZ : hardware->base_mhz + TURBO_MHZ; mhz >= SLOWEST_MHZ;
         mhz -= STEP_MHZ) {
        state->clock_hz = mhz * 1e6;
        state->margin_k = headroom_k - k_per_w * (socket_static_w + switching_w(hardware, state));
        if (state->margin_k >= 0)
            break;
    }
}

/* How a node holds up one job. Each delay is added to the time that its work takes, as a share. */
typedef struct hindrance {
    double delays[RL_SIM_CAUSES];
    double granted; /* the share of a CPU that each thread gets */
    double time;    /* that its part of the work takes, where the job's usual time is 1 */
} hindrance;

static hindrance hindrance_of(const minute *m, const rl_sim_job *job, int rank) {
    int node = job->nodes.items[rank];
    const rl_sim_state *state = state_of(m, node);
    const rl_sim_trouble *trouble = &state->trouble;
    demand asked = m->demands[node];
    double turbo_hz = (m->day->centre->nodes[node].base_mhz + TURBO_MHZ) * 1e6;
    double on_cpu = 1 - job->work.load.memory_gb_per_s / 200; /* the rest waits for memory */
    hindrance h = {.granted = fmin(1, RL_SIM_CPUS / (asked.threads + trouble->strays))};
    /* A job that runs more threads than it has cores gets more than its due even so. */
    double due = fmin(job->work.threads, job->work.cores);
    double crowding = fmax(0, due / (job->work.threads * h.granted) - 1);

    h.delays[RL_SIM_THROTTLING] = on_cpu * (turbo_hz / state->clock_hz - 1);
    h.delays[RL_SIM_MEMORY] = 6 * fmax(0, asked.memory - reclaim_from);
    h.delays[RL_SIM_STRAGGLER] = trouble->slowness;
    h.delays[trouble->strays > 0 ? RL_SIM_STRAGGLER : RL_SIM_NEIGHBOUR] += crowding;
    h.delays[RL_SIM_FAULTS] = trouble->stall / (1 - trouble->stall);
    h.time = 1;
    for (int cause = 0; cause < RL_SIM_CAUSES; cause++)
        h.time += h.delays[cause];
    return h;
}

/* `working`, `waiting` for other nodes and `in_io` are shares of the minute. */
static void account_cpus(const minute *m, rl_sim_job *job, rl_sim_state *state, const hindrance *h,
                         double working, double waiting, double in_io) {
    const rl_sim_work *work = &job->work;
    double cpus = work->threads * h->granted;
    double paging = working * h->delays[RL_SIM_MEMORY] / h->time;
    double recovering = working * h->delays[RL_SIM_FAULTS] / h->time;
    double running = working + work->spin * waiting;
    double user = cpus * (0.98 * running - paging - recovering);
    double kernel = cpus * (0.02 * running + 0.6 * paging + recovering + 0.1 * in_io);
    state->user_cpus += user;
    state->kernel_cpus += kernel;
    state->iowait_cpus += cpus * (0.4 * paging + 0.7 * in_io);
    state->runnable += work->threads * (running + 0.8 * in_io);
    state->gpu_busy += work->gpu_busy * working * (1 + rl_random_noise(&m->day->random, 0.03));
    job->cpu_s += RL_SIM_MINUTE * (user + kernel);
}

static void end_if_due(const minute *m, rl_sim_job *job) {
    int now = m->time + RL_SIM_MINUTE;
    RL_EACH (node, job->nodes)
        if (m->demands[*node].memory > killed_from)
            job->state = "OUT_OF_MEMORY";
    if (job->work.minutes ? job->done_s >= job->work.minutes * RL_SIM_MINUTE : now == job->end)
        job->state = "COMPLETED";
    else if (!job->state && (now == job->end || now == RL_SIM_DAY))
        job->state = now == job->end ? "TIMEOUT" : "CANCELLED";
    job->end = job->state ? now : job->end;
}

static void advance(minute *m, rl_sim_job *job) {
    const rl_sim_work *work = &job->work;
    hindrance nodes[RL_SIM_NODES_PER_RACK] = {0};
    int slowest = 0;
    double largest_part = 0;
    for (int rank = 0; rank < work->nodes; rank++) {
        nodes[rank] = hindrance_of(m, job, rank);
        largest_part = fmax(largest_part, job->parts[rank]);
        if (job->parts[rank] * nodes[rank].time > job->parts[slowest] * nodes[slowest].time)
            slowest = rank;
    }
    /* What it would do to itself on an empty file system is not lost to anyone. */
    rl_sim_traffic own = {0};
    add_traffic(&own, work->traffic, work->nodes);
    double computing = (1 - work->io_share) / largest_part;
    double step = computing * job->parts[slowest] * nodes[slowest].time;
    double io = work->io_share * io_delay(m->traffic) / io_delay(own);
    double speed = 1 / (step + io);

    job->done_s += RL_SIM_MINUTE * speed;
    job->lost_s[RL_SIM_FILESYSTEM] += RL_SIM_MINUTE * speed * (io - work->io_share);
    for (int cause = 0; cause < RL_SIM_CAUSES && nodes[slowest].time > 1; cause++)
        job->lost_s[cause] += RL_SIM_MINUTE * speed * (step - computing * largest_part) *
                              nodes[slowest].delays[cause] / (nodes[slowest].time - 1);

    double burst = 1 + rl_random_noise(&m->day->random, 0.25);
    for (int rank = 0; rank < work->nodes; rank++) {
        rl_sim_state *state = state_of(m, job->nodes.items[rank]);
        double working = computing * job->parts[rank] * nodes[rank].time * speed;
        account_cpus(m, job, state, &nodes[rank], working, step * speed - working, io * speed);
        add_traffic(&state->traffic, work->traffic, burst * speed / io_delay(own));
    }
    end_if_due(m, job);
}

static void finish_node(const minute *m, int node) {
    rl_sim_state *state = state_of(m, node);
    demand asked = m->demands[node];
    double strays = state->trouble.strays;
    double threads = fmin(asked.threads, RL_SIM_CPUS);
    double duty = threads > 0 ? fmin(1, (state->user_cpus + state->kernel_cpus) / threads) : 1;
    double socket_w = switching_w(&m->day->centre->nodes[node], state) +
                      memory_w_per_gb_per_s * state->load.memory_gb_per_s;
    state->power_w = board_w + RL_SIM_SOCKETS * (socket_static_w + duty * socket_w);
    if (node >= RL_SIM_FIRST_GPU_NODE && node < RL_SIM_FIRST_SHARED_NODE)
        state->power_w += RL_SIM_GPUS * (gpu_idle_w + gpu_busy_w * state->gpu_busy);
    state->user_cpus += strays * fmin(1, RL_SIM_CPUS / (asked.threads + strays + 1e-9));
    state->runnable += strays;
    state->memory = fmin(asked.memory, 0.99);
    add_traffic(&state->traffic, state->trouble.traffic, 1 / io_delay(m->traffic));
}

/* People edit, compile and look at their files, mostly by day. */
static void use_login_node(const minute *m, int node) {
    rl_sim_state *state = state_of(m, node);
    double people = 1 - abs(m->time - 14 * RL_SIM_HOUR) / (15.0 * RL_SIM_HOUR);
    double busy = people * rl_random_real(&m->day->random, 0.2, 1.8);
    state->user_cpus = state->runnable = 2 * busy;
    state->kernel_cpus = 0.3 * busy;
    state->memory += 0.3 * people;
    add_traffic(&state->traffic, (rl_sim_traffic){25, 10, 60}, busy);
}

void rl_sim_run_minute(rl_sim_day *day, int time) {
    minute m = {day, .time = time};
    for (int node = 0; node < RL_SIM_HOSTS; node++) {
        const rl_sim_trouble *trouble = &state_of(&m, node)->trouble;
        m.demands[node].memory = system_memory + trouble->stale_memory;
        add_traffic(&m.traffic, trouble->traffic, 1);
    }
    RL_EACH (job, day->centre->jobs)
        if (rl_sim_is_running(*job, time))
            add_demands(&m, *job);
    for (int node = 0; node < RL_SIM_HOSTS; node++)
        settle_clock(&m, node);
    RL_EACH (job, day->centre->jobs)
        if (rl_sim_is_running(*job, time))
            advance(&m, *job);
    for (int node = 0; node < RL_SIM_HOSTS; node++)
        finish_node(&m, node);
    for (int node = RL_SIM_NODES; node < RL_SIM_HOSTS; node++)
        use_login_node(&m, node);
}
