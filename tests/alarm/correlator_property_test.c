/* Seeded days of events, against a model that tries every window. */
#include "alarm/site.h"

#include <stdlib.h>

enum { SEEDS = 50, RACKS = 3, EVENTS = 250, QUORUM = 4, WITHIN_S = 5, QUIET_S = 20 };

static const char rules[] =
    "builtin_rules: false\n"
    "rules: {rack: {by: rack, at_least: {node: 4}, within: 5s, quiet: 20s}}\n";

typedef struct sample {
    int node;
    int64_t time_us, arrived_us;
    uint64_t repeats;
} sample;

static int pick(uint64_t *seed, int count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (int)((*seed >> 33) % (uint64_t)count);
}

static int by_arrival(const void *left, const void *right) {
    const sample *a = left, *b = right;
    return (a->arrived_us > b->arrived_us) - (a->arrived_us < b->arrived_us);
}

/* Lulls and flurries, in which a node often repeats itself. */
static void simulate(sample *samples, uint64_t seed, int latest_s) {
    int64_t time_us = AT(0);
    for (int i = 0, node = 0; i < EVENTS; i++) {
        time_us += pick(&seed, pick(&seed, 25) ? 1100 : 45000) * INT64_C(1000);
        node = pick(&seed, 3) ? pick(&seed, RACKS) * RACK_SIZE + pick(&seed, 6) : node;
        samples[i] = (sample){node, time_us, time_us + SECONDS(pick(&seed, latest_s + 1)),
                              pick(&seed, 4) ? 0 : (uint64_t)pick(&seed, 50)};
    }
    qsort(samples, EVENTS, sizeof *samples, by_arrival);
}

static void add_sample(site *s, const sample *each) {
    rl_event event = kernel_event(s, "MACHINE_CHECK", each->node, each->time_us);
    event.repeats = each->repeats;
    s->box.now_us = each->arrived_us;
    assert_true(rl_correlator_add(s->correlator, &event, each->arrived_us));
}

static bool starts_a_window(const sample *samples, int rack, int64_t start_us) {
    unsigned nodes = 0;
    for (const sample *each = samples; each < samples + EVENTS; each++)
        if (each->node / RACK_SIZE == rack && each->time_us >= start_us &&
            each->time_us <= start_us + SECONDS(WITHIN_S))
            nodes |= 1U << each->node % RACK_SIZE;
    return __builtin_popcount(nodes) >= QUORUM;
}

static int64_t time_in(const site *s, size_t index, const char *key) {
    int64_t time_us = 0;
    assert_true(rl_time_parse(&time_us, rl_slice_of(detail_in(&s->box, index, key)), NULL, 0));
    return time_us;
}

static long number_in(const site *s, size_t index, const char *key) {
    return strtol(detail_in(&s->box, index, key), NULL, 10);
}

static bool has_ended(const site *s, size_t index) {
    return rl_equal(s->box.events.items[index].name, "RACK_ENDED");
}

/* Every window that meets the rule touches a storm, and every storm holds such a window. */
static size_t check_windows(const site *s, const sample *samples) {
    size_t windows = 0;
    bool *is_founded = calloc(s->box.events.count + 1, sizeof *is_founded);
    for (const sample *each = samples; each < samples + EVENTS; each++) {
        int rack = each->node / RACK_SIZE;
        bool is_told = false;
        if (!starts_a_window(samples, rack, each->time_us))
            continue;
        for (size_t i = 0; i < s->box.events.count; i++) {
            int64_t first_us = time_in(s, i, "first"), last_us = time_in(s, i, "last");
            if (number_in(s, i, "rack") != rack || each->time_us > last_us)
                continue;
            is_founded[i] |= each->time_us >= first_us;
            is_told |= each->time_us + SECONDS(WITHIN_S) >= first_us;
        }
        assert_true(is_told);
        windows++;
    }
    for (size_t i = 0; i < s->box.events.count; i++)
        assert_true(is_founded[i]);
    free(is_founded);
    return windows;
}

/* With no late events, a storm has just the events of its time, and none that came so
 * soon after it began is left out. */
