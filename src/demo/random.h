/* Seeded random numbers (SplitMix64), the same with every C library. */
#ifndef RL_DEMO_RANDOM_H
#define RL_DEMO_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/* Any state is a good seed. */
typedef struct rl_random {
    uint64_t state;
} rl_random;

uint64_t rl_random_bits(rl_random *random);
/* From `low` to `high`, both included. */
int rl_random_between(rl_random *random, int low, int high);
double rl_random_real(rl_random *random, double low, double high);
bool rl_random_one_in(rl_random *random, int count);
/* Bell-shaped about 0, with standard deviation `spread`, and never beyond 3 times that. */
double rl_random_noise(rl_random *random, double spread);

#endif
