/* The series that have been written in the last hour or two, as hashes. Zero is empty. */
#ifndef RL_STORE_CENSUS_H
#define RL_STORE_CENSUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct rl_hash_set {
    uint64_t *slots;
    size_t count, slot_count;
} rl_hash_set;

typedef struct rl_census {
    rl_hash_set recent, older;
    size_t count; /* in either */
    int64_t hour;
} rl_census;

/* Whether counting them would keep it within `limit`. */
bool rl_census_has_room(rl_census *census, const uint64_t *series, size_t count, size_t limit,
                        int64_t now_us);
void rl_census_count(rl_census *census, const uint64_t *series, size_t count);
void rl_census_release(rl_census *census);

#endif
