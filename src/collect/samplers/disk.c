/* /proc/diskstats, for the devices whose traffic adds up to the node's. */
#include "collect/sampler.h"

/* It counts in sectors of 512 B on any disk. */
static const rl_emit_column columns[] = {
    {"reads", 1},       {NULL, 0},      {"read_bytes", 512},    {"read_ms", 1},
    {"writes", 1},      {NULL, 0},      {"written_bytes", 512}, {"write_ms", 1},
    {"in_progress", 1}, {"busy_ms", 1},
};

/* A partition, a volume or an array counts its disks' traffic again. So does an NVMe namespace
 * that is reached by paths, which are disks here. */
static bool is_disk(rl_probe *probe, rl_slice name) {
    const char *folder = rl_tree_path(probe, "/sys/block/%s", rl_copy(&probe->scratch, name));
    return rl_tree_has(probe, folder, "device") && !rl_tree_has(probe, folder, "device/iopolicy");
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    rl_slice text;
    rl_status status = rl_tree_read(&text, probe, "/proc/diskstats", err);
    for (rl_slice line; rl_take_line(&line, &text);) {
        uint64_t numbers[2], counts[RL_COUNT_OF(columns)];
        rl_take_counts(numbers, &line, RL_COUNT_OF(numbers));
        rl_slice name = rl_take_word(&line);
        if (rl_take_counts(counts, &line, RL_COUNT_OF(columns)) < RL_COUNT_OF(columns) ||
            !(counts[0] | counts[4]) || !is_disk(probe, name))
            continue;
        rl_emit_start(probe, "node_disk");
        rl_emit_tag(probe, "device", name);
        rl_emit_columns(probe, columns, counts, RL_COUNT_OF(columns));
        rl_emit_end(probe);
    }
    if (status == RL_OK && !probe->lines.length)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "no disk in %s/sys/block has been used",
                       probe->root);
    return status;
}

const rl_sampler rl_sampler_disk = {.name = "disk", .sample = sample};
