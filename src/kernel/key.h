/* The keys that tell series apart, and an index that numbers them.
 *
 * A key is an array of parts, each a text or null. Its length, the width, may be zero. */
#ifndef RL_KERNEL_KEY_H
#define RL_KERNEL_KEY_H

#include "base/text.h"

#include <stdint.h>

enum { RL_KEY_SHORT = 12 };

#define RL_KEY_NULL_LENGTH UINT32_MAX
#define RL_KEY_NULL ((rl_key_part){.length = RL_KEY_NULL_LENGTH})
#define RL_KEY_ABSENT SIZE_MAX

/* Text of up to RL_KEY_SHORT bytes lies in `head` and `tail`, padded with zeros, so that most names
 * are hashed and compared as two words. Longer text has its start in `head` and is all at `text`.
 */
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

/* Numbers distinct keys from 0 in order of arrival. `{.width = n}` is empty. Any number of threads
 * may read an index that none is adding to. */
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
/* Leaves the index empty. */
void rl_key_index_release(rl_key_index *index);

static inline const rl_key_part *rl_key_index_get(const rl_key_index *index, size_t number) {
    return index->parts + number * index->width;
}

#endif
