#include "kernel/set.h"

#include "kernel/cursor.h"

static void release(void *set) {
    rl_per_thread_release(&((rl_series_set *)set)->cursors);
}

rl_series_set *rl_series_set_create(rl_workspace *workspace, const rl_key_index *keys) {
    rl_series_set *set = rl_workspace_object(workspace, sizeof *set, release);
    set->keys = keys;
    set->series = rl_workspace_array(workspace, keys->count, sizeof *set->series);
    return set->series ? set : NULL;
}

typedef struct copying {
    rl_series_set *set;
    size_t slot;
} copying;

static void copy_series(void *context, rl_flow_cursor *cursor) {
    const copying *c = context;
    for (const rl_flow_series *from; (from = rl_flow_cursor_advance(cursor));) {
        rl_series *to = &c->set->series[from->key];
        for (const rl_batch *batch; (batch = rl_flow_cursor_next(cursor));)
            for (size_t i = 0; i < batch->count; i++)
                to->samples[to->count++] =
                    (rl_series_sample){batch->times[i], batch->slots[c->slot][i]};
    }
}

/* No operation gives more rows than it takes, so each series has room for its source rows. */
rl_series_set *rl_series_set_of(const rl_flow *flow, size_t slot) {
    rl_workspace *workspace = flow ? flow->stock->workspace : NULL;
    if (!flow || flow->source_rows > rl_workspace_memory_left(workspace) / sizeof(rl_series_sample))
        return NULL;
    rl_series_set *set = rl_series_set_create(workspace, flow->keys);
    rl_series_sample *room = rl_workspace_array(workspace, flow->source_rows, sizeof *room);
    if (!set || !room)
        return NULL;
    workspace->memory_used += flow->source_rows * sizeof *room;
    for (size_t i = 0; i < flow->series_count; i++) {
        set->series[flow->series[i].key].samples = room;
        room += rl_flow_group_rows(flow, flow->series[i].group);
    }
    return rl_flow_pass(flow, RL_PASS_WHOLLY, copy_series, &(copying){set, slot}) ? set : NULL;
}

static inline bool probe(double *out, rl_series_set *set, rl_probes probes, const int64_t *window) {
    size_t *cursors = rl_per_thread_get(&set->cursors, set->keys->count * sizeof *cursors);
    if (!cursors)
        return false;
    uint32_t numbers[RL_VECTOR_ROWS];
    rl_key_index_find_rows(numbers, set->keys, probes.key, probes.rows);
    for (size_t row = 0; row < probes.rows; row++) {
        out[row] = NAN;
        if (numbers[row] == UINT32_MAX || rl_vector_is_null(probes.times, row))
            continue;
        const rl_series *series = &set->series[numbers[row]];
        int64_t time = rl_vector_whole(probes.times, row, 0);
        size_t position = cursors[numbers[row]] =
            rl_series_seek(series, cursors[numbers[row]], time);
        const rl_series_sample *before = position > 0 ? &series->samples[position - 1] : NULL;
        const rl_series_sample *after =
            position < series->count ? &series->samples[position] : NULL;
        if (window)
            out[row] = rl_interpolate(before, after, time, *window);
        else if (before)
            out[row] = before->value;
    }
    return true;
}

bool rl_series_set_interpolate(double *out, rl_series_set *set, rl_probes probes, int64_t window) {
    return probe(out, set, probes, &window);
}

bool rl_series_set_locate(double *out, rl_series_set *set, rl_probes probes) {
    return probe(out, set, probes, NULL);
}
