#include "base/calendar.h"
#include "base/support.h"
#include "base/time.h"

#include <time.h>

static const rl_zone *load(rl_arena *arena, const char *name) {
    const rl_zone *zone = NULL;
    assert_int_equal(rl_zone_load(&zone, arena, name, NULL), RL_OK);
    return zone;
}

static void times_are_read_or_refused(void **state) {
    static const struct {
        const char *text, *expected;
        rl_epoch_unit unit;
    } cases[] = {
#define CASE(text, expected) {text, expected, RL_EPOCH_BY_SIZE}
        CASE("2024-03-01T12:00:00Z", "2024-03-01T12:00:00Z"),
        CASE(" 2024-02-29 ", "2024-02-29T06:00:00Z"),
        CASE("2024-07-01 12:00", "2024-07-01T17:00:00Z"),
        CASE("2023-11-05T01:30:00", "2023-11-05T06:30:00Z"),
        CASE("2024-03-10T02:30:00", "2024-03-10T08:30:00Z"),
        CASE("2024-03-01T12:00:00.1234569+05:30", "2024-03-01T06:30:00.123456Z"),
        CASE("2024-03-01 12:00:00,5 -0100", "2024-03-01T13:00:00.5Z"),
        CASE("2024-03-01 12:00:00+01", "2024-03-01T11:00:00Z"),
        CASE("2024-03-01 24:00:00 UTC", "2024-03-02T00:00:00Z"),
        CASE("20240301T120000Z", "2024-03-01T12:00:00Z"),
        CASE("0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"),
        CASE("1709294400", "2024-03-01T12:00:00Z"),
        CASE("1709294400.000001", "2024-03-01T12:00:00.000001Z"),
        CASE("1.7092944e9", "2024-03-01T12:00:00Z"),
        CASE("1709294400001.5", "2024-03-01T12:00:00.0015Z"),
        CASE("1709294400000001", "2024-03-01T12:00:00.000001Z"),
        CASE("1709294400000001999", "2024-03-01T12:00:00.000001Z"),
        CASE("-0.5", "1969-12-31T23:59:59.5Z"),
        {"1500", "1970-01-01T00:00:01.5Z", RL_EPOCH_MS},
        {"20240301", "1970-08-23T06:18:21Z", RL_EPOCH_S},
        {"1709294400000000", NULL, RL_EPOCH_S},
        CASE("", NULL),
        CASE("2023-02-29", NULL),
        CASE("2024-13-01", NULL),
        CASE("0000-01-01", NULL),
        CASE("2024-03-01T24:00:01", NULL),
        CASE("2024-03-01T12:60", NULL),
        CASE("2024-03-01T", NULL),
        CASE("2024-03-01 01:00:00 PM", NULL),
        CASE("2024-03-01 12:00:00 CST", NULL),
        CASE("2024-03-01T12:00+25:00", NULL),
        CASE("2024-03-01T12:00+011", NULL),
        CASE("03/04/2024", NULL),
        CASE("20240301", NULL),
        CASE("20240301120000", NULL),
        CASE("99999999999999999999", NULL),
        CASE("1e400", NULL),
#undef CASE
    };
    (void)state;
    rl_arena arena = {0};
    const rl_zone *zone = load(&arena, "America/Chicago");
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        int64_t time_us = 0;
        char text[RL_TIME_TEXT_SIZE] = "refused";
        if (rl_time_parse(&time_us, rl_slice_of(cases[i].text), zone, cases[i].unit))
            rl_time_format(text, time_us, NULL);
        if (!rl_equal(text, cases[i].expected ? cases[i].expected : "refused"))
            fail_msg("'%s' gave %s", cases[i].text, text);
    }
    rl_arena_release(&arena);
}

