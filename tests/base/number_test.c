#include "base/number.h"
#include "base/support.h"

#include <inttypes.h>
#include <math.h>

static void expect_as_libc(const char *text) {
    double number = NAN;
    double expected = strtod(text, NULL);
    if (rl_number_parse(&number, rl_slice_of(text)) != (bool)isfinite(expected) ||
        (isfinite(expected) && number != expected))
        fail_msg("%s gave %a, not %a", text, number, expected);
}

static void numbers_round_as_libc_does(void **state) {
    static const char *const cases[] = {
        "0",
        "-0.0",
        "+5",
        " 1.5\t",
        ".5",
        "5.",
        "007",
        "1E+3",
        "1e23",
        "9007199254740993",
        "9007199254740992.5",
        "4503599627370496.5",
        "4503599627370497.5",
        "18446744073709551616",
        "1.7976931348623157e308",
        "1.8e308",
        "4.9e-324",
        "1e-999",
        "0e99999999999999999999999",
        "1e99999999999999999999999",
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        expect_as_libc(cases[i]);

    char text[1000];
    snprintf(text, sizeof text, "9007199254740993.%0900d", 1);
    expect_as_libc(text);
    uint64_t seed = 1;
    for (int i = 0; i < 100000; i++) {
        uint64_t digits = next_random(&seed);
        digits >>= next_random(&seed) % 40;
        snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, (int)(next_random(&seed) % 64) - 34);
        expect_as_libc(text);
    }
}

static void plain_numbers_round_as_libc_does(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (int i = 0; i < 100000; i++) {
        char text[32] = "-";
        size_t length = 3 + next_random(&seed) % 21;
        for (size_t at = 1; at < length; at++)
            text[at] = (char)('0' + next_random(&seed) % 10);
        text[1 + next_random(&seed) % 24] = '.';
        text[length] = '\0';
        expect_as_libc(text + i % 2);

        char with_exponent[40];
        snprintf(with_exponent, sizeof with_exponent, "%se0", text);
        assert_true(rl_number_residue(rl_slice_of(text)) ==
                    rl_number_residue(rl_slice_of(with_exponent)));
    }
}

static void no_other_byte_passes_for_a_digit(void **state) {
    (void)state;
    for (size_t at = 1; at < 16; at++) {
        for (int byte = 0; byte <= UINT8_MAX; byte++) {
            char text[] = "19999999900000001";
            text[at] = (char)byte;
            double number = 0;
            bool may_pass = byte && strchr("0123456789.eE", byte);
            if (rl_number_parse(&number, (rl_slice){text, sizeof text - 1}) && !may_pass)
                fail_msg("byte %d passed at %zu", byte, at);
        }
    }
}

static void other_text_is_refused_or_missing(void **state) {
    static const char *const refused[] = {"-",   ".",   "e5",    "1e", "1,5",  "1 2", "0x10",
                                          "inf", "--1", "1.2.3", "5W", "nano", "n"};
    static const char *const missing[] = {"", " ", "NaN", "na", " N/A ", "NULL", "None"};
    (void)state;
    double number = 0;
    for (size_t i = 0; i < RL_COUNT_OF(refused); i++)
        if (rl_number_parse(&number, rl_slice_of(refused[i])) ||
            rl_is_missing(rl_slice_of(refused[i])))
            fail_msg("'%s' was accepted", refused[i]);
    for (size_t i = 0; i < RL_COUNT_OF(missing); i++)
        if (rl_number_parse(&number, rl_slice_of(missing[i])) ||
            !rl_is_missing(rl_slice_of(missing[i])))
            fail_msg("'%s' is not missing", missing[i]);
}

static void a_prefix_leaves_the_units(void **state) {
    (void)state;
    double number = 0;
    assert_int_equal(rl_number_prefix(&number, rl_slice_of("0.5kW")), 3);
    assert_true(number == 0.5);
    assert_int_equal(rl_number_prefix(&number, rl_slice_of("5eV")), 1);
    assert_int_equal(rl_number_prefix(&number, rl_slice_of("-2e3J")), 4);
    assert_int_equal(rl_number_prefix(&number, rl_slice_of("kW")), 0);
}

