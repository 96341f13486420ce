/* A temporary folder that is locked while it is in use, so that one whose process was killed can
 * be told from the others and removed. */
#ifndef RL_BASE_SCRATCH_H
#define RL_BASE_SCRATCH_H

#include "base/text.h"

typedef struct rl_scratch {
    const char *path; /* NULL if there is no folder */
    int lock;
} rl_scratch;

/* Makes it in rl_temporary_place, for this user alone. */
RL_MUST_CHECK rl_status rl_scratch_make(rl_scratch *out, rl_arena *arena, rl_error *err);
/* With all that it holds. Accepts one that is zeroed, or that could not be made. */
void rl_scratch_remove(rl_scratch *scratch);
/* Removes those that this user's dead processes left there on this machine. */
void rl_scratch_sweep(void);

#endif
