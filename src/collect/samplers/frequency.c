/* Each CPU's frequency, as cpufreq has it. */
#include "collect/cpus.h"
#include "collect/sampler.h"

typedef struct source {
    int cpu;
    const char *folder;
} source;

typedef RL_ARRAY(source) state;

static rl_status open_cpus(rl_probe *probe, rl_error *err) {
    state *sources = probe->state;
    rl_strings folders = rl_tree_find(probe, RL_CPU_FOLDER "/cpu[0-9]*/cpufreq", err);
    RL_EACH (folder, folders) {
        int cpu = 0;
        if (rl_cpu_parse(&cpu, rl_tree_name(*folder, 1)))
            RL_PUSH(&probe->kept, sources,
                    (source){cpu, rl_copy(&probe->kept, rl_slice_of(*folder))});
    }
    return folders.count ? RL_OK : RL_ERR_SYSTEM;
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    const state *sources = probe->state;
    RL_EACH (s, *sources) {
        uint64_t kilohertz = 0;
        if (!rl_tree_count(&kilohertz, probe, s->folder, "scaling_cur_freq"))
            continue;
        rl_emit_start(probe, "node_cpu_frequency");
        rl_emit_cpu_tags(probe, s->cpu);
        rl_emit_count(probe, "mhz", (kilohertz + 500) / 1000);
        rl_emit_end(probe);
    }
    if (!probe->lines.length)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "no CPU's scaling_cur_freq can be read");
    return RL_OK;
}

const rl_sampler rl_sampler_frequency = {
    .name = "frequency",
    .state_size = sizeof(state),
    .open = open_cpus,
    .sample = sample,
};
