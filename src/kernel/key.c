#include "kernel/key.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_SLOT_COUNT = 16, SPARSE_SLOT_COUNT = 1 << 14 };

/* Open addressing with linear probing. */
typedef struct rl_key_slot {
    uint32_t hash;
    uint32_t number_plus_one; /* 0 in a free slot */
} slot;

rl_key_part rl_key_part_of(rl_slice text) {
    char padded[RL_KEY_SHORT] = {0};
    if (text.length > 0)
        memcpy(padded, text.data, text.length < sizeof padded ? text.length : sizeof padded);

    rl_key_part part = {.length = (uint32_t)text.length};
    memcpy(part.head, padded, sizeof part.head);
    if (text.length <= RL_KEY_SHORT)
        memcpy(part.tail, padded + sizeof part.head, sizeof part.tail);
    else
        part.text = text.data;
    return part;
}

static bool is_long(const rl_key_part *part) {
    return part->length > RL_KEY_SHORT && part->length != RL_KEY_NULL_LENGTH;
}

static uint64_t word_at(const void *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* The multiplier is 2^64 over the golden ratio. The shift brings the well-mixed high half down. */
static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

static inline uint32_t hash_key(const rl_key_part *key, size_t width) {
    uint64_t hash = 0;
    for (const rl_key_part *part = key; width > 0; part++, width--) {
        hash = mix(hash, word_at(part));
        if (!is_long(part)) {
            hash = mix(hash, word_at(part->tail));
            continue;
        }
        size_t last = part->length - sizeof hash;
        for (size_t at = sizeof part->head; at < last; at += sizeof hash)
            hash = mix(hash, word_at(part->text + at));
        hash = mix(hash, word_at(part->text + last));
    }
    return (uint32_t)mix(hash, 0);
}

static inline bool same_key(const rl_key_part *a, const rl_key_part *b, size_t width) {
    for (; width > 0; a++, b++, width--) {
        if (word_at(a) != word_at(b))
            return false;
        if (is_long(a) ? memcmp(a->text, b->text, a->length) != 0
                       : word_at(a->tail) != word_at(b->tail))
            return false;
    }
    return true;
}

bool rl_key_equal(const rl_key_part *a, const rl_key_part *b, size_t width) {
    return same_key(a, b, width);
}

static inline size_t find(const rl_key_index *index, const rl_key_part *key, size_t width,
                          uint32_t hash) {
    if (index->count == 0)
        return RL_KEY_ABSENT;
    size_t mask = index->slot_count - 1;
    for (size_t at = hash & mask; index->slots[at].number_plus_one; at = (at + 1) & mask) {
        size_t number = index->slots[at].number_plus_one - 1;
        if (index->slots[at].hash == hash && same_key(index->parts + number * width, key, width))
            return number;
    }
    return RL_KEY_ABSENT;
}

size_t rl_key_index_find(const rl_key_index *index, const rl_key_part *key) {
    return find(index, key, index->width, hash_key(key, index->width));
}

static void place(slot *slots, size_t slot_count, slot entry) {
    size_t at = entry.hash & (slot_count - 1);
    while (slots[at].number_plus_one)
        at = (at + 1) & (slot_count - 1);
    slots[at] = entry;
}

/* A collision costs a mispredicted branch, so a table is kept sparse while it fits the cache. */
static size_t room_in(size_t slot_count) {
    return slot_count / (slot_count <= SPARSE_SLOT_COUNT ? 8 : 2);
}

static bool grow(rl_key_index *index) {
    size_t slot_count = index->slot_count ? 2 * index->slot_count : FIRST_SLOT_COUNT;
    if (room_in(slot_count) >= UINT32_MAX)
        return false;
    /* One part to spare, so that a width of zero needs no case of its own. */
    rl_key_part *parts =
        realloc(index->parts, (room_in(slot_count) * index->width + 1) * sizeof *parts);
    if (!parts)
        return false;
    index->parts = parts;

    slot *slots = calloc(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < index->slot_count; i++)
        if (index->slots[i].number_plus_one)
            place(slots, slot_count, index->slots[i]);
    free(index->slots);
    index->slots = slots;
    index->slot_count = slot_count;
    return true;
}

static void free_texts(rl_key_part *parts, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (is_long(&parts[i]))
            free((void *)parts[i].text);
}

static bool copy_key(rl_key_part *out, const rl_key_part *key, size_t width) {
    for (size_t i = 0; i < width; i++) {
        out[i] = key[i];
        if (!is_long(&key[i]))
            continue;
        char *text = malloc(key[i].length);
        if (!text) {
            free_texts(out, i);
            return false;
        }
        out[i].text = memcpy(text, key[i].text, key[i].length);
    }
    return true;
}

size_t rl_key_index_add(rl_key_index *index, const rl_key_part *key) {
    uint32_t hash = hash_key(key, index->width);
    size_t number = find(index, key, index->width, hash);
    if (number != RL_KEY_ABSENT)
        return number;

    if (index->count == room_in(index->slot_count) && !grow(index))
        return RL_KEY_ABSENT;
    if (!copy_key(index->parts + index->count * index->width, key, index->width))
        return RL_KEY_ABSENT;
    place(index->slots, index->slot_count, (slot){hash, (uint32_t)index->count + 1});
    return index->count++;
}

static inline rl_key_part part_at(const rl_vector *column, size_t row) {
    if (rl_vector_is_null(column, row))
        return RL_KEY_NULL;
    rl_key_part part = {.length = sizeof part.tail};
    if (column->type == RL_VECTOR_TEXT)
        memcpy(&part, (const char *)column->data + row * sizeof part, sizeof part);
    else
        memcpy(part.tail, (const char *)column->data + row * sizeof part.tail, sizeof part.tail);
    return part;
}

/* Absent keys are added to `growing`, which is `index` or NULL. */
__attribute__((always_inline)) static inline bool
number_rows_of(size_t width, uint32_t *numbers, const rl_key_index *index, rl_key_index *growing,
               const rl_vector *columns, size_t rows) {
    rl_key_part key[RL_KEY_MOST_PARTS];
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i < width; i++)
            key[i] = part_at(&columns[i], row);
        size_t number = find(index, key, width, hash_key(key, width));
        if (number == RL_KEY_ABSENT && growing &&
            (number = rl_key_index_add(growing, key)) == RL_KEY_ABSENT)
            return false;
        numbers[row] = (uint32_t)number;
    }
    return true;
}

/* Every sample passes through here, so the usual widths have loops of their own. */
static bool number_rows(uint32_t *numbers, const rl_key_index *index, rl_key_index *growing,
                        const rl_vector *columns, size_t rows) {
    switch (index->width) {
    case 1:
        return number_rows_of(1, numbers, index, growing, columns, rows);
    case 2:
        return number_rows_of(2, numbers, index, growing, columns, rows);
    case 3:
        return number_rows_of(3, numbers, index, growing, columns, rows);
    default:
        return number_rows_of(index->width, numbers, index, growing, columns, rows);
    }
}

void rl_key_index_find_rows(uint32_t *numbers, const rl_key_index *index, const rl_vector *columns,
                            size_t rows) {
    number_rows(numbers, index, NULL, columns, rows);
}

bool rl_key_index_add_rows(uint32_t *numbers, rl_key_index *index, const rl_vector *columns,
                           size_t rows) {
    return number_rows(numbers, index, index, columns, rows);
}

void rl_key_index_release(rl_key_index *index) {
    free_texts(index->parts, index->count * index->width);
    free(index->parts);
    free(index->slots);
    *index = (rl_key_index){.width = index->width};
}
