/* Holds a catalog against its files, reading every declared cell. */
#ifndef RL_ENGINE_CHECK_H
#define RL_ENGINE_CHECK_H

#include "engine/engine.h"

typedef struct rl_checkup {
    const char *dataset;
    rl_error fault; /* status RL_OK if there is none; else nothing below is set */
    int64_t files, rows;
    bool has_times;
    int64_t first_us, last_us;
    int64_t interval_us; /* declared or measured; 0 if it has none */
    rl_strings warnings; /* such as a column with no values at all */
} rl_checkup;

typedef RL_ARRAY(rl_checkup) rl_checkups;

/* One checkup per dataset. A dataset's fault is not a failure of this function. */
RL_MUST_CHECK rl_status rl_check(rl_checkups *out, rl_arena *arena, const rl_catalog *catalog,
                                 const rl_engine_options *options, rl_error *err);

#endif
