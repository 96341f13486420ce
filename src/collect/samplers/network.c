/* /proc/net/dev, for the interfaces whose traffic adds up to the node's. */
#include "collect/sampler.h"

#include <net/if_arp.h>

static const rl_emit_column columns[] = {
    {"received_bytes", 1},
    {"received_packets", 1},
    {"receive_errors", 1},
    {"receive_drops", 1},
    {NULL, 0},
    {NULL, 0},
    {NULL, 0},
    {NULL, 0},
    {"sent_bytes", 1},
    {"sent_packets", 1},
    {"send_errors", 1},
    {"send_drops", 1},
};

static bool is_not_loopback(rl_probe *probe, rl_slice name) {
    (void)probe;
    return !rl_slice_is(name, "lo");
}

/* A bond, a bridge or a VLAN counts its ports' traffic again, as does IP over InfiniBand. */
static bool is_port(rl_probe *probe, rl_slice name) {
    const char *folder = rl_tree_path(probe, "/sys/class/net/%s", rl_copy(&probe->scratch, name));
    uint64_t type = 0;
    return rl_tree_has(probe, folder, "device") &&
           !(rl_tree_count(&type, probe, folder, "type") && type == ARPHRD_INFINIBAND);
}

static void emit_interfaces(rl_probe *probe, rl_slice text,
                            bool (*is_wanted)(rl_probe *, rl_slice)) {
    for (rl_slice line; rl_take_line(&line, &text);) {
        rl_slice name = rl_slice_trim(rl_slice_cut(&line, ':'));
        uint64_t counts[RL_COUNT_OF(columns)];
        if (rl_take_counts(counts, &line, RL_COUNT_OF(columns)) < RL_COUNT_OF(columns) ||
            !(counts[0] | counts[8]) || !is_wanted(probe, name))
            continue;
        rl_emit_start(probe, "node_network");
        rl_emit_tag(probe, "device", name);
        rl_emit_columns(probe, columns, counts, RL_COUNT_OF(columns));
        rl_emit_end(probe);
    }
}

/* A container has no ports of its own. */
static rl_status sample(rl_probe *probe, rl_error *err) {
    bool *has_ports = probe->state;
    if (!*has_ports)
        *has_ports = rl_tree_find(probe, "/sys/class/net/*/device", NULL).count > 0;
    rl_slice text;
    rl_status status = rl_tree_read(&text, probe, "/proc/net/dev", err);
    emit_interfaces(probe, text, *has_ports ? is_port : is_not_loopback);
    return status;
}

const rl_sampler rl_sampler_network = {
    .name = "network",
    .state_size = sizeof(bool),
    .sample = sample,
};