static void residues_restore_counters(void **state) {
    static const struct {
        const char *text;
        double residue;
    } cases[] = {
        {"0.1", 0},
        {"9007199254740991", 0},
        {"9007199254740993", 1},
        {"-9007199254740993", -1},
        {"9007199254740993.5", -0.5},
        {"9.007199254740993e15", 1},
        {"18446744073709551615", -1},
        {"18446744073709551616", 0},
        {"18446744073709551617", 0},
        {"1e300", 0},
        {"x", 0},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        if (rl_number_residue(rl_slice_of(cases[i].text)) != cases[i].residue)
            fail_msg("%s gave %g", cases[i].text, rl_number_residue(rl_slice_of(cases[i].text)));
}

static void formatting_is_short_and_exact(void **state) {
    static const struct {
        double number;
        const char *text;
    } cases[] = {
        {-0.0, "0"},         {-17, "-17"},       {999999999999999, "999999999999999"},
        {1e15, "1e+15"},     {0.1, "0.1"},       {0.1 + 0.2, "0.30000000000000004"},
        {1.5e-7, "1.5e-07"}, {5e-324, "5e-324"},
    };
    (void)state;
    char text[RL_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        assert_string_equal(rl_number_format(text, cases[i].number), cases[i].text);
    uint64_t seed = 2;
    for (int i = 0; i < 10000; i++) {
        uint64_t bits = next_random(&seed);
        double number = 0;
        memcpy(&number, &bits, sizeof number);
        if (isfinite(number) && strtod(rl_number_format(text, number), NULL) != number)
            fail_msg("%a gave %s", number, text);
    }
}

static void expect_as_printf(double number) {
    char expected[RL_NUMBER_TEXT_SIZE];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(expected, sizeof expected, "%.*g", digits, number);
        if (strtod(expected, NULL) == number)
            break;
    }
    char text[RL_NUMBER_TEXT_SIZE];
    assert_string_equal(rl_number_format(text, number), expected);
}

static void formatting_rounds_as_libc_does(void **state) {
    (void)state;
    for (int exponent = -20; exponent <= 60; exponent++) {
        const double edges[] = {pow(10, exponent), pow(2, exponent)};
        for (size_t i = 0; i < RL_COUNT_OF(edges); i++) {
            expect_as_printf(nextafter(edges[i], 0));
            expect_as_printf(edges[i]);
            expect_as_printf(nextafter(edges[i], INFINITY));
        }
    }
    uint64_t seed = 4;
    for (int i = 0; i < 30000; i++) {
        uint64_t whole = next_random(&seed) >> 11;
        whole = (whole >> next_random(&seed) % 53) + 1;
        expect_as_printf(ldexp((double)whole, -(int)(next_random(&seed) % 70)));
        expect_as_printf(-(double)whole / pow(10, (double)(next_random(&seed) % 20)));
    }
}

static void a_size_needs_a_unit(void **state) {
    static const struct {
        const char *text;
        int64_t bytes; /* 0 if it is refused */
    } cases[] = {
        {"500MB", 500000000},
        {"1.5 GiB", 1610612736},
        {"2tb", 2000000000000},
        {"7B", 7},
        {"20", 0},
        {"GB", 0},
        {"0GB", 0},
        {"-1GB", 0},
        {"1e30GB", 0},
        {"1GBs", 0},
        {"", 0},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        int64_t bytes = 0;
        if (rl_size_parse(&bytes, cases[i].text) != (cases[i].bytes != 0) ||
            bytes != cases[i].bytes)
            fail_msg("'%s' gave %" PRId64, cases[i].text, bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_round_as_libc_does),
        cmocka_unit_test(plain_numbers_round_as_libc_does),
        cmocka_unit_test(no_other_byte_passes_for_a_digit),
        cmocka_unit_test(other_text_is_refused_or_missing),
        cmocka_unit_test(a_prefix_leaves_the_units),
        cmocka_unit_test(a_size_needs_a_unit),
        cmocka_unit_test(residues_restore_counters),
        cmocka_unit_test(formatting_is_short_and_exact),
        cmocka_unit_test(formatting_rounds_as_libc_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
