/* The probe nodes' hardware counters. They tick every second and are read now and then. */
#include "demo/clock.h"
#include "demo/writers.h"

#include <inttypes.h>

enum { CPU_STEP = 30, MEMORY_STEP = 45, CACHE_LINE_BYTES = 64 };

static const uint64_t memory_counter_modulus = UINT64_C(1) << 40U;

typedef struct cpu_counters {
    uint64_t aperf, mperf, instructions;
} cpu_counters;

/* MPERF counts at the base frequency and APERF at the actual one, both only while awake. */
static void tick_cpu(cpu_counters *cpu, rl_random *random, const rl_sim_state *state,
                     int base_mhz) {
    double cycles = state->awake * state->clock_hz * (1 + rl_random_noise(random, 0.01));
    double per_cycle = state->load.instructions_per_cycle * (1 + rl_random_noise(random, 0.1));
    cpu->aperf += (uint64_t)cycles;
    cpu->mperf += (uint64_t)(state->awake * base_mhz * 1e6);
    cpu->instructions += (uint64_t)(cycles * per_cycle);
}

static void write_cpus_of(rl_sim_file *file, int node) {
    const rl_sim_node *hardware = &file->centre->nodes[node];
    cpu_counters cpus[RL_SIM_CPUS] = {{0}};
    int phase = rl_random_between(&file->random, 0, CPU_STEP - 1);
    for (int time = RL_SIM_PROBE_START; time < RL_SIM_PROBE_END; time++) {
        bool is_ending = false;
        RL_EACH (job, hardware->jobs)
            is_ending |= (*job)->end == time + 1;
        const rl_sim_state *state = rl_sim_state_at(file->centre, node, time);
        for (int i = 0; i < RL_SIM_CPUS; i++) {
            cpu_counters *cpu = &cpus[i];
            if (is_ending) /* the job's epilog clears them */
                *cpu = (cpu_counters){0};
            tick_cpu(cpu, &file->random, state, hardware->base_mhz);
            if (time % CPU_STEP == phase)
                fprintf(file->stream,
                        "%s\t" RL_SIM_NODE "\t%d\t%" PRIu64 "\t%" PRIu64 "\t%" PRIu64 "\n",
                        rl_sim_utc(time).text, node + 1, i, cpu->aperf, cpu->mperf,
                        cpu->instructions);
        }
    }
}

void rl_sim_write_cpu_counters(rl_sim_file *file) {
    fputs("time\tnode\tcpu\tAPERF\tMPERF\tINST_RETIRED\n", file->stream);
    for (int node = RL_SIM_FIRST_PROBE_NODE; node < RL_SIM_NODES; node++)
        write_cpus_of(file, node);
}

static void write_memory_of(rl_sim_file *file, int node) {
    uint64_t lines[RL_SIM_SOCKETS];
    for (int socket = 0; socket < RL_SIM_SOCKETS; socket++)
        lines[socket] = rl_random_bits(&file->random) % memory_counter_modulus;

    int phase = rl_random_between(&file->random, 0, MEMORY_STEP - 1);
    for (int time = RL_SIM_PROBE_START; time < RL_SIM_PROBE_END; time++) {
        double steady = 1e9 * rl_sim_state_at(file->centre, node, time)->load.memory_gb_per_s;
        for (int socket = 0; socket < RL_SIM_SOCKETS; socket++) {
            double bytes = steady * (1 + rl_random_noise(&file->random, 0.15));
            lines[socket] += (uint64_t)bytes / CACHE_LINE_BYTES;
            lines[socket] %= memory_counter_modulus;
        }
        if (time % MEMORY_STEP == phase)
            fprintf(file->stream,
                    "{\"ts\": \"%s\", \"host\": \"" RL_SIM_NODE "\", \"imc0_lines\": %" PRIu64
                    ", \"imc1_lines\": %" PRIu64 "}\n",
                    rl_sim_utc(time).text, node + 1, lines[0], lines[1]);
    }
}

void rl_sim_write_memory_counters(rl_sim_file *file) {
    for (int node = RL_SIM_FIRST_PROBE_NODE; node < RL_SIM_NODES; node++)
        write_memory_of(file, node);
}