static void written_times_read_back(void **state) {
    (void)state;
    rl_arena arena = {0};
    const rl_zone *zone = load(&arena, "America/St_Johns");
    char text[RL_TIME_TEXT_SIZE];
    assert_string_equal(rl_time_format(text, 0, zone), "1969-12-31T20:30:00-03:30");
    uint64_t seed = 3;
    for (int i = 0; i < 10000; i++) {
        int64_t time_us = (int64_t)(next_random(&seed) >> 6) - 60000000000 * RL_SECOND_US;
        int64_t read_us = 0;
        rl_time_format(text, time_us, zone);
        if (!rl_time_parse(&read_us, rl_slice_of(text), NULL, RL_EPOCH_S) || read_us != time_us)
            fail_msg("%s did not read back", text);
    }
    rl_arena_release(&arena);
}

/* `text` starts with a blank, which keeps it from the shortcuts for usual times. */
static void expect_same_without_blank(const char *text, rl_epoch_unit unit) {
    int64_t slow[2] = {0};
    int64_t quick[2] = {0};
    bool is_time = rl_time_parse_local(slow, slow + 1, rl_slice_of(text), NULL, unit);
    if (is_time != rl_time_parse_local(quick, quick + 1, rl_slice_of(text + 1), NULL, unit) ||
        (is_time && memcmp(slow, quick, sizeof slow) != 0))
        fail_msg("'%s' is read differently without its blank", text);
}

static void usual_times_are_read_as_others_are(void **state) {
    static const char *const endings[] = {"",   "Z",     ".5Z",  ",123",      ".1234567Z",
                                          ".Z", "+0130", " UTC", ".25-08:00", "ZZ"};
    (void)state;
    uint64_t seed = 5;
    for (int i = 0; i < 100000; i++) {
        char text[64];
        uint64_t r = next_random(&seed);
        snprintf(text, sizeof text, " %04d-%02d-%02d%c%02d:%02d:%02d%s",
                 (int)(r % 10000) * (i % 50 != 0), (int)(r / 10000 % 14), (int)((r >> 20) % 33),
                 "T "[i % 2], (int)((r >> 28) % 26), (int)((r >> 36) % 62), (int)((r >> 44) % 62),
                 endings[(r >> 52) % RL_COUNT_OF(endings)]);
        if (i % 3 == 0)
            text[1 + r % 23] = (char)next_random(&seed);
        expect_same_without_blank(text, RL_EPOCH_BY_SIZE);

        size_t length = 2 + next_random(&seed) % 24;
        for (size_t at = 1; at < length; at++)
            text[at] = (char)('0' + next_random(&seed) % 10);
        text[1 + r % 30] = '.';
        text[length] = '\0';
        expect_same_without_blank(text, (rl_epoch_unit)(i % (RL_EPOCH_NS + 1)));
    }
}

static void epochs_together_are_read_as_they_are_alone(void **state) {
    (void)state;
    uint64_t seed = 6;
    size_t usual = 0;
    for (int i = 0; i < 100000; i++) {
        rl_epoch_unit unit = (rl_epoch_unit)(i % (RL_EPOCH_NS + 1));
        uint64_t shift = next_random(&seed) % 44;
        int64_t numbers[3];
        int64_t times[3];
        for (size_t j = 0; j < RL_COUNT_OF(numbers); j++)
            numbers[j] = (int64_t)(next_random(&seed) >> shift);
        if (!rl_times_from_usual_epochs(times, numbers, RL_COUNT_OF(numbers), unit))
            continue;
        usual++;
        assert_true(rl_times_in_range(times, RL_COUNT_OF(times)));
        for (size_t j = 0; j < RL_COUNT_OF(numbers); j++) {
            int64_t alone = 0;
            assert_true(rl_time_from_epoch(&alone, numbers[j], unit));
            assert_int_equal(times[j], alone);
        }
    }
    assert_true(usual > 10000);
}

