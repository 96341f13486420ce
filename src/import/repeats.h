/* How often each hash has been met lately: within the last two million or so. Zero is empty. */
#ifndef RL_IMPORT_REPEATS_H
#define RL_IMPORT_REPEATS_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct rl_repeat_table {
    rl_arena arena;
    struct rl_repeat *slots;
    size_t count, slot_count;
} rl_repeat_table;

typedef struct rl_repeats {
    rl_repeat_table recent, older;
} rl_repeats;

/* Counts it, and gives how often it had been met before. */
uint64_t rl_repeats_meet(rl_repeats *repeats, uint64_t hash);
void rl_repeats_release(rl_repeats *repeats);

#endif
