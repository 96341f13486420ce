/* Memory that is released all at once, and arrays that grow in it.
 *
 * Arenas hold bookkeeping, whose size the input limits bound, so a failed allocation aborts and
 * callers need no check. Whatever grows with the rows uses malloc and reports RL_ERR_SYSTEM. */
#ifndef RL_BASE_ARENA_H
#define RL_BASE_ARENA_H

#include <stddef.h>

#define RL_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zero is an empty arena. One thread at a time. */
typedef struct rl_arena {
    struct rl_arena_block *blocks;
    size_t used, size; /* of the newest block */
} rl_arena;

/* Zeroed, and aligned for any type. */
__attribute__((returns_nonnull)) void *rl_arena_alloc(rl_arena *arena, size_t count, size_t size);
/* Not zeroed, so that room for the largest input costs nothing until it is used. */
__attribute__((returns_nonnull)) void *rl_arena_reserve(rl_arena *arena, size_t bytes);
void rl_arena_release(rl_arena *arena);
/* Ends the life of all that it holds, but may keep a block for what comes next. */
void rl_arena_clear(rl_arena *arena);

#define RL_NEW(arena, type) ((type *)rl_arena_alloc(arena, 1, sizeof(type)))
#define RL_NEW_ARRAY(arena, type, count) ((type *)rl_arena_alloc(arena, count, sizeof(type)))

/* A growing array; zero is empty. Growing moves the items, and a copy must not be pushed to. */
#define RL_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count;                                                                              \
    }

typedef RL_ARRAY(const char *) rl_strings;

/* Lasts to the end of the block. */
#define RL_STRINGS(...)                                                                            \
    ((rl_strings){(const char *[]){__VA_ARGS__}, RL_COUNT_OF(((const char *[]){__VA_ARGS__}))})

/* Evaluates `array` more than once; `...` is the new item. */
#define RL_PUSH(arena, array, ...)                                                                 \
    do {                                                                                           \
        __typeof__(*(array)->items) pushed_ = __VA_ARGS__;                                         \
        (array)->items = rl_arena_grow(arena, (array)->items, (array)->count, sizeof pushed_);     \
        (array)->items[(array)->count++] = pushed_;                                                \
    } while (0)

/* Declares `item` as a pointer to each element in turn. */
#define RL_EACH(item, array)                                                                       \
    for (__typeof__(*(array).items) *item = (array).items; /* NOLINT(*-macro-parentheses) */       \
         (array).count && (item) != (array).items + (array).count; (item)++)

/* For RL_PUSH: `items`, or a copy of them, with room for one more. */
__attribute__((returns_nonnull)) void *rl_arena_grow(rl_arena *arena, void *items, size_t count,
                                                     size_t size);

#endif
