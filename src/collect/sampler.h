/* What a sampler is. Each NAME.c in samplers/ defines `rl_sampler_NAME`. */
#ifndef RL_COLLECT_SAMPLER_H
#define RL_COLLECT_SAMPLER_H

#include "collect/emit.h"
#include "collect/probe.h"
#include "collect/tree.h"
#include "collect/words.h"

/* A failure means that there is nothing to read, for the reason in `err`. It is not final. */
typedef struct rl_sampler {
    const char *name;
    size_t state_size;
    int64_t least_interval_us; /* for one that is too slow or costly for every interval */
    /* Optional. Finds what there is to read: before the first sample, and after one that fails. */
    rl_status (*open)(rl_probe *probe, rl_error *err);
    rl_status (*sample)(rl_probe *probe, rl_error *err);
    /* Optional. Follows every `open`, even one that failed. */
    void (*close)(rl_probe *probe);
} rl_sampler;

/* By name, and ends with NULL. */
extern const rl_sampler *const rl_samplers[];

#endif
