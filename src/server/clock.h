/* Time for deadlines, which a change of the wall clock must not move. */
#ifndef RL_SERVER_CLOCK_H
#define RL_SERVER_CLOCK_H

#include "base/time.h"

#include <time.h>

static inline int64_t rl_steady_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * RL_SECOND_US + now.tv_nsec / 1000;
}

#endif
