#include "base/arena.h"
#include "kernel/support.h"
#include "kernel/tidy.h"

#include <math.h>
#include <stdlib.h>

#define EDGE (INT64_C(1) << 62)
#define MISSING (-999.0)

enum { MAX_ROWS = 8 };

typedef struct row {
    int64_t time;
    double value, residue;
} row;

typedef struct rows {
    size_t count;
    row items[MAX_ROWS];
} rows;

static rl_series make_series(const rows *from, bool is_counter) {
    rl_series series = {calloc(MAX_ROWS, rl_sample_size(is_counter)), from->count, is_counter};
    for (size_t i = 0; i < from->count; i++) {
        rl_series_at(&series, i)->time = from->items[i].time;
        rl_series_at(&series, i)->value = from->items[i].value;
        if (is_counter)
            rl_series_at(&series, i)->residue[0] = from->items[i].residue;
    }
    return series;
}

static bool holds(const rl_series *series, const rows *expected) {
    bool same = series->count == expected->count;
    for (size_t i = 0; same && i < series->count; i++) {
        const rl_sample *sample = rl_series_at(series, i);
        same = sample->time == expected->items[i].time &&
               sample->value == expected->items[i].value &&
               (!series->is_counter || sample->residue[0] == expected->items[i].residue);
    }
    return same;
}

static void tidy_sorts_and_collapses(void **state) {
    static const struct {
        const char *name;
        bool is_counter;
        rows given, expected;
    } cases[] = {
        {"empty", false, {0}, {0}},
        {"in order", false, {2, {{1, 5, 0}, {2, 6, 0}}}, {2, {{1, 5, 0}, {2, 6, 0}}}},
        {"newest first",
         true,
         {3, {{3, 7, 1}, {2, 6, 2}, {1, 5, 3}}},
         {3, {{1, 5, 3}, {2, 6, 2}, {3, 7, 1}}}},
        {"the README's",
         false,
         {5, {{0, 100, 0}, {10, 120, 0}, {40, 200, 0}, {20, 130, 0}, {20, 150, 0}}},
         {4, {{0, 100, 0}, {10, 120, 0}, {20, 140, 0}, {40, 200, 0}}}},
        {"a mean of three", false, {3, {{1, 1, 0}, {1, 2, 0}, {1, 9, 0}}}, {1, {{1, 4, 0}}}},
        {"the largest value, then residue",
         true,
         {4, {{1, 0x1p60, -3}, {1, 5, 9}, {1, 0x1p60, 2}, {1, 0x1p60, 1}}},
         {1, {{1, 0x1p60, 2}}}},
        {"unbounded",
         false,
         {2, {{EDGE, 1, 0}, {-EDGE, 2, 0}}},
         {2, {{-EDGE, 2, 0}, {EDGE, 1, 0}}}},
    };
    (void)state;
    atomic_bool cancelled = false;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_series series = make_series(&cases[i].given, cases[i].is_counter);
        if (rl_series_tidy(&series, &cancelled) != RL_OK || !holds(&series, &cases[i].expected))
            fail_msg("%s", cases[i].name);
        free(series.samples);
    }
}

static void tidy_stops_when_cancelled(void **state) {
    (void)state;
    atomic_bool cancelled = true;
    rl_series series = make_series(&(rows){3, {{2, 0, 0}, {1, 0, 0}, {3, 0, 0}}}, false);
    assert_int_equal(rl_series_tidy(&series, &cancelled), RL_ERR_CANCELLED);
    free(series.samples);
}

static void interpolation_uses_samples_closer_than_the_window(void **state) {
    static const rows near = {4, {{0, 100, 0}, {10, 120, 0}, {20, 140, 0}, {40, 200, 0}}};
    static const rows far = {2, {{-EDGE, 0, 0}, {EDGE, 8, 0}}};
    static const rows infinite = {2, {{0, 1, 0}, {10, INFINITY, 0}}};
    static const struct {
        const rows *samples;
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
        rl_series series = make_series(cases[i].samples, false);
        size_t position = rl_series_seek(&series, 0, cases[i].time);
        double value;
        if (!rl_series_interpolate(&value, &series, position, cases[i].time, cases[i].window))
            value = MISSING;
        if (value != cases[i].expected)
            fail_msg("case %zu gave %g", i, value);
        free(series.samples);
    }
}

static void a_fall_is_a_wrap_or_a_reset(void **state) {
    static const struct {
        row from, to;
        rl_modulus modulus;
        double expected;
        bool fell;
    } cases[] = {
        {{0, 10, 0}, {1, 25, 0}, {0, 0}, 15, false},
        {{0, 10, 0}, {1, 10, 0}, {100, 0}, 0, false},
        {{0, 10, 0}, {1, 99, 0}, {100, 0}, 89, false},
        {{0, 10, 0}, {1, 5, 0}, {0, 0}, MISSING, true},
        {{0, 90, 0}, {1, 5, 0}, {100, 0}, 15, true},
        {{0, 90, 0}, {1, 39, 0}, {100, 0}, 49, true},
        {{0, 90, 0}, {1, 40, 0}, {100, 0}, MISSING, true},
        {{0, 500, 0}, {1, 5, 0}, {100, 0}, MISSING, true},
        {{0, 0x1p63, -2}, {1, 0x1p63, 5}, {0, 0}, 7, false},
        {{0, 0x1p63, 5}, {1, 0x1p63, 4}, {0, 0}, MISSING, true},
        {{0, 0x1p64, -3}, {1, 4, 0}, {0x1p64, 0}, 7, true},
        {{0, 0x1p64, -3}, {1, 4, 0}, {0x1p64, -1}, 6, true},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_series series = make_series(&(rows){2, {cases[i].from, cases[i].to}}, true);
        rl_increase increase = rl_series_increase(&series, 0, cases[i].modulus);
        double value = increase.is_known ? increase.value : MISSING;
        if (value != cases[i].expected || increase.fell != cases[i].fell)
            fail_msg("case %zu gave %g, fell %d", i, value, increase.fell);
        free(series.samples);
    }
}

/* Even spacing suits the search's estimate; the other two mislead it, one in each direction. */
static void seek_depends_on_neither_guess_nor_spacing(void **state) {
    enum { COUNT = 30, REACH = COUNT * COUNT };
    (void)state;
    rl_series series = {calloc(COUNT, sizeof(rl_sample)), COUNT, false};
    for (int spacing = 0; spacing < 3; spacing++) {
        for (int64_t i = 0; i < COUNT; i++) {
            int64_t times[] = {2 * i, i * i, -(COUNT - i) * (COUNT - i)};
            rl_series_at(&series, (size_t)i)->time = times[spacing];
        }
        size_t expected = 0;
        for (int64_t time = -REACH - 1; time <= REACH; time++) {
            expected += expected < COUNT && rl_series_at(&series, expected)->time == time;
            for (size_t guess = 0; guess <= COUNT; guess++)
                assert_int_equal(rl_series_seek(&series, guess, time), expected);
        }
    }
    free(series.samples);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tidy_sorts_and_collapses),
        cmocka_unit_test(tidy_stops_when_cancelled),
        cmocka_unit_test(interpolation_uses_samples_closer_than_the_window),
        cmocka_unit_test(a_fall_is_a_wrap_or_a_reset),
        cmocka_unit_test(seek_depends_on_neither_guess_nor_spacing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
