/* Finds series that would merge, since they differ only in labels that the dataset does not use. */
#ifndef RL_FORMAT_SERIES_GUARD_H
#define RL_FORMAT_SERIES_GUARD_H

#include "base/index.h"

/* Zero is empty. It holds at most a million series or 128 MiB of keys, and then starts afresh. */
typedef struct rl_series_guard {
    rl_arena arena;
    rl_index keys;
    RL_ARRAY(struct rl_guarded_series) series;
    size_t bytes; /* in the keys */
} rl_series_guard;

typedef enum rl_series_verdict {
    RL_SERIES_SOUND,
    RL_SERIES_RELABELLED, /* its unused labels have changed since its last sample */
    RL_SERIES_CLASHES,    /* ...and it had samples with other labels at, or around, this time */
} rl_series_verdict;

/* Takes a sample of the series `key`. `unused` spells its other labels, in a fixed order. */
rl_series_verdict rl_series_guard_check(rl_series_guard *guard, rl_slice key, rl_slice unused,
                                        int64_t time_us);
void rl_series_guard_release(rl_series_guard *guard);

#endif
