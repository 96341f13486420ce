#include "store/census.h"

#include "base/time.h"

#include <stdlib.h>

enum { FEWEST_SLOTS = 64, HOUR_S = 3600 };

/* The slot that has it, or else the empty one where it belongs. */
static uint64_t *slot_for(const rl_hash_set *set, uint64_t hash) {
    for (size_t at = hash ^ hash >> 32;; at++) {
        uint64_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (!*slot || *slot == hash)
            return slot;
    }
}

static uint64_t never_zero(uint64_t hash) {
    return hash | UINT64_C(1) << 63;
}

static bool has(const rl_hash_set *set, uint64_t hash) {
    return set->count && *slot_for(set, never_zero(hash));
}

static bool grow(rl_hash_set *set) {
    rl_hash_set grown = {NULL, set->count, set->slot_count ? 2 * set->slot_count : FEWEST_SLOTS};
    if (!(grown.slots = calloc(grown.slot_count, sizeof *grown.slots)))
        return false;
    for (size_t i = 0; i < set->slot_count; i++)
        if (set->slots[i])
            *slot_for(&grown, set->slots[i]) = set->slots[i];
    free(set->slots);
    *set = grown;
    return true;
}

/* If memory runs out it is left out. */
static void add(rl_hash_set *set, uint64_t hash) {
    if (!has(set, hash) && (2 * set->count < set->slot_count || grow(set))) {
        *slot_for(set, never_zero(hash)) = never_zero(hash);
        set->count++;
    }
}

static void release(rl_hash_set *set) {
    free(set->slots);
    *set = (rl_hash_set){0};
}

bool rl_census_has_room(rl_census *census, const uint64_t *series, size_t count, size_t limit,
                        int64_t now_us) {
    int64_t hour = now_us / (HOUR_S * RL_SECOND_US);
    if (hour != census->hour) {
        release(&census->older);
        if (hour > census->hour + 1)
            release(&census->recent);
        *census = (rl_census){.older = census->recent, .count = census->recent.count, .hour = hour};
    }
    rl_hash_set fresh = {0};
    for (size_t i = 0; i < count; i++)
        if (!has(&census->recent, series[i]) && !has(&census->older, series[i]))
            add(&fresh, series[i]);
    bool fits = census->count + fresh.count <= limit;
    release(&fresh);
    return fits;
}

void rl_census_count(rl_census *census, const uint64_t *series, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!has(&census->recent, series[i])) {
            census->count += !has(&census->older, series[i]);
            add(&census->recent, series[i]);
        }
}

void rl_census_release(rl_census *census) {
    release(&census->recent);
    release(&census->older);
}
