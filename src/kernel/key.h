/* The keys that tell series apart, and an index that numbers them.
 *
 * A key is an array of parts, each a text, a number or null. Its length, the width, may be zero. */
#ifndef RL_KERNEL_KEY_H
#define RL_KERNEL_KEY_H

#include "base/text.h"
#include "kernel/vector.h"

enum { RL_KEY_SHORT = 12, RL_KEY_MOST_PARTS = 64 };

#define RL_KEY_NULL_LENGTH UINT32_MAX
#define RL_KEY_NULL ((rl_key_part){.length = RL_KEY_NULL_LENGTH})
#define RL_KEY_ABSENT SIZE_MAX

/* Text of up to RL_KEY_SHORT bytes lies in `head` and `tail`, padded with zeros, so that most names
 * are hashed and compared as two words. Longer text has its start in `head` and is all at `text`.
 * A number's eight bytes lie in `tail`. */
typedef struct rl_key_part {
    uint32_t length;
    char head[4];
    union {
        char tail[8];
        const char *text;
    };
} rl_key_part;

/* Borrows `text`, which is shorter than 4 GiB. */
rl_key_part rl_key_part_of(rl_slice text);

static inline bool rl_key_part_is_null(const rl_key_part *part) {
    return part->length == RL_KEY_NULL_LENGTH;
}

/* Borrowed from the part. Empty for null. */
static inline rl_slice rl_key_part_text(const rl_key_part *part) {
    if (rl_key_part_is_null(part))
        return (rl_slice){"", 0};
    const char *own = (const char *)part + offsetof(rl_key_part, head);
    return (rl_slice){part->length <= RL_KEY_SHORT ? own : part->text, part->length};
}

bool rl_key_equal(const rl_key_part *a, const rl_key_part *b, size_t width);

/* Some parts of a wider key, by their positions in it. */
typedef RL_ARRAY(size_t) rl_positions;

static inline void rl_key_pick(rl_key_part *out, const rl_key_part *key, rl_positions positions) {
    for (size_t i = 0; i < positions.count; i++)
        out[i] = key[positions.items[i]];
}

/* Numbers distinct keys from 0 in order of arrival. `{.width = n}` is empty, for n up to
 * RL_KEY_MOST_PARTS. Any number of threads may read an index that none is adding to. */
typedef struct rl_key_index {
    size_t width, count;
    rl_key_part *parts; /* `width` for each key */
    struct rl_key_slot *slots;
    size_t slot_count; /* 0 or a power of two */
} rl_key_index;

/* The key's number, or RL_KEY_ABSENT. */
size_t rl_key_index_find(const rl_key_index *index, const rl_key_part *key);
/* The key's number, after copying it in if it is new. RL_KEY_ABSENT if memory ran out. */
size_t rl_key_index_add(rl_key_index *index, const rl_key_part *key);
/* The same two for the key in each row of `columns`. Finding gives UINT32_MAX for an absent key;
 * adding gives false if memory ran out. */
void rl_key_index_find_rows(uint32_t *numbers, const rl_key_index *index, const rl_vector *columns,
                            size_t rows);
bool rl_key_index_add_rows(uint32_t *numbers, rl_key_index *index, const rl_vector *columns,
                           size_t rows);
/* Leaves the index empty. */
void rl_key_index_release(rl_key_index *index);

static inline const rl_key_part *rl_key_index_get(const rl_key_index *index, size_t number) {
    return index->parts + number * index->width;
}

#endif
