/* What applications have asked of each Lustre file system. A line of its `stats` is like
 *
 *     write_bytes  89467810 samples [bytes] 4096 1048576 93813797294080
 *
 * where the last three, which some lines lack, are the least, the most and the sum. */
#include "base/index.h"
#include "collect/sampler.h"

#include <string.h>

typedef struct totals {
    rl_arena *arena;
    rl_index names;
    RL_ARRAY(uint64_t) counts;
} totals;

static void add(totals *t, rl_slice name, uint64_t count) {
    size_t number = rl_index_add(&t->names, t->arena, name);
    if (number == t->counts.count)
        RL_PUSH(t->arena, &t->counts, 0);
    t->counts.items[number] += count;
}

static void add_line(totals *t, rl_slice line) {
    rl_slice name = rl_take_word(&line);
    uint64_t calls = 0, sizes[3] = {0};
    if (!rl_take_counts(&calls, &line, 1) || !rl_slice_is(rl_take_word(&line), "samples"))
        return;
    rl_slice unit = rl_take_word(&line);
    bool has_sum = rl_take_counts(sizes, &line, 3) == 3;
    bool is_read = rl_slice_is(name, "read_bytes");
    if (is_read || rl_slice_is(name, "write_bytes")) {
        add(t, rl_slice_of(is_read ? "reads" : "writes"), calls);
        add(t, rl_slice_of(is_read ? "read_bytes" : "written_bytes"), sizes[2]);
        return;
    }
    bool is_bytes = has_sum && rl_slice_is(unit, "[bytes]");
    add(t, name, is_bytes ? sizes[2] : calls);
    if (has_sum && rl_slice_strip_start(&unit, "[usec"))
        add(t, rl_slice_of(rl_format(t->arena, "%.*s_us", (int)name.length, name.data)), sizes[2]);
}

/* A mount's folder is like scratch-ffff88105db50000. */
static rl_slice filesystem_of(const char *path) {
    rl_slice name = rl_tree_name(path, 1);
    const char *dash = memrchr(name.data, '-', name.length);
    return dash ? (rl_slice){name.data, (size_t)(dash - name.data)} : name;
}

/* The sum of its mounts. Lustre leaves out a counter that is 0, so the first increase of one would
 * be lost if it were left out here too. */
static rl_status emit_filesystem(rl_probe *probe, rl_strings paths, rl_slice name, rl_error *err) {
    static const char *const always[] = {"reads", "read_bytes", "writes", "written_bytes",
                                         "open",  "close",      "create", "unlink"};
    totals t = {.arena = &probe->scratch};
    for (size_t i = 0; i < RL_COUNT_OF(always); i++)
        add(&t, rl_slice_of(always[i]), 0);
    RL_EACH (path, paths) {
        rl_slice text = {0};
        if (rl_slice_equal(filesystem_of(*path), name) &&
            rl_tree_read(&text, probe, *path, err) != RL_OK)
            return RL_ERR_SYSTEM;
        for (rl_slice line; rl_take_line(&line, &text);)
            add_line(&t, line);
    }
    rl_emit_start(probe, "node_filesystem");
    rl_emit_tag(probe, "filesystem", name);
    for (size_t i = 0; i < t.counts.count; i++)
        rl_emit_named_count(probe, t.names.names.items[i], t.counts.items[i]);
    rl_emit_end(probe);
    return RL_OK;
}

/* Later releases keep the files in debugfs, which usually only root may enter. */
static rl_status sample(rl_probe *probe, rl_error *err) {
    rl_strings paths = rl_tree_find(probe, "/proc/fs/lustre/llite/*/stats", NULL);
    if (!paths.count)
        paths = rl_tree_find(probe, "/sys/kernel/debug/lustre/llite/*/stats", err);
    if (!paths.count && !rl_tree_has(probe, "/sys/fs/lustre", "llite"))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "there is no Lustre client");
    rl_status status = paths.count ? RL_OK : RL_ERR_SYSTEM;
    rl_index names = {0};
    RL_EACH (path, paths)
        rl_index_add(&names, &probe->scratch, filesystem_of(*path));
    for (size_t i = 0; i < names.names.count && status == RL_OK; i++)
        status = emit_filesystem(probe, paths, names.names.items[i], err);
    return status;
}

const rl_sampler rl_sampler_lustre = {.name = "lustre", .sample = sample};
