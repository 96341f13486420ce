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

/* 2^64 over the golden ratio. */
static const uint64_t GOLDEN = UINT64_C(0x9E3779B97F4A7C15);

/* The shift brings the well-mixed high half down. */
static inline uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * GOLDEN;
    return hash ^ (hash >> 32);
}

static uint64_t mix_long_text(uint64_t hash, const rl_key_part *part) {
    size_t last = part->length - sizeof hash;
    for (size_t at = sizeof part->head; at < last; at += sizeof hash)
        hash = mix(hash, word_at(part->text + at));
    return mix(hash, word_at(part->text + last));
}

static inline uint64_t mix_part(uint64_t hash, const rl_key_part *part) {
    hash ^= word_at(part);
    return is_long(part) ? mix_long_text(mix(hash, 0), part)
                         : mix(hash * GOLDEN, word_at(part->tail));
}

static inline uint32_t finish(uint64_t hash) {
    return (uint32_t)(hash * GOLDEN >> 32);
}

static uint32_t hash_key(const rl_key_part *key, size_t width) {
    uint64_t hash = 0;
    for (size_t i = 0; i < width; i++)
        hash = mix_part(hash, &key[i]);
    return finish(hash);
}

static inline bool same_part(const rl_key_part *a, const rl_key_part *b) {
    return word_at(a) == word_at(b) && (word_at(a->tail) == word_at(b->tail) ||
                                        (is_long(a) && memcmp(a->text, b->text, a->length) == 0));
}

bool rl_key_equal(const rl_key_part *a, const rl_key_part *b, size_t width) {
    for (size_t i = 0; i < width; i++)
        if (!same_part(&a[i], &b[i]))
            return false;
    return true;
}

static size_t find(const rl_key_index *index, const rl_key_part *key, uint32_t hash) {
    if (index->count == 0)
        return RL_KEY_ABSENT;
    size_t mask = index->slot_count - 1;
    for (size_t at = hash & mask; index->slots[at].number_plus_one; at = (at + 1) & mask) {
        size_t number = index->slots[at].number_plus_one - 1;
        if (index->slots[at].hash == hash &&
            rl_key_equal(rl_key_index_get(index, number), key, index->width))
            return number;
    }
    return RL_KEY_ABSENT;
}

size_t rl_key_index_find(const rl_key_index *index, const rl_key_part *key) {
    return find(index, key, hash_key(key, index->width));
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
    size_t number = find(index, key, hash);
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

/* The column as key parts: itself if it is text with no nulls, or else a copy in `room`. */
static const rl_key_part *parts_of(rl_key_part *room, const rl_vector *column, size_t rows) {
    if (column->type == RL_VECTOR_TEXT && !column->validity)
        return column->data;
    for (size_t row = 0; row < rows; row++)
        room[row] = part_at(column, row);
    return room;
}

/* Every sample passes through here, so it goes a column at a time in short loops that the processor
 * can overlap: it hashes, guesses each key by its hash, and checks the guesses. A row whose guess
 * is wrong is left as UINT32_MAX. */
static void guess_numbers(uint32_t *numbers, const rl_key_index *index, const rl_vector *columns,
                          size_t rows) {
    rl_key_part room[RL_VECTOR_ROWS];
    uint64_t hashes[RL_VECTOR_ROWS];
    memset(hashes, 0, rows * sizeof *hashes);
    for (size_t i = 0; i < index->width; i++) {
        const rl_key_part *parts = parts_of(room, &columns[i], rows);
        for (size_t row = 0; row < rows; row++)
            hashes[row] = mix_part(hashes[row], &parts[row]);
    }
    const slot *slots = index->slots;
    size_t mask = index->slot_count - 1;
    for (size_t row = 0; row < rows; row++) {
        uint32_t hash = finish(hashes[row]);
        size_t at = hash & mask;
        while (slots[at].hash != hash && slots[at].number_plus_one)
            at = (at + 1) & mask;
        numbers[row] = slots[at].number_plus_one - 1;
    }
    for (size_t i = 0, width = index->width; i < width; i++) {
        const rl_key_part *parts = parts_of(room, &columns[i], rows);
        const rl_key_part *known = index->parts + i;
        for (size_t row = 0; row < rows; row++)
            if (numbers[row] != UINT32_MAX && !same_part(&parts[row], &known[numbers[row] * width]))
                numbers[row] = UINT32_MAX;
    }
}

/* Absent keys are added to `growing`, which is `index` or NULL. */
static bool number_rows(uint32_t *numbers, const rl_key_index *index, rl_key_index *growing,
                        const rl_vector *columns, size_t rows) {
    if (index->count)
        guess_numbers(numbers, index, columns, rows);
    else
        memset(numbers, 0xFF, rows * sizeof *numbers);
    rl_key_part key[RL_KEY_MOST_PARTS] = {0};
    for (size_t row = 0; row < rows; row++) {
        if (numbers[row] != UINT32_MAX)
            continue;
        for (size_t i = 0; i < index->width; i++)
            key[i] = part_at(&columns[i], row);
        size_t number = growing ? rl_key_index_add(growing, key) : rl_key_index_find(index, key);
        if (growing && number == RL_KEY_ABSENT)
            return false;
        numbers[row] = (uint32_t)number;
    }
    return true;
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
