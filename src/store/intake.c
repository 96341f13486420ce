#include "base/ascii.h"
#include "base/digits.h"
#include "store/intake_parts.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 64 };

bool rl_stored_whole(rl_stored_value *out, rl_slice text) {
    bool is_negative = text.length && *text.data == '-';
    uint64_t size = 0;
    size_t i = is_negative;
    for (size_t safe = text.length < RL_SAFE_DIGITS ? text.length : RL_SAFE_DIGITS;
         i < safe && rl_is_digit(text.data[i]); i++)
        size = 10 * size + (unsigned)(text.data[i] - '0');
    for (; i < text.length; i++)
        if (!rl_is_digit(text.data[i]) || __builtin_mul_overflow(size, 10, &size) ||
            __builtin_add_overflow(size, (unsigned)(text.data[i] - '0'), &size))
            return false;
    out->type = is_negative || size <= INT64_MAX ? RL_STORED_INTEGER : RL_STORED_UNSIGNED;
    out->word = is_negative ? -size : size;
    return text.length > is_negative && (!is_negative || size <= (uint64_t)INT64_MAX + 1);
}

rl_intake *rl_intake_create(void) {
    rl_arena arena = {0};
    rl_intake *intake = RL_NEW(&arena, rl_intake);
    intake->arena = arena;
    return intake;
}

void rl_intake_clear(rl_intake *intake) {
    RL_EACH (block, intake->blocks) {
        rl_intake_table *table = (*block)->table;
        table->blocks.count = 0;
        table->block = NULL;
        free((*block)->cells.items);
    }
    rl_arena_release(&intake->block_arena);
    intake->blocks.count = intake->text.count = intake->series.count = 0;
    intake->size = (rl_intake_size){0};
}

void rl_intake_destroy(rl_intake *intake) {
    rl_intake_clear(intake);
    free(intake->text.items);
    free(intake->series.items);
    rl_arena_release(&intake->arena);
}

rl_intake_size rl_intake_size_of(const rl_intake *intake) {
    return intake->size;
}

rl_intake_table *rl_intake_table_named(rl_intake *intake, rl_slice name) {
    size_t number = rl_index_add(&intake->names, &intake->arena, name);
    if (number == intake->tables.count) {
        rl_intake_table *table = RL_NEW(&intake->arena, rl_intake_table);
        table->description.name = intake->names.names.items[number].data;
        table->intake = intake;
        table->name_hash = rl_index_hash(name);
        RL_PUSH(&intake->arena, &intake->tables, &table->description);
    }
    return (rl_intake_table *)intake->tables.items[number];
}

rl_store_table *rl_intake_description(rl_intake_table *table) {
    return &table->description;
}

static size_t look_up(rl_intake_table *table, rl_slice name, rl_field_role role) {
    rl_arena *arena = &table->intake->arena;
    size_t number = rl_index_add(&table->roles[role].names, arena, name);
    if (number == table->roles[role].positions.count) {
        rl_slice kept = table->roles[role].names.names.items[number];
        RL_PUSH(arena, &table->roles[role].positions, table->states.count);
        RL_PUSH(arena, &table->states,
                {kept, .name_hash = role == RL_FIELD_KEY ? rl_index_hash(kept) : 0});
        RL_PUSH(arena, &table->description.fields, {kept.data, .role = role});
    }
    return table->roles[role].positions.items[number];
}

size_t rl_intake_field(rl_intake_table *table, rl_slice name, rl_field_role role) {
    size_t position = table->states.count ? table->states.items[table->last_asked].next : 0;
    if (!table->states.count || table->description.fields.items[position].role != role ||
        !rl_slice_equal(table->states.items[position].name, name)) {
        position = look_up(table, name, role);
        table->states.items[table->last_asked].next = position;
    }
    return table->last_asked = position;
}

