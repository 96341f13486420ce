/* What the agent says, a line at a time on stderr. Any thread may. */
#ifndef RL_AGENT_SAY_H
#define RL_AGENT_SAY_H

#include "base/error.h"

#include <stddef.h>

RL_PRINTF(1, 2) void rl_say(const char *format, ...);

/* For "%zu sample%s". */
static inline const char *rl_plural(size_t count) {
    return count == 1 ? "" : "s";
}

#endif
