#include "kernel/key.h"
#include "kernel/support.h"

#include <stdio.h>

static rl_key_part part(const char *text) {
    return text ? rl_key_part_of(rl_slice_of(text)) : RL_KEY_NULL;
}

static void similar_keys_stay_apart(void **state) {
    static const char *const texts[][2] = {
        {NULL, NULL},
        {"", NULL},
        {NULL, ""},
        {"", ""},
        {"ab", "c"},
        {"a", "bc"},
        {"c", "ab"},
        {"twelve bytes", ""},
        {"twelve byteS", ""},
        {"twelve bytes+", ""},
        {"twelve bytes-", ""},
        {"node-1.cluster.example.org", ""},
        {"node-2.cluster.example.org", ""},
    };
    (void)state;
    rl_key_index index = {.width = 2};
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < RL_COUNT_OF(texts); i++) {
            rl_key_part key[] = {part(texts[i][0]), part(texts[i][1])};
            assert_int_equal(rl_key_index_find(&index, key), round == 0 ? RL_KEY_ABSENT : i);
            assert_int_equal(rl_key_index_add(&index, key), i);
        }
    }
    rl_key_index_release(&index);
}

/* So many that some share all 32 bits of their hash, written in one buffer to show the copying. */
static void many_keys_keep_their_numbers(void **state) {
    enum { COUNT = 200000 };
    (void)state;
    rl_key_index index = {.width = 1};
    char text[64];
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT; i++) {
            snprintf(text, sizeof text, i % 2 ? "node%zu" : "node%zu.cluster.example.org", i);
            rl_key_part key = part(text);
            assert_int_equal(rl_key_index_add(&index, &key), i);
        }
    }
    rl_key_index_release(&index);
}

static void there_is_one_key_of_no_parts(void **state) {
    (void)state;
    rl_key_index index = {0};
    rl_key_part unread = part("a");
    assert_int_equal(rl_key_index_find(&index, &unread), RL_KEY_ABSENT);
    assert_int_equal(rl_key_index_add(&index, &unread), 0);
    unread = part("b");
    assert_int_equal(rl_key_index_add(&index, &unread), 0);
    rl_key_index_release(&index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(similar_keys_stay_apart),
        cmocka_unit_test(many_keys_keep_their_numbers),
        cmocka_unit_test(there_is_one_key_of_no_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
