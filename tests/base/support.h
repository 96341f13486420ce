/* cmocka, and seeded random numbers. */
#ifndef RL_TESTS_BASE_SUPPORT_H
#define RL_TESTS_BASE_SUPPORT_H

#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* Knuth's linear congruence, with its better half mixed into its worse. */
static inline uint64_t next_random(uint64_t *state) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state ^ *state >> 32;
}

/* A text that may hold NUL. */
#define BYTES(literal)                                                                             \
    { literal, sizeof(literal) - 1 }

#endif
