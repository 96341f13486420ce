#include "base/support.h"
#include "base/utf8.h"

static void text_is_built_and_joined(void **state) {
    (void)state;
    rl_arena arena = {0};
    rl_text text = {.arena = &arena};
    assert_string_equal(rl_text_get(&text), "");
    for (int i = 0; i < 1000; i++)
        rl_text_add(&text, "%03d", i);
    assert_int_equal(strlen(rl_text_get(&text)), 3000);
    assert_string_equal(text.data + 2994, "998999");
    assert_string_equal(rl_copy(&arena, rl_slice_trim(rl_slice_of(" \ta b\r\n"))), "a b");

    rl_strings words = {0};
    assert_string_equal(rl_join(&arena, words, ","), "");
    for (const char *c = "abac"; *c; c++)
        rl_strings_add(&arena, &words, rl_format(&arena, "%c", *c));
    assert_string_equal(rl_join(&arena, words, "+"), "a+b+c");
    assert_string_equal(rl_join_words(&arena, words, "or"), "a, b or c");
    rl_arena_release(&arena);
}

static void only_a_close_word_is_suggested(void **state) {
    static const struct {
        const char *word, *nearest;
    } cases[] = {{"powr", "power"}, {"pwoer", "power"}, {"NODE", "node"},
                 {"rakc", "rack"},  {"humidity", NULL}, {"", NULL}};
    (void)state;
    const char *words[] = {"power", "node", "rack"};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        if (!rl_equal(rl_nearest(cases[i].word, (rl_strings){words, 3}), cases[i].nearest))
            fail_msg("'%s'", cases[i].word);
}

static void excerpts_are_safe_to_print(void **state) {
    static const struct {
        rl_slice text;
        bool is_valid;
        const char *shown;
    } cases[] = {
        {BYTES("aé€😀"), true, "aé€😀"},
        {BYTES("\x1B[0m\0\xC2\x9B"), true, "\\x1B[0m\\x00\\xC2\\x9B"},
        {BYTES("\xC0\x80"), false, "\\xC0\\x80"},
        {BYTES("\xED\xA0\x80"), false, "\\xED\\xA0\\x80"},
        {BYTES("\xF4\x90\x80\x80"), false, "\\xF4\\x90\\x80\\x80"},
        {BYTES("a\xE2\x82"), false, "a\\xE2\\x82"},
    };
    (void)state;
    char shown[RL_EXCERPT_SIZE];
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        assert_int_equal(rl_utf8_is_valid(cases[i].text), cases[i].is_valid);
        assert_string_equal(rl_excerpt(shown, cases[i].text), cases[i].shown);
    }
    rl_excerpt(shown, rl_slice_of("€€€€€€€€€€€€€€€€€€€€€€€€€€€€€€"));
    assert_string_equal(shown + strlen(shown) - strlen("€..."), "€...");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_built_and_joined),
        cmocka_unit_test(only_a_close_word_is_suggested),
        cmocka_unit_test(excerpts_are_safe_to_print),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
