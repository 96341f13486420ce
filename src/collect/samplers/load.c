/* /proc/loadavg, which is like "0.52 0.58 0.59 3/1150 20417". */
#include "base/number.h"
#include "collect/sampler.h"

static rl_status sample(rl_probe *probe, rl_error *err) {
    static const char *const averages[] = {"load1", "load5", "load15"};
    rl_slice text;
    rl_status status = rl_tree_read(&text, probe, "/proc/loadavg", err);
    rl_emit_start(probe, "node_load");
    for (size_t i = 0; i < RL_COUNT_OF(averages); i++) {
        double load = 0;
        if (rl_number_parse(&load, rl_take_word(&text)))
            rl_emit_real(probe, averages[i], load);
    }
    uint64_t count = 0;
    rl_slice_cut(&text, '/');
    if (rl_take_counts(&count, &text, 1))
        rl_emit_count(probe, "threads", count);
    rl_emit_end(probe);
    return status;
}

const rl_sampler rl_sampler_load = {.name = "load", .sample = sample};
