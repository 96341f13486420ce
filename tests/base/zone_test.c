#include "base/calendar.h"
#include "base/support.h"
#include "base/time.h"

#include <time.h>
#include <unistd.h>

static int64_t libc_offset_s(int64_t time_s) {
    struct tm local;
    return localtime_r(&(time_t){time_s}, &local)->tm_gmtoff;
}

static int64_t local_s(const rl_zone *zone, int64_t time_s) {
    return rl_zone_to_local(zone, time_s * RL_SECOND_US) / RL_SECOND_US;
}

static int64_t universal_s(const rl_zone *zone, int64_t wall_s) {
    return rl_zone_from_local(zone, wall_s * RL_SECOND_US) / RL_SECOND_US;
}

/* Finds the second of a change that libc has between two times, and checks both sides of it. */
static void check_change(const char *name, const rl_zone *zone, int64_t early_s, int64_t late_s) {
    int64_t before_s = libc_offset_s(early_s);
    while (late_s - early_s > 1) {
        int64_t middle_s = early_s + (late_s - early_s) / 2;
        *(libc_offset_s(middle_s) == before_s ? &early_s : &late_s) = middle_s;
    }
    int64_t after_s = libc_offset_s(late_s);
    int64_t clear_s = late_s + (before_s > after_s ? before_s : after_s);
    if (local_s(zone, early_s) != early_s + before_s || local_s(zone, late_s) != late_s + after_s ||
        universal_s(zone, clear_s - 1) != clear_s - 1 - before_s ||
        universal_s(zone, clear_s) != clear_s - after_s)
        fail_msg("%s differs at %lld", name, (long long)late_s);
}

static void check_years(const char *name, const rl_zone *zone, int64_t first, int64_t last) {
    enum { STEP_S = 20 * RL_DAY_S };
    int64_t end_s = rl_date_to_days((rl_date){last, 12, 31}) * RL_DAY_S;
    for (int64_t t = rl_date_to_days((rl_date){first, 1, 1}) * RL_DAY_S; t < end_s; t += STEP_S) {
        if (local_s(zone, t) != t + libc_offset_s(t))
            fail_msg("%s differs at %lld", name, (long long)t);
        if (libc_offset_s(t) != libc_offset_s(t + STEP_S))
            check_change(name, zone, t, t + STEP_S);
    }
}

static void every_zone_agrees_with_libc(void **state) {
    (void)state;
    FILE *table = fopen("/usr/share/zoneinfo/zone1970.tab", "r");
    assert_non_null(table);
    int count = 0;
    for (char line[512], name[64]; fgets(line, sizeof line, table);) {
        if (line[0] == '#' || sscanf(line, "%*s %*s %63s", name) != 1)
            continue;
        rl_arena arena = {0};
        const rl_zone *zone = NULL;
        assert_int_equal(rl_zone_load(&zone, &arena, name, NULL), RL_OK);
        setenv("TZ", name, 1);
        tzset();
        check_years(name, zone, 1880, 2045);
        check_years(name, zone, 2436, 2441); /* where the written-out cycle ends */
        check_years(name, zone, 9998, 9999);
        rl_arena_release(&arena);
        count++;
    }
    fclose(table);
    assert_true(count > 250);
}

static void names_are_offsets_or_stay_in_the_folder(void **state) {
    static const char *const refused[] = {"",
                                          "Mars/Olympus",
                                          "America",
                                          "../zoneinfo/Europe/Paris",
                                          "/usr/share/zoneinfo/Europe/Paris",
                                          "Europe/../Europe/Paris",
                                          "leapseconds",
                                          "+24:00",
                                          "+2"};
    (void)state;
    rl_arena arena = {0};
    const rl_zone *zone = NULL;
    for (size_t i = 0; i < RL_COUNT_OF(refused); i++)
        if (rl_zone_load(&zone, &arena, refused[i], NULL) != RL_ERR_INPUT)
            fail_msg("'%s' was accepted", refused[i]);
    assert_int_equal(rl_zone_load(&zone, &arena, "-03:30", NULL), RL_OK);
    assert_int_equal(local_s(zone, 0), -12600);
    assert_int_equal(rl_zone_load(&zone, &arena, "UTC", NULL), RL_OK);
    assert_null(zone);
    rl_arena_release(&arena);
}

