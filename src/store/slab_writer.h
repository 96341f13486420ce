/* A slab's rows as a new segment. */
#ifndef RL_STORE_SLAB_WRITER_H
#define RL_STORE_SLAB_WRITER_H

#include "store/slab.h"

#include <stdatomic.h>

typedef struct rl_segment_order {
    const rl_slab *slab; /* whose lookup has every field */
    rl_slab_reader *reader;
    const char *file; /* to create, and sync */
    bool is_thorough;
    const atomic_bool *stops;
} rl_segment_order;

/* Fills in `out` but for its sequence, level and path. With no rows there is no file. */
RL_MUST_CHECK rl_status rl_segment_write(rl_store_segment *out, rl_arena *arena,
                                         const rl_segment_order *order, rl_error *err);

#endif
