#include "base/list.h"
#include "base/support.h"

static void lists_expand(void **state) {
    static const struct {
        const char *text, *members;
    } cases[] = {
        {"", ""},
        {"None assigned", ""},
        {"n[01-03,7],gpu1", "n01|n02|n03|n7|gpu1"},
        {"n[8-10]", "n8|n9|n10"},
        {"n[098-100]", "n098|n099|n100"},
        {"n[001-2]", "n001|n002"},
        {"r[1-2]n[1,3]-ib", "r1n1-ib|r1n3-ib|r2n1-ib|r2n3-ib"},
        {"[1-3]", "1|2|3"},
        {"[1,2]a", "1a|2a"},
        {"n2,n[1-3],n1,n01", "n2|n1|n3|n01"},
        {" Rack 1 , b,,", "Rack 1|b"},
        {"[]", ""},
        {"[1, 007, 1321418.170]", "1|007|1321418.170"},
        {"[\"a,b\", null, \"\\u00e9\", \"a,b\"]", "a,b|é"},
        {"['it\\'s', \"x\", None,]", "it's|x"},
        {"[['a', 'b'], [null], [ [c] ]]", "a|b|c"},
        {"[cpu-1-1, cpu-1-2]", "cpu-1-1|cpu-1-2"},
    };
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_strings members;
        assert_int_equal(rl_list_check(rl_slice_of(cases[i].text), NULL), RL_OK);
        assert_int_equal(rl_list_expand(&members, &arena, rl_slice_of(cases[i].text), NULL), RL_OK);
        assert_string_equal(rl_join(&arena, members, "|"), cases[i].members);
    }
    rl_arena_release(&arena);
}

static void bad_lists_say_why(void **state) {
    static const struct {
        const char *text, *cause;
    } cases[] = {
        {"n[3-1]", "runs backwards"},
        {"n[1-3", "not closed"},
        {"n1]", "has no '['"},
        {"n[]", "only numbers"},
        {"n[1-]", "only numbers"},
        {"n[a-c]", "only numbers"},
        {"n[1-2-3]", "only numbers"},
        {"n[[1]]", "only numbers"},
        {"n[1-99999999999999999999]", "18 digits"},
        {"n[1-2] m[1-2]", "commas"},
        {"n[1-2] m", "commas"},
        {"['a' 'b']", "commas"},
        {"[\"a\"", "not closed"},
        {"[\"a]", "not closed"},
        {"[\"\\u0000\"]", "bad escape"},
        {"[['a'], {}]", "cannot be objects"},
        {"['a'] b", "follows"},
        {"{a,b}", "is written"},
        {"n[0-1000000]", "million"},
        {"n[1-1000000],m", "million"},
        {"r[1-1001]n[1-1000]", "million"},
        {"a[0-999999999999999999]b[0-999999999999999999]", "million"},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_error err = {0};
        if (rl_list_check(rl_slice_of(cases[i].text), &err) != RL_ERR_INPUT ||
            !strstr(err.message, cases[i].cause))
            fail_msg("'%s' gave \"%s\"", cases[i].text, err.message);
    }
    assert_int_equal(rl_list_check(rl_slice_of("r[1-1000]n[1-1000]"), NULL), RL_OK);
}

static void random_text_is_refused_or_gives_distinct_members(void **state) {
    static const char alphabet[] = "[[]],,--0129n '\"\\";
    (void)state;
    uint64_t seed = 4;
    for (int round = 0; round < 50000; round++) {
        rl_arena arena = {0};
        size_t length = next_random(&seed) % 9;
        char *text = rl_arena_alloc(&arena, length, 1);
        for (size_t i = 0; i < length; i++)
            text[i] = alphabet[next_random(&seed) % (sizeof alphabet - 1)];
        rl_strings members;
        assert_int_equal(rl_list_expand(&members, &arena, (rl_slice){text, length}, NULL),
                         rl_list_check((rl_slice){text, length}, NULL));
        for (size_t i = 0; i < members.count && i < 100; i++)
            assert_true(members.items[i][0] &&
                        !rl_strings_has((rl_strings){members.items, i}, members.items[i]));
        rl_arena_release(&arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_expand),
        cmocka_unit_test(bad_lists_say_why),
        cmocka_unit_test(random_text_is_refused_or_gives_distinct_members),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
