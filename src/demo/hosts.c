/* What a sampler on each node reads from its kernel, all at the same moments. */
#include "demo/clock.h"
#include "demo/writers.h"

#include <inttypes.h>
#include <math.h>

enum { STEP = 5 * RL_SIM_MINUTE };

static void start_row(rl_sim_file *file, int node, int time) {
    fprintf(file->stream, "%" PRId64 ",", rl_sim_epoch_s(time));
    if (node < RL_SIM_NODES)
        fprintf(file->stream, RL_SIM_NODE, node + 1);
    else
        fprintf(file->stream, RL_SIM_LOGIN_NODE, node - RL_SIM_NODES + 1);
}

static double about(rl_sim_file *file, double value, double spread) {
    return value * (1 + rl_random_noise(&file->random, spread));
}

static void write_numbers(rl_sim_file *file, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        fprintf(file->stream, ",%" PRId64, (int64_t)numbers[i]);
}

static void write_meminfo(rl_sim_file *file, const rl_sim_state *state) {
    double used = fmin(about(file, state->memory, 0.003), 0.997) * RL_SIM_MEMORY_MIB;
    double dirty = fmin(about(file, 8 * state->traffic.written_mb_per_s, 0.3), 0.05 * used);
    double mib[] = {RL_SIM_MEMORY_MIB,
                    RL_SIM_MEMORY_MIB - used,
                    0.93 * used - 900,
                    0.9 * used - 1500,
                    150 + 0.01 * used,
                    dirty,
                    about(file, 0.1 * dirty, 0.3)};
    write_numbers(file, mib, RL_COUNT_OF(mib));
}

static void write_host(rl_sim_file *file, int node) {
    enum { USER, KERNEL, IOWAIT, IDLE, MODES };
    double seconds[MODES] = {0};
    for (int time = 0; time < RL_SIM_DAY; time += RL_SIM_MINUTE) {
        const rl_sim_state *state = rl_sim_state_at(file->centre, node, time);
        if (time % STEP == 0) {
            double load = about(file, state->runnable + 0.03, 0.04);
            double gauges[] = {100 * load, about(file, state->clock_hz / 1e6, 0.01)};
            start_row(file, node, time);
            write_meminfo(file, state);
            write_numbers(file, seconds, MODES);
            write_numbers(file, gauges, RL_COUNT_OF(gauges));
            fputc('\n', file->stream);
        }
        double user = about(file, state->user_cpus, 0.02);
        double kernel = about(file, state->kernel_cpus + 0.02, 0.2);
        double iowait = about(file, state->iowait_cpus, 0.25);
        double scale = RL_SIM_MINUTE * fmin(1, RL_SIM_CPUS / (user + kernel + iowait));
        seconds[USER] += scale * user;
        seconds[KERNEL] += scale * kernel;
        seconds[IOWAIT] += scale * iowait;
        seconds[IDLE] += fmax(0, RL_SIM_MINUTE * RL_SIM_CPUS - scale * (user + kernel + iowait));
    }
}

void rl_sim_write_hosts(rl_sim_file *file) {
    fputs("time,host,MemTotal,MemAvailable,Active,AnonPages,Mapped,Dirty,Writeback,"
          "user,sys,iowait,idle,load100,mhz\n",
          file->stream);
    for (int node = 0; node < RL_SIM_HOSTS; node++)
        write_host(file, node);
}

enum { READ, WRITTEN, OPENS, CLOSES, CREATES, UNLINKS, COUNTERS };

static void count_minute(rl_sim_file *file, double counters[COUNTERS], rl_sim_traffic traffic) {
    double opens = RL_SIM_MINUTE * about(file, traffic.opens_per_s, 0.1);
    double writing =
        traffic.written_mb_per_s / (traffic.read_mb_per_s + traffic.written_mb_per_s + 1);
    counters[READ] += RL_SIM_MINUTE * about(file, traffic.read_mb_per_s, 0.1);
    counters[WRITTEN] += RL_SIM_MINUTE * about(file, traffic.written_mb_per_s, 0.1);
    counters[OPENS] += opens;
    counters[CLOSES] += 0.99 * opens;
    counters[CREATES] += 0.5 * writing * opens;
    counters[UNLINKS] += 0.2 * writing * opens;
}

/* Programs and libraries come from home, and on a login node so does most else. */
static rl_sim_traffic home_traffic(const rl_sim_state *state, int node) {
    double busy = state->user_cpus;
    return node < RL_SIM_NODES ? (rl_sim_traffic){0.004 * busy, 0.0005 * busy, 0.01 * busy}
                               : (rl_sim_traffic){6 * busy, 3 * busy, 90 * busy};
}

static void write_client(rl_sim_file *file, int node, bool is_home) {
    double counters[COUNTERS] = {0};
    for (int time = 0; time < RL_SIM_DAY; time += RL_SIM_MINUTE) {
        const rl_sim_state *state = rl_sim_state_at(file->centre, node, time);
        if (time % STEP == 0) {
            start_row(file, node, time);
            fputs(is_home ? ",home" : ",scratch", file->stream);
            write_numbers(file, counters, COUNTERS);
            fputc('\n', file->stream);
        }
        count_minute(file, counters, is_home ? home_traffic(state, node) : state->traffic);
    }
}

void rl_sim_write_lustre(rl_sim_file *file) {
    fputs("time,host,fs,read_mb,write_mb,open,close,create,unlink\n", file->stream);
    for (int node = 0; node < RL_SIM_HOSTS; node++) {
        write_client(file, node, true);
        write_client(file, node, false);
    }
}

void rl_sim_write_gpus(rl_sim_file *file) {
    fputs("time,host,index,utilization\n", file->stream);
    for (int node = RL_SIM_FIRST_GPU_NODE; node < RL_SIM_FIRST_SHARED_NODE; node++) {
        for (int time = 0; time < RL_SIM_DAY; time += STEP) {
            double busy = rl_sim_state_at(file->centre, node, time)->gpu_busy;
            for (int gpu = 0; gpu < RL_SIM_GPUS; gpu++) {
                start_row(file, node, time);
                fprintf(file->stream, ",%d,%d\n", gpu,
                        (int)fmin(about(file, 100 * busy, 0.05), 100));
            }
        }
    }
}
