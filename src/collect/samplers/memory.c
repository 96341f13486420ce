/* All of /proc/meminfo, with sizes in bytes. */
#include "collect/sampler.h"

static rl_status sample(rl_probe *probe, rl_error *err) {
    rl_slice text;
    rl_status status = rl_tree_read(&text, probe, "/proc/meminfo", err);
    rl_emit_start(probe, "node_memory");
    for (rl_slice line; rl_take_line(&line, &text);) {
        rl_slice name = rl_slice_cut(&line, ':');
        uint64_t count = 0;
        /* The kernel writes kB and means KiB. */
        if (rl_take_counts(&count, &line, 1))
            rl_emit_named_count(probe, name,
                                rl_slice_is(rl_take_word(&line), "kB") ? count * 1024 : count);
    }
    rl_emit_end(probe);
    return status;
}

const rl_sampler rl_sampler_memory = {.name = "memory", .sample = sample};
