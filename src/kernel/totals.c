#include "kernel/totals.h"

#include <errno.h>
#include <stdlib.h>

enum { FEWEST_SLOTS = 1 << 8, MANY_SLOTS = 1 << 16 };

/* Each sum must wait for the last, so several are kept side by side. A NaN shows in the result. */
void rl_total_add_all(rl_total *total, const double *values, size_t count) {
    enum { LANES = 4 };
    double sums[LANES] = {0};
    double least[LANES] = {total->min, total->min, total->min, total->min};
    double most[LANES] = {total->max, total->max, total->max, total->max};
    size_t done = 0;
    for (; done + LANES <= count; done += LANES)
        for (size_t i = 0; i < LANES; i++) {
            double value = values[done + i];
            sums[i] += value;
            least[i] = value < least[i] ? value : least[i];
            most[i] = value > most[i] ? value : most[i];
        }
    rl_total all = *total;
    double sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    if (isnan(sum)) {
        done = 0;
    } else {
        all = (rl_total){total->rows + (int64_t)done, total->count + (int64_t)done,
                         total->sum + sum, total->min, total->max};
        for (size_t i = 0; i < LANES; i++) {
            all.min = least[i] < all.min ? least[i] : all.min;
            all.max = most[i] > all.max ? most[i] : all.max;
        }
    }
    for (; done < count; done++)
        rl_total_add(&all, values[done]);
    *total = all;
}

static inline rl_keyed_total *slot_for(const rl_totals *table, rl_total_key key) {
    uint64_t group = (uint64_t)key.taken << 32 | key.group;
    uint64_t stretch = (uint64_t)(table->is_dense ? key.number >> 4 : key.number);
    uint64_t spread = (group * UINT64_C(0xC2B2AE3D27D4EB4F) + stretch);
    spread = (spread ^ spread >> 32) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t at = (spread >> 32) + (table->is_dense ? (size_t)key.number & 15 : 0);; at++) {
        rl_keyed_total *slot = &table->slots[at & (table->slot_count - 1)];
        if (!slot->total.rows || (slot->key.number == key.number && slot->key.group == key.group &&
                                  slot->key.taken == key.taken))
            return slot;
    }
}

static bool grow(rl_totals *table) {
    rl_totals old = *table;
    size_t count = !old.slot_count               ? FEWEST_SLOTS
                   : old.slot_count < MANY_SLOTS ? 4 * old.slot_count
                                                 : 2 * old.slot_count;
    table->is_full = old.slot_count && count > table->most_bytes / sizeof *old.slots;
    rl_keyed_total *slots =
        table->is_full ? NULL : rl_workspace_calloc(table->workspace, count, sizeof *slots);
    if (!slots)
        return false;
    table->slots = slots;
    table->slot_count = count;
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].total.rows)
            *slot_for(table, old.slots[i].key) = old.slots[i];
    free(old.slots);
    return true;
}

rl_keyed_total *rl_totals_find(rl_totals *table, rl_total_key key) {
    if (2 * table->count >= table->slot_count && !grow(table))
        return NULL;
    rl_keyed_total *slot = slot_for(table, key);
    if (!slot->total.rows) {
        *slot = (rl_keyed_total){key, .total = RL_NO_TOTAL};
        table->count++;
    }
    return slot;
}

void rl_totals_absorb(rl_totals *table, rl_totals *other) {
    table->is_full |= other->is_full;
    if (!table->slots) {
        table->slots = other->slots;
        table->count = other->count;
        table->slot_count = other->slot_count;
        return;
    }
    for (size_t i = 0; i < other->slot_count && !table->is_full; i++) {
        const rl_keyed_total *part = &other->slots[i];
        rl_keyed_total *whole = part->total.rows ? rl_totals_find(table, part->key) : NULL;
        if (whole) {
            whole->start = part->start;
            rl_total_merge(&whole->total, &part->total, 1);
        }
    }
    free(other->slots);
}

void rl_totals_pack(rl_totals *table) {
    for (size_t i = 0, packed = 0; i < table->slot_count; i++)
        if (table->slots[i].total.rows)
            table->slots[packed++] = table->slots[i];
}

uint32_t *rl_number_groups(rl_key_index *groups, const rl_flow *flow, rl_positions by) {
    rl_workspace *workspace = flow->stock->workspace;
    uint32_t *numbers = rl_workspace_array(workspace, flow->keys->count, sizeof *numbers);
    groups->width = by.count;
    for (size_t i = 0; numbers && i < flow->keys->count; i++) {
        rl_key_part group[RL_KEY_MOST_PARTS];
        rl_key_pick(group, rl_key_index_get(flow->keys, i), by);
        size_t number = rl_key_index_add(groups, group);
        if (number == RL_KEY_ABSENT) {
            rl_workspace_fail(workspace, ENOMEM);
            return NULL;
        }
        numbers[i] = (uint32_t)number;
    }
    return numbers;
}
