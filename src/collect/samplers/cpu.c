/* /proc/stat: how each CPU, and all of them, have spent their time. */
#include "collect/cpus.h"
#include "collect/sampler.h"

#include <math.h>

/* /proc/stat counts in USER_HZ, which is 100. */
enum { TICK_MS = 10 };
/* The time of guests, which follows these, is within `user` and `nice` already. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, MODE_COUNT };

static const rl_emit_column modes[MODE_COUNT] = {
    {"user_ms", TICK_MS},   {"nice_ms", TICK_MS}, {"system_ms", TICK_MS},  {"idle_ms", TICK_MS},
    {"iowait_ms", TICK_MS}, {"irq_ms", TICK_MS},  {"softirq_ms", TICK_MS}, {"steal_ms", TICK_MS},
};

static const struct {
    const char *key, *field;
} kernel_counts[] = {
    {"ctxt", "context_switches"}, {"intr", "interrupts"},       {"processes", "forks"},
    {"procs_running", "running"}, {"procs_blocked", "blocked"},
};

typedef struct ticks {
    uint64_t busy, all; /* both 0 until they are known */
} ticks;

typedef struct state {
    ticks total;
    RL_ARRAY(ticks) cpus;
} state;

static void emit_times(rl_probe *probe, rl_slice words, ticks *before) {
    uint64_t counts[MODE_COUNT] = {0};
    rl_emit_columns(probe, modes, counts, rl_take_counts(counts, &words, MODE_COUNT));
    ticks now = {0};
    for (size_t mode = 0; mode < MODE_COUNT; mode++)
        now.all += counts[mode];
    now.busy = now.all - counts[IDLE] - counts[IOWAIT];
    if (before->all && now.all > before->all && now.busy >= before->busy) {
        /* iowait may fall, which would make the share more than whole. */
        double share = fmin((double)(now.busy - before->busy) / (double)(now.all - before->all), 1);
        rl_emit_real(probe, "busy_percent", round(share * 10000) / 100);
    }
    *before = now;
}

static void emit_total(rl_probe *probe, state *s, rl_slice text) {
    rl_emit_start(probe, "node_cpu_total");
    emit_times(probe, rl_keyed_words(text, "cpu"), &s->total);
    for (size_t i = 0; i < RL_COUNT_OF(kernel_counts); i++) {
        uint64_t count = 0;
        if (rl_keyed_count(&count, text, kernel_counts[i].key))
            rl_emit_count(probe, kernel_counts[i].field, count);
    }
    rl_emit_end(probe);
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    state *s = probe->state;
    rl_slice text;
    rl_status status = rl_tree_read(&text, probe, "/proc/stat", err);
    emit_total(probe, s, text);
    for (rl_slice line; rl_take_line(&line, &text);) {
        int cpu = 0;
        if (!rl_cpu_parse(&cpu, rl_take_word(&line)))
            continue;
        while (s->cpus.count <= (size_t)cpu)
            RL_PUSH(&probe->kept, &s->cpus, (ticks){0});
        rl_emit_start(probe, "node_cpu");
        rl_emit_cpu_tags(probe, cpu);
        emit_times(probe, line, &s->cpus.items[cpu]);
        rl_emit_end(probe);
    }
    return status;
}

const rl_sampler rl_sampler_cpu = {.name = "cpu", .state_size = sizeof(state), .sample = sample};