static void the_calendar_is_libcs(void **state) {
    (void)state;
    for (int64_t days = -RL_CYCLE_DAYS; days <= RL_CYCLE_DAYS; days++) {
        struct tm expected;
        gmtime_r(&(time_t){days * RL_DAY_S}, &expected);
        rl_date date = rl_date_from_days(days);
        if (date.year != expected.tm_year + 1900 || date.month != expected.tm_mon + 1 ||
            date.day != expected.tm_mday || rl_date_to_days(date) != days)
            fail_msg("day %lld", (long long)days);
    }
}

static void durations_are_read_and_written(void **state) {
    static const struct {
        const char *text, *written;
    } cases[] = {
        {"90s", "1m30s"},   {"1.5h", "1h30m"},
        {"5 min", "5m"},    {"1h 30m", "1h30m"},
        {"2.5", "2.5s"},    {"0", "0s"},
        {"0.3s", "300ms"},  {"7us", "7us"},
        {"2 weeks", "14d"}, {"365249d1us", "365249d0.000001s"},
        {"", NULL},         {"-1s", NULL},
        {"1h30", NULL},     {"1M", NULL},
        {"h", NULL},        {"365251d", NULL},
        {"1e300s", NULL},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        int64_t duration_us = 0;
        int64_t again_us = 0;
        char text[RL_TIME_TEXT_SIZE];
        if (rl_duration_parse(&duration_us, cases[i].text) != (cases[i].written != NULL))
            fail_msg("'%s'", cases[i].text);
        if (!cases[i].written)
            continue;
        assert_string_equal(rl_duration_format(text, duration_us), cases[i].written);
        assert_true(rl_duration_parse(&again_us, text));
        assert_int_equal(again_us, duration_us);
    }
}

static void periods_follow_the_local_calendar(void **state) {
    static const struct {
        const char *zone, *period, *time, *start;
    } cases[] = {
        {"UTC", "week", "2024-03-03T23:59:59Z", "2024-02-26T00:00:00Z"},
        {"UTC", "month", "1969-12-31T23:59:59Z", "1969-12-01T00:00:00Z"},
        {"America/Chicago", "year", "2024-01-01T05:59:59Z", "2023-01-01T00:00:00-06:00"},
        {"America/Sao_Paulo", "day", "2018-11-04T12:00", "2018-11-04T01:00:00-02:00"},
        {"America/Havana", "day", "2023-11-05T12:00", "2023-11-05T00:00:00-04:00"},
        {"America/St_Johns", "day", "2006-10-28T23:30-03:30", "2006-10-29T00:00:00-02:30"},
        {"Pacific/Apia", "day", "2011-12-30T10:00Z", "2011-12-31T00:00:00+14:00"},
    };
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const rl_zone *zone = load(&arena, cases[i].zone);
        rl_period period = RL_DAY;
        int64_t time_us = 0;
        char text[RL_TIME_TEXT_SIZE];
        assert_true(rl_period_parse(&period, cases[i].period));
        assert_true(rl_time_parse(&time_us, rl_slice_of(cases[i].time), zone, RL_EPOCH_S));
        int64_t start_us = rl_period_start(period, rl_period_index(period, time_us, zone), zone);
        assert_string_equal(rl_time_format(text, start_us, zone), cases[i].start);

        for (int64_t step = -400; step <= 400; step++) {
            int64_t t = time_us + step * 600 * RL_SECOND_US;
            int64_t index = rl_period_index(period, t, zone);
            assert_true(rl_period_start(period, index, zone) <= t);
            assert_true(t < rl_period_start(period, index + 1, zone));
        }
        assert_true(rl_period_start(period, INT64_MAX, zone) > 0);
        assert_true(rl_period_index(period, INT64_MIN, zone) < 0);
    }
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_or_refused),
        cmocka_unit_test(written_times_read_back),
        cmocka_unit_test(usual_times_are_read_as_others_are),
        cmocka_unit_test(epochs_together_are_read_as_they_are_alone),
        cmocka_unit_test(the_calendar_is_libcs),
        cmocka_unit_test(durations_are_read_and_written),
        cmocka_unit_test(periods_follow_the_local_calendar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
