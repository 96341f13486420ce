#include "import/repeats.h"

enum { FEWEST_SLOTS = 256, MOST_SLOTS = 1 << 22 };

typedef struct rl_repeat {
    uint64_t hash, count;
} repeat;

static repeat *slot_for(const rl_repeat_table *table, uint64_t hash) {
    for (size_t at = hash ^ hash >> 32;; at++) {
        repeat *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->count || slot->hash == hash)
            return slot;
    }
}

static void make_room(rl_repeats *r) {
    rl_repeat_table full = r->recent;
    bool grows = full.slot_count < MOST_SLOTS;
    r->recent = (rl_repeat_table){.count = grows ? full.count : 0,
                                  .slot_count = !full.slot_count ? FEWEST_SLOTS
                                                : grows          ? 4 * full.slot_count
                                                                 : MOST_SLOTS};
    r->recent.slots = RL_NEW_ARRAY(&r->recent.arena, repeat, r->recent.slot_count);
    for (size_t i = 0; grows && i < full.slot_count; i++)
        if (full.slots[i].count)
            *slot_for(&r->recent, full.slots[i].hash) = full.slots[i];
    rl_arena_release(grows ? &full.arena : &r->older.arena);
    r->older = grows ? r->older : full;
}

uint64_t rl_repeats_meet(rl_repeats *repeats, uint64_t hash) {
    if (2 * repeats->recent.count >= repeats->recent.slot_count)
        make_room(repeats);
    repeat *slot = slot_for(&repeats->recent, hash);
    if (!slot->count) {
        *slot = (repeat){hash, repeats->older.count ? slot_for(&repeats->older, hash)->count : 0};
        repeats->recent.count++;
    }
    return slot->count++;
}

void rl_repeats_release(rl_repeats *repeats) {
    rl_arena_release(&repeats->recent.arena);
    rl_arena_release(&repeats->older.arena);
}
