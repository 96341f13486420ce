#include "base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each object is a block of its own, so that overruns still show. */
#ifdef __SANITIZE_ADDRESS__
enum { BLOCK_BYTES = 0, ALIGNMENT = 1 };
#else
enum { BLOCK_BYTES = 32 * 1024, ALIGNMENT = alignof(max_align_t) };
#endif

enum { FIRST_CAPACITY = 4 };

struct rl_arena_block {
    struct rl_arena_block *next;
    alignas(max_align_t) char bytes[];
};

void *rl_arena_alloc(rl_arena *arena, size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        abort();
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

    if (!arena->blocks || bytes > arena->size - arena->used) {
        size_t room = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        struct rl_arena_block *block = calloc(1, sizeof *block + room);
        if (!block)
            abort();
        block->next = arena->blocks;
        *arena = (rl_arena){.blocks = block, .size = room};
    }
    void *object = arena->blocks->bytes + arena->used;
    arena->used += bytes;
    return object;
}

/* Its block goes behind the newest, which may still have room. */
void *rl_arena_reserve(rl_arena *arena, size_t bytes) {
    struct rl_arena_block *block = bytes <= SIZE_MAX / 2 ? malloc(sizeof *block + bytes) : NULL;
    if (!block)
        abort();
    struct rl_arena_block **place = arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *place;
    *place = block;
    return block->bytes;
}

void rl_arena_release(rl_arena *arena) {
    /* The arena may itself live in one of its blocks. */
    struct rl_arena_block *block = arena->blocks;
    *arena = (rl_arena){0};
    while (block) {
        struct rl_arena_block *next = block->next;
        free(block);
        block = next;
    }
}

void rl_arena_clear(rl_arena *arena) {
    if (!arena->blocks || arena->blocks->next || arena->size != BLOCK_BYTES) {
        rl_arena_release(arena);
        return;
    }
    memset(arena->blocks->bytes, 0, arena->used);
    arena->used = 0;
}

/* The capacity is implied: the count rounded up to a power of two. */
void *rl_arena_grow(rl_arena *arena, void *items, size_t count, size_t size) {
    if (count == 0)
        return rl_arena_alloc(arena, FIRST_CAPACITY, size);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
        return items;
    return memcpy(rl_arena_alloc(arena, 2 * count, size), items, count * size);
}
