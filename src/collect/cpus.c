#include "collect/cpus.h"

#include "collect/sampler.h"

enum { UNKNOWN = -1, NOT_ASKED = -2 };

static bool parse_number(int *out, rl_slice text) {
    uint64_t number = 0;
    if (!rl_count_parse(&number, text) || number >= RL_MAX_CPUS)
        return false;
    *out = (int)number;
    return true;
}

bool rl_cpu_parse(int *out, rl_slice name) {
    return rl_slice_strip_start(&name, "cpu") && parse_number(out, name);
}

rl_cpus rl_cpu_list(rl_probe *probe, rl_slice text) {
    rl_cpus cpus = {0};
    for (int first = 0, last = -1; text.length;) {
        int least = last + 1;
        rl_slice to = rl_slice_cut(&text, ','), from = rl_slice_cut(&to, '-');
        if (!parse_number(&first, from) || !parse_number(&last, to.data ? to : from) ||
            first < least || last < first)
            break;
        for (int cpu = first; cpu <= last; cpu++)
            RL_PUSH(&probe->scratch, &cpus, cpu);
    }
    return cpus;
}

int rl_cpu_socket(rl_probe *probe, int cpu) {
    while (probe->sockets.count <= (size_t)cpu)
        RL_PUSH(&probe->kept, &probe->sockets, NOT_ASKED);
    int *socket = &probe->sockets.items[cpu];
    if (*socket == NOT_ASKED) {
        const char *folder = rl_tree_path(probe, RL_CPU_FOLDER "/cpu%d/topology", cpu);
        *socket = UNKNOWN;
        parse_number(socket, rl_tree_text(probe, folder, "physical_package_id"));
    }
    return *socket;
}

void rl_emit_cpu_tags(rl_probe *probe, int cpu) {
    int socket = rl_cpu_socket(probe, cpu);
    rl_emit_number_tag(probe, "cpu", (uint64_t)cpu);
    if (socket != UNKNOWN)
        rl_emit_number_tag(probe, "socket", (uint64_t)socket);
}
