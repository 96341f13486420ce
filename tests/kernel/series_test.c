#include "base/arena.h"
#include "kernel/series.h"
#include "kernel/sort.h"
#include "kernel/support.h"

#include <math.h>
#include <stdlib.h>

#define EDGE (INT64_C(1) << 62)
#define MISSING (-999.0)

static int64_t random_time(uint64_t *random, int spread) {
    int64_t small = (int64_t)random_below(random, 1000);
    switch (spread) {
    case 0:
        return small % 3;
    case 1:
        return (int64_t)random_below(random, 1 << 30) - (1 << 29);
    case 2: /* most are crowded into the first bucket, at every level */
        return small + (INT64_C(1) << random_below(random, 62));
    default:
        return small % 2 ? INT64_MIN + small - 1 : INT64_MAX - small;
    }
}

/* Each row carries its first place, which shows that none is lost or torn and that ties stay. */
static void sorting_is_stable_however_times_are_spread(void **state) {
    static const size_t counts[] = {0, 1, 2, 17, 300, 20000};
    (void)state;
    for (uint64_t seed = 0; seed < 4 * RL_COUNT_OF(counts); seed++) {
        size_t count = counts[seed / 4];
        size_t width = 2 + seed % 3;
        int64_t *times = calloc(count + 1, sizeof *times);
        rl_word *rows = calloc(2 * count * width + 1, sizeof *rows);
        uint64_t random = seed;
        for (size_t i = 0; i < count; i++) {
            rows[i * width].whole = times[i] = random_time(&random, (int)(seed % 4));
            rows[i * width + width - 1].whole = (int64_t)i;
        }
        rl_sort_rows(rows, rows + count * width, count, width);
        for (const rl_word *row = rows; row < rows + count * width; row += width) {
            assert_true(row->whole == times[row[width - 1].whole]);
            const rl_word *last = row > rows ? row - width : NULL;
            assert_true(
                !last || last->whole < row->whole ||
                (last->whole == row->whole && last[width - 1].whole < row[width - 1].whole));
        }
        free(times);
        free(rows);
    }
}

static void interpolation_uses_samples_closer_than_the_window(void **state) {
    static rl_series_sample nearby[] = {{0, 100}, {10, 120}, {20, 140}, {40, 200}};
    static const rl_series near = {nearby, 4};
    static rl_series_sample apart[] = {{-EDGE, 0}, {EDGE, 8}};
    static const rl_series far = {apart, 2};
    static rl_series_sample endless[] = {{0, 1}, {10, INFINITY}};
    static const rl_series infinite = {endless, 2};
    static const struct {
        const rl_series *series;
        int64_t time, window;
        double expected;
    } cases[] = {
        {&near, 5, 15, 110},       {&near, 22, 15, 140},
        {&near, 30, 15, 170},      {&near, 55, 15, MISSING},
        {&near, 54, 15, 200},      {&near, -14, 15, 100},
        {&near, -15, 15, MISSING}, {&near, 25, 15, 140},
        {&near, 35, 15, 200},      {&near, 30, 10, MISSING},
        {&near, 10, 1, 120},       {&near, 10, 0, MISSING},
        {&near, 10, -1, MISSING},  {&near, INT64_MIN, 15, MISSING},
        {&far, 0, INT64_MAX, 4},   {&far, EDGE / 2, INT64_MAX, 6},
        {&far, 0, EDGE, MISSING},  {&infinite, 0, 15, 1},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const rl_series *series = cases[i].series;
        size_t position = rl_series_seek(series, 0, cases[i].time);
        double value = rl_interpolate(position > 0 ? &series->samples[position - 1] : NULL,
                                      position < series->count ? &series->samples[position] : NULL,
                                      cases[i].time, cases[i].window);
        if ((isnan(value) ? MISSING : value) != cases[i].expected)
            fail_msg("case %zu gave %g", i, value);
    }
}

static void a_fall_is_a_wrap_or_a_reset(void **state) {
    static const struct {
        rl_count from, to, modulus;
        double expected;
        bool fell;
    } cases[] = {
        {{10, 0}, {25, 0}, {0, 0}, 15, false},
        {{10, 0}, {10, 0}, {100, 0}, 0, false},
        {{10, 0}, {99, 0}, {100, 0}, 89, false},
        {{10, 0}, {5, 0}, {0, 0}, MISSING, true},
        {{90, 0}, {5, 0}, {100, 0}, 15, true},
        {{90, 0}, {39, 0}, {100, 0}, 49, true},
        {{90, 0}, {40, 0}, {100, 0}, MISSING, true},
        {{500, 0}, {5, 0}, {100, 0}, MISSING, true},
        {{0x1p63, -2}, {0x1p63, 5}, {0, 0}, 7, false},
        {{0x1p63, 5}, {0x1p63, 4}, {0, 0}, MISSING, true},
        {{0x1p64, -3}, {4, 0}, {0x1p64, 0}, 7, true},
        {{0x1p64, -3}, {4, 0}, {0x1p64, -1}, 6, true},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_increase increase = rl_increase_between(cases[i].from, cases[i].to, cases[i].modulus);
        double value = isnan(increase.value) ? MISSING : increase.value;
        if (value != cases[i].expected || increase.fell != cases[i].fell)
            fail_msg("case %zu gave %g, fell %d", i, value, increase.fell);
    }
}

/* Even spacing suits the search's estimate; the other two mislead it, one in each direction. */
static void seek_depends_on_neither_guess_nor_spacing(void **state) {
    enum { COUNT = 30, REACH = COUNT * COUNT };
    (void)state;
    rl_series series = {calloc(COUNT, sizeof(rl_series_sample)), COUNT};
    for (int spacing = 0; spacing < 3; spacing++) {
        for (int64_t i = 0; i < COUNT; i++) {
            int64_t times[] = {2 * i, i * i, -(COUNT - i) * (COUNT - i)};
            series.samples[(size_t)i].time = times[spacing];
        }
        size_t expected = 0;
        for (int64_t time = -REACH - 1; time <= REACH; time++) {
            expected += expected < COUNT && series.samples[expected].time == time;
            for (size_t guess = 0; guess <= COUNT; guess++)
                assert_int_equal(rl_series_seek(&series, guess, time), expected);
        }
    }
    free(series.samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_is_stable_however_times_are_spread),
        cmocka_unit_test(interpolation_uses_samples_closer_than_the_window),
        cmocka_unit_test(a_fall_is_a_wrap_or_a_reset),
        cmocka_unit_test(seek_depends_on_neither_guess_nor_spacing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
