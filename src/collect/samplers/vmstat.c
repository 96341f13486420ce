/* All of /proc/vmstat, as it stands. */
#include "collect/sampler.h"

static rl_status sample(rl_probe *probe, rl_error *err) {
    rl_slice text;
    rl_status status = rl_tree_read(&text, probe, "/proc/vmstat", err);
    rl_emit_start(probe, "node_vmstat");
    for (rl_slice line; rl_take_line(&line, &text);) {
        rl_slice name = rl_take_word(&line);
        uint64_t count = 0;
        if (rl_take_counts(&count, &line, 1))
            rl_emit_named_count(probe, name, count);
    }
    rl_emit_end(probe);
    return status;
}

const rl_sampler rl_sampler_vmstat = {.name = "vmstat", .sample = sample};
