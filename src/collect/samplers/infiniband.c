/* The ports of InfiniBand, Omni-Path and RoCE adapters, as further devices of the network. */
#include "collect/sampler.h"

/* Ports count data in words of four bytes. */
static const struct {
    const char *file;
    rl_emit_column column;
} counters[] = {
    {"port_rcv_data", {"received_bytes", 4}},   {"port_rcv_packets", {"received_packets", 1}},
    {"port_rcv_errors", {"receive_errors", 1}}, {"port_xmit_data", {"sent_bytes", 4}},
    {"port_xmit_packets", {"sent_packets", 1}}, {"port_xmit_discards", {"send_drops", 1}},
    {"port_xmit_wait", {"send_waits", 1}},      {"symbol_error", {"symbol_errors", 1}},
    {"link_downed", {"link_downs", 1}},
};

static void emit_port(rl_probe *probe, const char *folder) {
    rl_slice adapter = rl_tree_name(folder, 3), port = rl_tree_name(folder, 1);
    rl_emit_start(probe, "node_network");
    rl_emit_tag(probe, "device",
                rl_slice_of(rl_tree_path(probe, "%.*s/%.*s", (int)adapter.length, adapter.data,
                                         (int)port.length, port.data)));
    for (size_t i = 0; i < RL_COUNT_OF(counters); i++) {
        uint64_t count = 0;
        if (rl_tree_count(&count, probe, folder, counters[i].file))
            rl_emit_columns(probe, &counters[i].column, &count, 1);
    }
    rl_emit_end(probe);
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    rl_strings ports = rl_tree_find(probe, "/sys/class/infiniband/*/ports/*/counters", err);
    RL_EACH (folder, ports)
        emit_port(probe, *folder);
    return ports.count ? RL_OK : RL_ERR_SYSTEM;
}

const rl_sampler rl_sampler_infiniband = {.name = "infiniband", .sample = sample};
