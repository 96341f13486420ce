#include "server/heaps.h"

#include "base/cores.h"
#include "base/time.h"

#include <malloc.h>

enum { MOST_HEAPS = 8, TRIM_EVERY_S = 5 };

/* By default there are eight heaps for a core. Questions' threads come to use them all, and each
 * keeps tens of megabytes at its end. Giving those back at each free would slow large writes. */
void rl_heaps_limit(void) {
#ifdef __GLIBC__
    int cores = rl_usable_cores();
    mallopt(M_ARENA_MAX, cores < MOST_HEAPS ? cores : MOST_HEAPS);
#endif
}

/* One block that lasts pins all the free space beneath it, which only this gives back. */
void rl_heaps_trim(int64_t *last_us) {
    int64_t now_us = rl_steady_us();
    if (now_us - *last_us < TRIM_EVERY_S * RL_SECOND_US)
        return;
    *last_us = now_us;
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
