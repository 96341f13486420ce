#include "demo/random.h"

uint64_t rl_random_bits(rl_random *random) {
    random->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = random->state;
    bits = (bits ^ (bits >> 30U)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27U)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31U);
}

int rl_random_between(rl_random *random, int low, int high) {
    int count = high - low + 1;
    return low + (int)(rl_random_bits(random) % (uint64_t)count);
}

double rl_random_real(rl_random *random, double low, double high) {
    return low + (high - low) * (double)(rl_random_bits(random) >> 11U) * 0x1p-53;
}

bool rl_random_one_in(rl_random *random, int count) {
    return rl_random_between(random, 1, count) == 1;
}

/* Three uniform draws from [-1, 1) add up to a variance of 1. */
double rl_random_noise(rl_random *random, double spread) {
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += rl_random_real(random, -1, 1);
    return spread * sum;
}
