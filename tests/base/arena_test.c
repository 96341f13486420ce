#include "base/support.h"

#include <stdalign.h>

static void objects_are_zeroed_aligned_and_apart(void **state) {
    static const size_t sizes[] = {1, 0, 7, 100000, 33, 32768, 5};
    (void)state;
    rl_arena arena = {0};
    unsigned char *objects[RL_COUNT_OF(sizes)];
    for (size_t i = 0; i < RL_COUNT_OF(sizes); i++) {
        objects[i] = rl_arena_alloc(&arena, sizes[i], 1);
        assert_true(sizes[i] == 0 || (uintptr_t)objects[i] % alignof(max_align_t) == 0);
        for (size_t j = 0; j < sizes[i]; j++)
            objects[i][j] += (unsigned char)(i + 1);
    }
    for (size_t i = 0; i < RL_COUNT_OF(sizes); i++)
        for (size_t j = 0; j < sizes[i]; j++)
            assert_int_equal(objects[i][j], i + 1);
    rl_arena_release(&arena);
    assert_null(arena.blocks);
}

static void arrays_keep_their_items_as_they_grow(void **state) {
    (void)state;
    rl_arena arena = {0};
    RL_ARRAY(int) numbers = {0};
    RL_EACH (number, numbers)
        fail();
    for (int i = 0; i < 1000; i++)
        RL_PUSH(&arena, &numbers, i);
    int expected = 0;
    RL_EACH (number, numbers)
        assert_int_equal(*number, expected++);
    assert_int_equal(expected, 1000);
    rl_arena_release(&arena);
}

static void reserving_leaves_other_objects_zeroed(void **state) {
    (void)state;
    rl_arena arena = {0};
    for (int i = 0; i < 3; i++) {
        memset(rl_arena_reserve(&arena, 100), 0xFF, 100);
        assert_int_equal(*RL_NEW(&arena, int), 0);
    }
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_are_zeroed_aligned_and_apart),
        cmocka_unit_test(arrays_keep_their_items_as_they_grow),
        cmocka_unit_test(reserving_leaves_other_objects_zeroed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