/* `items` points to a pile's. */
static bool grow(rl_intake *intake, void *items, size_t *capacity, size_t needed, size_t size) {
    size_t larger = needed > FIRST_CAPACITY ? needed + needed / 2 : FIRST_CAPACITY;
    void *grown = reallocarray(*(void **)items, larger, size);
    intake->has_failed |= !grown;
    if (grown) {
        *(void **)items = grown;
        *capacity = larger;
    }
    return grown;
}

#define HAS_ROOM(intake, pile, more)                                                               \
    ((pile).count + (more) <= (pile).capacity ||                                                   \
     grow(intake, &(pile).items, &(pile).capacity, (pile).count + (more), sizeof *(pile).items))

static rl_intake_block *block_for(rl_intake_table *table, int32_t day) {
    rl_intake *intake = table->intake;
    if (table->block && table->block->day == day)
        return table->block;
    if (intake->size.blocks > RL_MOST_BLOCKS)
        return NULL;
    RL_EACH (block, table->blocks)
        if ((*block)->day == day)
            return *block;
    rl_intake_block *block = RL_NEW(&intake->block_arena, rl_intake_block);
    *block = (rl_intake_block){table, day, .from_us = INT64_MAX, .to_us = INT64_MIN};
    RL_PUSH(&intake->block_arena, &table->blocks, block);
    RL_PUSH(&intake->block_arena, &intake->blocks, block);
    intake->size.blocks++;
    return block;
}

void rl_intake_begin_row(rl_intake_table *table, size_t clock, int64_t time_us) {
    rl_intake *intake = table->intake;
    table->block =
        HAS_ROOM(intake, intake->series, 1) ? block_for(table, rl_day_of(time_us)) : NULL;
    if (!table->block)
        return;
    intake->series.items[intake->series.count++] = table->name_hash;
    intake->row_serial++;
    intake->size.rows++;
    table->block->rows++;
    if (time_us != RL_NO_CLOCK)
        rl_intake_set(table, clock, (rl_stored_value){RL_STORED_TIME, .word = (uint64_t)time_us});
}

static uint64_t keep_text(rl_intake *intake, rl_slice text) {
    uint64_t offset = intake->text.count;
    if (!HAS_ROOM(intake, intake->text, text.length))
        return 0;
    memcpy(intake->text.items + offset, text.data, text.length);
    intake->text.count += text.length;
    intake->size.bytes += text.length;
    return offset << 32 | text.length;
}

/* A sum, so that the order of the keys does not matter. */
static void add_to_series(rl_intake *intake, const rl_field_state *key, rl_slice text) {
    uint64_t hash = (key->name_hash * 3 ^ rl_index_hash(text)) * UINT64_C(0x9E3779B97F4A7C15);
    intake->series.items[intake->series.count - 1] += hash ^ hash >> 29;
}

void rl_intake_set(rl_intake_table *table, size_t field, rl_stored_value value) {
    rl_intake *intake = table->intake;
    rl_intake_block *block = table->block;
    if (!block || !value.type || !HAS_ROOM(intake, block->cells, 1))
        return;
    rl_field_state *state = &table->states.items[field];
    rl_store_field *described = &table->description.fields.items[field];
    described->types |= 1U << value.type;
    if (value.type == RL_STORED_TEXT)
        value.word = keep_text(intake, value.text);
    if (value.type == RL_STORED_TIME) {
        int64_t time_us = (int64_t)value.word;
        block->from_us = time_us < block->from_us ? time_us : block->from_us;
        block->to_us = time_us > block->to_us ? time_us : block->to_us;
    }
    if (state->last_row != intake->row_serial) {
        state->last_row = intake->row_serial;
        state->last_cell = block->cells.count++;
        block->values += described->role == RL_FIELD_VALUE;
        block->ended_rows += described->role == RL_FIELD_END;
        intake->size.values += described->role == RL_FIELD_VALUE;
        intake->size.bytes += sizeof value.word;
        if (described->role == RL_FIELD_KEY)
            add_to_series(intake, state, value.text);
    }
    block->cells.items[state->last_cell] =
        (rl_intake_cell){value.word, block->rows - 1, field & 0xFFFFFF, value.type & 0xFF};
}
