/* When a node sends. All nodes sample at one instant, and must not all send at one. */
#ifndef RL_AGENT_PACE_H
#define RL_AGENT_PACE_H

#include <stdint.h>

typedef struct rl_pace {
    int64_t interval_us;
    uint64_t seed;
} rl_pace;

rl_pace rl_pace_of(const char *node, int64_t interval_us);
/* How long after sampling it sends: the same each time, and within the interval and a minute. */
int64_t rl_pace_delay(rl_pace pace);
/* How long it waits after a number of failures in a row: longer after each, up to 80 s, and on top
 * of whatever the server asked for. */
int64_t rl_pace_backoff(rl_pace pace, unsigned failures, int64_t asked_us);

#endif