static void check_totals(const site *s, const sample *samples) {
    size_t ends = 0;
    for (size_t i = 0; i < s->box.events.count; i++) {
        int64_t first_us = time_in(s, i, "first"), last_us = time_in(s, i, "last");
        uint64_t events = 0;
        for (const sample *each = samples; has_ended(s, i) && each < samples + EVENTS; each++) {
            if (each->node / RACK_SIZE != number_in(s, i, "rack") || each->time_us < first_us)
                continue;
            if (each->time_us <= last_us)
                events += each->repeats ? each->repeats : 1;
            else
                assert_true(each->time_us > first_us + SECONDS(QUIET_S));
        }
        assert_int_equal(has_ended(s, i) ? number_in(s, i, "event_count") : 0, events);
        ends += has_ended(s, i);
    }
    assert_int_equal(2 * ends, s->box.events.count);
}

static void run_through(site *s, const sample *samples) {
    open_site(s, rules, RACKS);
    for (const sample *each = samples; each < samples + EVENTS; each++)
        add_sample(s, each);
    rl_correlator_drain(s->correlator);
}

static void storms_are_those_of_the_model(void **state) {
    size_t windows = 0;
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sample samples[EVENTS];
        site s;
        bool is_late = seed % 2;
        simulate(samples, seed, is_late ? 300 : 0);
        run_through(&s, samples);
        windows += check_windows(&s, samples);
        if (!is_late)
            check_totals(&s, samples);
        close_site(&s);
    }
    assert_in_range(windows, SEEDS, SEEDS * EVENTS / 2);
}

static void assert_same_events(const site *a, const site *b) {
    assert_int_equal(a->box.events.count, b->box.events.count);
    for (size_t i = 0; i < a->box.events.count; i++) {
        assert_string_equal(a->box.events.items[i].name, b->box.events.items[i].name);
        assert_string_equal(a->box.events.items[i].payload.data,
                            b->box.events.items[i].payload.data);
    }
}

static void it_does_not_matter_how_often_time_is_told(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS / 5; seed++) {
        sample samples[EVENTS];
        site seldom, often;
        simulate(samples, seed, 30);
        run_through(&seldom, samples);
        open_site(&often, rules, RACKS);
        int64_t now_us = samples[0].arrived_us;
        for (const sample *each = samples; each < samples + EVENTS; each++) {
            for (; now_us < each->arrived_us; now_us += SECONDS(0.37))
                wait_until(&often, now_us);
            add_sample(&often, each);
        }
        rl_correlator_drain(often.correlator);
        assert_same_events(&seldom, &often);
        close_site(&seldom);
        close_site(&often);
    }
}

static void restart(site *s, const sample *samples, const sample *end, int64_t now_us) {
    rl_correlator_destroy(s->correlator);
    s->correlator = rl_correlator_create(&s->rules, (rl_bulletin_sink){keep_event, &s->box});
    learn_racks(s, RACKS);
    RL_EACH (composite, s->box.events)
        rl_correlator_recall(s->correlator, composite);
    int64_t from_us = rl_correlator_replay_from(s->correlator, now_us);
    for (const sample *each = samples; each < end; each++)
        if (each->time_us >= from_us)
            add_sample(s, each);
}

static void restarts_neither_repeat_nor_lose_a_storm(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sample samples[EVENTS];
        site steady, restarted;
        uint64_t chance = seed;
        simulate(samples, seed, 0);
        run_through(&steady, samples);
        open_site(&restarted, rules, RACKS);
        for (const sample *each = samples; each < samples + EVENTS; each++) {
            if (!pick(&chance, 40))
                restart(&restarted, samples, each, each->arrived_us);
            add_sample(&restarted, each);
        }
        rl_correlator_drain(restarted.correlator);
        assert_int_equal(restarted.box.events.count, steady.box.events.count);
        check_windows(&restarted, samples);
        check_totals(&restarted, samples);
        close_site(&steady);
        close_site(&restarted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(storms_are_those_of_the_model),
        cmocka_unit_test(it_does_not_matter_how_often_time_is_told),
        cmocka_unit_test(restarts_neither_repeat_nor_lose_a_storm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
