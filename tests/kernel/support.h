/* cmocka, and seeded random numbers that are the same on every machine. */
#ifndef RL_TESTS_KERNEL_SUPPORT_H
#define RL_TESTS_KERNEL_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* From 0 up to, and without, `bound`, which is under 2^32. Only the high bits are used, since the
 * low ones of a linear congruential generator repeat soon. */
static inline size_t random_below(uint64_t *state, size_t bound) {
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (size_t)(((*state >> 32) * bound) >> 32);
}

#endif