/* A TZif file with no changes but those of `rule`. */
static rl_slice tzif(rl_arena *arena, const char *rule) {
    static const char block[51] = {'T', 'Z', 'i', 'f', '3', [39] = 1, [43] = 1};
    rl_text text = {.arena = arena};
    rl_text_append(&text, (rl_slice){block, sizeof block});
    rl_text_append(&text, (rl_slice){block, sizeof block});
    rl_text_add(&text, "\n%s\n", rule);
    return (rl_slice){text.data, text.length};
}

static const rl_zone *load_bytes(rl_arena *arena, rl_slice bytes) {
    char folder[] = "/tmp/racklens-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *path = rl_format(arena, "%s/Made", folder);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    fwrite(bytes.data, 1, bytes.length, file);
    fclose(file);
    setenv("TZDIR", folder, 1);
    const rl_zone *zone = NULL;
    rl_status status = rl_zone_load(&zone, arena, "Made", NULL);
    unsetenv("TZDIR");
    unlink(path);
    rmdir(folder);
    return status == RL_OK ? zone : NULL;
}

static void files_in_tzdir_are_read_by_their_rule(void **state) {
    static const char *const rules[] = {"CST6CDT,M3.2.0,M11.1.0",
                                        "<+0330>-3:30<+0430>,J79/24,J263/24",
                                        "AAA-10BBB-10:30,280,90/-1:30"};
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(rules); i++) {
        const rl_zone *zone = load_bytes(&arena, tzif(&arena, rules[i]));
        setenv("TZ", rules[i], 1);
        tzset();
        check_years(rules[i], zone, 1995, 2105);
    }
    const rl_zone *always_summer = load_bytes(&arena, tzif(&arena, "EST5EDT,0/0,J365/25"));
    for (int64_t t = 0; t < 800 * RL_DAY_S; t += 1800)
        assert_int_equal(local_s(always_summer, t), t - 4 * 3600);

    assert_null(load_bytes(&arena, tzif(&arena, "CST6CDT,M13.2.0,M11.1.0")));
    rl_slice whole = tzif(&arena, rules[0]);
    for (size_t length = 0; length < whole.length; length++)
        assert_null(load_bytes(&arena, (rl_slice){whole.data, length}));
    rl_arena_release(&arena);
}

static void a_season_has_one_offset_and_no_doubt(void **state) {
    static const char *const names[] = {"America/Chicago",   "Pacific/Apia", "Australia/Lord_Howe",
                                        "Africa/Casablanca", "+05:30",       "UTC"};
    const int64_t year_us = INT64_C(31556952000000);
    (void)state;
    uint64_t seed = 7;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(names); i++) {
        const rl_zone *zone = NULL;
        assert_int_equal(rl_zone_load(&zone, &arena, names[i], NULL), RL_OK);
        int inside = 0;
        for (int j = 0; j < 5000; j++) {
            int64_t local_us =
                (int64_t)(next_random(&seed) % (uint64_t)(700 * year_us)) - 150 * year_us;
            rl_season season = rl_zone_season(zone, local_us);
            const int64_t readings[] = {season.first_us, local_us, season.end_us - 1};
            if (local_us < season.first_us || local_us >= season.end_us)
                continue;
            inside++;
            for (size_t k = 0; k < RL_COUNT_OF(readings); k++) {
                assert_int_equal(rl_zone_from_local(zone, readings[k]),
                                 readings[k] - season.offset_us);
                assert_int_equal(rl_zone_doubt(zone, readings[k]), RL_NO_DOUBT);
            }
        }
        assert_true(inside > 4000);
    }
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_zone_agrees_with_libc),
        cmocka_unit_test(names_are_offsets_or_stay_in_the_folder),
        cmocka_unit_test(files_in_tzdir_are_read_by_their_rule),
        cmocka_unit_test(a_season_has_one_offset_and_no_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
