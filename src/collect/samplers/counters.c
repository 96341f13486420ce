/* Each CPU's hardware counters. APERF and MPERF count while the CPU is awake, at its true frequency
 * and at the base one. The time stamp counter always counts at the base one, so it tells that. */
#include "collect/cpus.h"
#include "collect/pmu.h"
#include "collect/sampler.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <unistd.h>

enum { CYCLES, INSTRUCTIONS, CACHE_MISSES, APERF, MPERF, TSC, EVENT_COUNT };

static const char *const names[EVENT_COUNT] = {"cycles", "instructions", "cache_misses",
                                               "aperf",  "mperf",        "tsc"};

typedef struct counted_cpu {
    int cpu;
    rl_pmu_group group;
    unsigned events; /* a bit for each that is in the group */
} counted_cpu;

typedef RL_ARRAY(counted_cpu) state;

/* Returns a bit for each event that the kernel may know. */
static unsigned find_events(rl_pmu_event out[EVENT_COUNT], rl_probe *probe) {
    out[CYCLES] = (rl_pmu_event){PERF_TYPE_HARDWARE, {PERF_COUNT_HW_CPU_CYCLES}, 1};
    out[INSTRUCTIONS] = (rl_pmu_event){PERF_TYPE_HARDWARE, {PERF_COUNT_HW_INSTRUCTIONS}, 1};
    out[CACHE_MISSES] = (rl_pmu_event){PERF_TYPE_HARDWARE, {PERF_COUNT_HW_CACHE_MISSES}, 1};
    unsigned found = (1U << APERF) - 1;
    for (unsigned e = APERF; e < EVENT_COUNT && found >> (e - 1); e++)
        found |= (unsigned)rl_pmu_event_find(&out[e], probe, RL_PMU_FOLDER "/msr", names[e]) << e;
    return found;
}

static const char *list_events(rl_arena *arena, unsigned events) {
    rl_strings list = {0};
    for (unsigned e = 0; e < TSC; e++)
        if (events >> e & 1)
            RL_PUSH(arena, &list, names[e]);
    return rl_join_words(arena, list, "or");
}

static rl_status open_cpus(rl_probe *probe, rl_error *err) {
    state *counted = probe->state;
    rl_pmu_event events[EVENT_COUNT];
    rl_slice online;
    if (rl_tree_access(probe, RL_PMU_FOLDER, F_OK, err) != RL_OK ||
        rl_tree_read(&online, probe, RL_CPU_FOLDER "/online", err) != RL_OK)
        return RL_ERR_SYSTEM;
    unsigned found = find_events(events, probe), lacking = 0;
    int cause = ENOENT;
    rl_cpus cpus = rl_cpu_list(probe, rl_slice_trim(online));
    RL_EACH (cpu, cpus) {
        counted_cpu c = {.cpu = *cpu};
        for (unsigned e = 0; e < EVENT_COUNT; e++) {
            int refusal = found >> e & 1 ? rl_pmu_group_add(&c.group, &events[e], *cpu) : ENOENT;
            cause = refusal && refusal != ENOENT ? refusal : cause;
            *(refusal ? &lacking : &c.events) |= 1U << e;
        }
        if (c.events)
            RL_PUSH(&probe->kept, counted, c);
    }
    if (!counted->count)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot count cycles: %s", rl_pmu_excuse(cause));
    if (lacking & ~(1U << TSC))
        probe->shortfall = rl_format(&probe->kept, "cannot count %s: %s",
                                     list_events(&probe->scratch, lacking), rl_pmu_excuse(cause));
    return RL_OK;
}

static void emit_cpu(rl_probe *probe, counted_cpu *c) {
    rl_pmu_group before = c->group;
    if (!rl_pmu_group_read(&c->group))
        return;
    rl_emit_start(probe, "node_cpu_counters");
    rl_emit_cpu_tags(probe, c->cpu);
    size_t i = 0;
    for (unsigned e = 0; e < TSC; e++)
        if (c->events >> e & 1)
            rl_emit_count(probe, names[e], c->group.totals[i++]);
    /* The events did not all start at once, so the first step would give a false frequency. */
    uint64_t step_us = (c->group.counted_ns - before.counted_ns) / 1000;
    if (c->events >> TSC & 1 && before.counted_ns && step_us)
        rl_emit_count(probe, "base_mhz",
                      (c->group.totals[i] - before.totals[i] + step_us / 2) / step_us);
    rl_emit_end(probe);
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    (void)err;
    state *counted = probe->state;
    RL_EACH (c, *counted)
        emit_cpu(probe, c);
    return RL_OK;
}

static void close_cpus(rl_probe *probe) {
    state *counted = probe->state;
    RL_EACH (c, *counted)
        rl_pmu_group_close(&c->group);
}

const rl_sampler rl_sampler_counters = {
    .name = "counters",
    .state_size = sizeof(state),
    .open = open_cpus,
    .sample = sample,
    .close = close_cpus,
};
