#include "agent/pace.h"

#include "base/index.h"
#include "base/time.h"

#include <math.h>

#define LONGEST_DELAY_US (60 * RL_SECOND_US)
#define LONGEST_FIRST_BACKOFF_US (10 * RL_SECOND_US)

enum { DOUBLINGS = 3 };

/* From 0 to 1. Names like n0001 and n0002 hash alike, so this stirs as SplitMix64 does. */
static double draw(rl_pace pace, unsigned turn) {
    uint64_t bits = pace.seed + turn * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return (double)(bits >> 11) * 0x1p-53;
}

rl_pace rl_pace_of(const char *node, int64_t interval_us) {
    return (rl_pace){interval_us, rl_index_hash(rl_slice_of(node))};
}

/* The last tenth is left for the sampling and the sending themselves. */
int64_t rl_pace_delay(rl_pace pace) {
    return (int64_t)(0.9 * fmin((double)pace.interval_us, LONGEST_DELAY_US) * draw(pace, 0));
}

int64_t rl_pace_backoff(rl_pace pace, unsigned failures, int64_t asked_us) {
    double longest = ldexp(fmin((double)pace.interval_us, LONGEST_FIRST_BACKOFF_US),
                           failures <= DOUBLINGS ? (int)failures - 1 : DOUBLINGS);
    return asked_us + (int64_t)(longest * (1 + draw(pace, failures)) / 2);
}
