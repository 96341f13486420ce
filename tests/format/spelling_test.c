#include "base/support.h"
#include "format/spelling.h"

/* "-" stands for a convention under which the cell is not valid. */
static void numbers_are_read_under_each_mark(void **state) {
    static const struct {
        const char *cell, *point, *comma;
    } cases[] = {
        {"-12", "-12", "-12"},
        {"1.250", "1.250", "1250"},
        {"1,250", "1250", "1.250"},
        {"0.250", "0.250", "-"},
        {"1234,567", "-", "1234.567"},
        {"1.250,5", "-", "1250.5"},
        {"1,250,000", "1250000", "-"},
        {"1\u202F250,5", "-", "1250.5"},
        {"1'250.5", "1250.5", "-"},
        {"1 250", "1250", "1250"},
        {"\u22121,5E-3", "-", "-1.5E-3"},
        {"1.250e3", "1.250e3", "-"},
        {",5", "-", ".5"},
        {"1,25,000", "-", "-"},
        {"13.03.2024", "-", "-"},
        {"12 W", "-", "-"},
        {".", "-", "-"},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_slice cell = rl_slice_of(cases[i].cell);
        rl_spelling found = rl_number_spelling(cell);
        char point[RL_TIME_TEXT_SIZE] = "-";
        char comma[RL_TIME_TEXT_SIZE] = "-";
        if (found.is_valid && found.implies != RL_DECIMAL_COMMA)
            assert_true(rl_number_respell(point, cell, RL_DECIMAL_POINT));
        if (found.is_valid && found.implies != RL_DECIMAL_POINT)
            assert_true(rl_number_respell(comma, cell, RL_DECIMAL_COMMA));
        if (!rl_equal(point, cases[i].point) || !rl_equal(comma, cases[i].comma) ||
            found.is_ambiguous != (!found.implies && !rl_equal(point, comma)))
            fail_msg("%s: %s or %s", cases[i].cell, point, comma);
    }
}

/* Local times are in Chicago. */
static void dates_are_read_in_many_spellings(void **state) {
    static const struct {
        const char *cell, *utc;
    } cases[] = {
        {"13.03.2024 10:00", "2024-03-13T15:00:00Z"},
        {"3.4.24", "2024-04-03T05:00:00Z"},
        {"13/03/2024, 10:00:01,25 +0100", "2024-03-13T09:00:01.25Z"},
        {"3/13/24 12:05 AM", "2024-03-13T05:05:00Z"},
        {"3/13/2024 1:05:00\u202Fpm", "2024-03-13T18:05:00Z"},
        {"2024/3/4 9:00 UTC+02:00", "2024-03-04T07:00:00Z"},
        {"2024-03-13 10:00:00 +0100 CET", "2024-03-13T09:00:00Z"},
        {"13-Mar-24", "2024-03-13T05:00:00Z"},
        {"13/Mar/2024:10:00:00 -0700", "2024-03-13T17:00:00Z"},
        {"Wed, 13 Mar 2024 10:00:00 GMT", "2024-03-13T10:00:00Z"},
        {"Sept. 3, 2024 10:00 CEST", "2024-09-03T08:00:00Z"},
        {"Wed Feb 12 12:41:26 CST 2020", "2020-02-12T18:41:26Z"},
        {"Sun Nov  5 01:30:00 CDT 2023", "2023-11-05T06:30:00Z"},
        {"Sun Nov  5 01:30:00 CST 2023", "2023-11-05T07:30:00Z"},
        {"Mon Mar 4 10:00:00 2024", "2024-03-04T16:00:00Z"},
        {"04/04/2024", "2024-04-04T05:00:00Z"},
        {"03/04/2024", "ambiguous"},
        {"03.13.2024", "ambiguous"},
        {"24/03/13", "ambiguous"},
        {"13 Mar 2024 10:00 IST", "another zone"},
        {"13 Mar 2024 10:00 XYZ", "no date"},
        {"13-03-24", "no date"},
        {"30.02.2024", "no date"},
        {"13/03/2024 13:00 PM", "no date"},
        {"13/03/2024 25:00", "no date"},
        {"Mar 13 10:00:00", "no date"},
        {"10.101.9.8", "no date"},
    };
    (void)state;
    rl_arena arena = {0};
    const rl_zone *zone = NULL;
    assert_int_equal(rl_zone_load(&zone, &arena, "America/Chicago", NULL), RL_OK);
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_slice cell = rl_slice_of(cases[i].cell);
        rl_spelling found = rl_date_spelling(cell);
        char text[RL_TIME_TEXT_SIZE];
        int64_t time_us = 0;
        const char *utc = found.is_valid ? "ambiguous" : "no date";
        if (found.is_valid && !found.is_ambiguous)
            utc = rl_date_respell(text, cell, found.implies, zone) &&
                          rl_time_parse(&time_us, rl_slice_of(text), zone, RL_EPOCH_BY_SIZE)
                      ? rl_time_format(text, time_us, NULL)
                      : "another zone";
        if (!rl_equal(utc, cases[i].utc))
            fail_msg("%s: %s", cases[i].cell, utc);
    }
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_read_under_each_mark),
        cmocka_unit_test(dates_are_read_in_many_spellings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
