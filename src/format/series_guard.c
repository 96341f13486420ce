#include "format/series_guard.h"

enum { MAX_SERIES = 1000000, MAX_BYTES = 128 << 20 };

/* The latest run of samples that had the same unused labels. */
typedef struct rl_guarded_series {
    uint64_t labels;
    int64_t first_us, last_us;
} rl_guarded_series;

rl_series_verdict rl_series_guard_check(rl_series_guard *guard, rl_slice key, rl_slice unused,
                                        int64_t time_us) {
    if (guard->series.count == MAX_SERIES || guard->bytes > MAX_BYTES)
        rl_series_guard_release(guard);
    rl_guarded_series sample = {rl_index_hash(unused), time_us, time_us};
    size_t number = rl_index_add(&guard->keys, &guard->arena, key);
    if (number == guard->series.count) {
        RL_PUSH(&guard->arena, &guard->series, sample);
        guard->bytes += key.length;
    }
    rl_guarded_series *run = &guard->series.items[number];
    if (run->labels == sample.labels) {
        run->first_us = time_us < run->first_us ? time_us : run->first_us;
        run->last_us = time_us > run->last_us ? time_us : run->last_us;
        return RL_SERIES_SOUND;
    }
    if (time_us >= run->first_us && time_us <= run->last_us)
        return RL_SERIES_CLASHES;
    *run = sample;
    return RL_SERIES_RELABELLED;
}

void rl_series_guard_release(rl_series_guard *guard) {
    rl_arena_release(&guard->arena);
    *guard = (rl_series_guard){0};
}
