#include "base/index.h"

enum { FEWEST_BUCKETS = 16 };

uint64_t rl_index_hash(rl_slice name) {
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < name.length; i++)
        hash = (hash ^ (unsigned char)name.data[i]) * UINT64_C(0x100000001B3);
    return hash;
}

/* The bucket that holds the name, or else the empty one where it belongs. */
static uint32_t *bucket_for(const rl_index *index, rl_slice name) {
    uint64_t hash = rl_index_hash(name);
    for (size_t at = hash ^ (hash >> 32);; at++) {
        uint32_t *bucket = &index->buckets[at & (index->bucket_count - 1)];
        if (!*bucket || rl_slice_equal(index->names.items[*bucket - 1], name))
            return bucket;
    }
}

size_t rl_index_find(const rl_index *index, rl_slice name) {
    uint32_t found = index->bucket_count ? *bucket_for(index, name) : 0;
    return found ? found - 1 : index->names.count;
}

static void grow(rl_index *index, rl_arena *arena) {
    index->bucket_count = index->bucket_count ? 2 * index->bucket_count : FEWEST_BUCKETS;
    index->buckets = RL_NEW_ARRAY(arena, uint32_t, index->bucket_count);
    for (size_t i = 0; i < index->names.count; i++)
        *bucket_for(index, index->names.items[i]) = (uint32_t)i + 1;
}

size_t rl_index_add(rl_index *index, rl_arena *arena, rl_slice name) {
    if (2 * index->names.count >= index->bucket_count)
        grow(index, arena);
    uint32_t *bucket = bucket_for(index, name);
    if (!*bucket) {
        RL_PUSH(arena, &index->names, {rl_copy(arena, name), name.length});
        *bucket = (uint32_t)index->names.count;
    }
    return *bucket - 1;
}
