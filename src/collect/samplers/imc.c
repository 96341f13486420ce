/* Each socket's memory traffic, from the counters of Intel's integrated memory controllers. */
#include "collect/cpus.h"
#include "collect/pmu.h"
#include "collect/sampler.h"

enum { READ, WRITTEN, WAYS };

/* Best first. A processor may offer the same traffic under two of these, so only one is used. The
 * kernel scales each to MiB. */
static const char *const event_names[][WAYS] = {
    {"cas_count_read", "cas_count_write"},
    {"data_reads", "data_writes"},
    {"data_read", "data_write"},
};

/* Counters that run freely cannot share a group. */
typedef struct channel {
    int socket;
    rl_pmu_group groups[WAYS];
    double bytes_per_count[WAYS];
} channel;

typedef struct state {
    RL_ARRAY(channel) channels;
    int socket_count;
} state;

/* A unit's `cpumask` has a CPU for each socket, or each die, through which to reach it there. */
static rl_status open_unit(rl_probe *probe, const char *folder, const char *const names[WAYS],
                           rl_error *err) {
    state *s = probe->state;
    rl_pmu_event events[WAYS];
    if (!rl_pmu_event_find(&events[READ], probe, folder, names[READ]) ||
        !rl_pmu_event_find(&events[WRITTEN], probe, folder, names[WRITTEN]))
        return RL_OK;
    rl_cpus cpus = rl_cpu_list(probe, rl_tree_text(probe, folder, "cpumask"));
    RL_EACH (cpu, cpus) {
        int socket = rl_cpu_socket(probe, *cpu);
        RL_PUSH(&probe->kept, &s->channels, (channel){.socket = socket < 0 ? 0 : socket});
        channel *c = &s->channels.items[s->channels.count - 1];
        s->socket_count = c->socket < s->socket_count ? s->socket_count : c->socket + 1;
        for (size_t way = 0; way < WAYS; way++) {
            c->bytes_per_count[way] = events[way].scale * 1024 * 1024;
            int cause = rl_pmu_group_add(&c->groups[way], &events[way], *cpu);
            if (cause)
                return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot count %s: %s", names[way],
                               rl_pmu_excuse(cause));
        }
    }
    return RL_OK;
}

static rl_status open_units(rl_probe *probe, rl_error *err) {
    const state *s = probe->state;
    rl_strings folders = rl_tree_find(probe, RL_PMU_FOLDER "/uncore_imc*", err);
    rl_status status = folders.count ? RL_OK : RL_ERR_SYSTEM;
    for (size_t n = 0; n < RL_COUNT_OF(event_names) && !s->channels.count; n++)
        for (size_t f = 0; f < folders.count && status == RL_OK; f++)
            status = open_unit(probe, folders.items[f], event_names[n], err);
    if (status == RL_OK && !s->channels.count)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "no memory controller counts reads and writes");
    return status;
}

static void emit_socket(rl_probe *probe, state *s, int socket) {
    double bytes[WAYS] = {0};
    size_t groups = 0, readings = 0;
    RL_EACH (c, s->channels)
        for (size_t way = 0; way < WAYS && c->socket == socket; way++) {
            groups++;
            readings += rl_pmu_group_read(&c->groups[way]);
            bytes[way] += (double)c->groups[way].totals[0] * c->bytes_per_count[way];
        }
    bool is_sound =
        bytes[READ] >= 0 && bytes[WRITTEN] >= 0 && bytes[READ] + bytes[WRITTEN] < 0x1p64;
    if (!groups || readings < groups || !is_sound)
        return;
    rl_emit_start(probe, "node_memory_traffic");
    rl_emit_number_tag(probe, "socket", (uint64_t)socket);
    rl_emit_count(probe, "read_bytes", (uint64_t)bytes[READ]);
    rl_emit_count(probe, "written_bytes", (uint64_t)bytes[WRITTEN]);
    rl_emit_count(probe, "bytes", (uint64_t)bytes[READ] + (uint64_t)bytes[WRITTEN]);
    rl_emit_end(probe);
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    (void)err;
    state *s = probe->state;
    for (int socket = 0; socket < s->socket_count; socket++)
        emit_socket(probe, s, socket);
    return RL_OK;
}

static void close_units(rl_probe *probe) {
    state *s = probe->state;
    RL_EACH (c, s->channels)
        for (size_t way = 0; way < WAYS; way++)
            rl_pmu_group_close(&c->groups[way]);
}

const rl_sampler rl_sampler_imc = {
    .name = "imc",
    .state_size = sizeof(state),
    .open = open_units,
    .sample = sample,
    .close = close_units,
};
