#include "kernel/set.h"

#include <stdlib.h>

void rl_series_set_destroy(rl_series_set *set) {
    if (!set)
        return;
    for (size_t i = 0; set->series && i < set->keys.count; i++)
        free(set->series[i].samples);
    free(set->series);
    free(set->offsets);
    rl_key_index_release(&set->keys);
    rl_per_thread_release(&set->cursors);
    free(set);
}

bool rl_probe_open(rl_probe *out, rl_series_set *set) {
    *out = (rl_probe){set, rl_per_thread_get(&set->cursors, set->keys.count * sizeof(size_t))};
    return out->cursors != NULL;
}

/* The key's series, or NULL, and the position of `time` in it. */
static const rl_series *seek(size_t *position, const rl_probe *probe, const rl_key_part *key,
                             int64_t time) {
    size_t number = rl_key_index_find(&probe->set->keys, key);
    if (number == RL_KEY_ABSENT)
        return NULL;
    const rl_series *series = &probe->set->series[number];
    *position = rl_series_seek(series, probe->cursors[number], time);
    probe->cursors[number] = *position;
    return series;
}

bool rl_probe_interpolate(double *out, const rl_probe *probe, const rl_key_part *key, int64_t time,
                          int64_t window) {
    size_t position;
    const rl_series *series = seek(&position, probe, key, time);
    return series && rl_series_interpolate(out, series, position, time, window);
}

bool rl_probe_locate(double *out, const rl_probe *probe, const rl_key_part *key, int64_t time) {
    size_t position;
    const rl_series *series = seek(&position, probe, key, time);
    if (!series || position == 0)
        return false;
    *out = rl_series_at(series, position - 1)->value;
    return true;
}
