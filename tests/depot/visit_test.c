/* What depends on the moment at which a check ends, which here is when the test collects it. */
#include "depot/visit.h"

#include <poll.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { POINTS = 512, BYTES = POINTS * sizeof(double), ROOM = 8 };

typedef struct rig {
    rl_depot_options options;
    rl_version_shelf shelf;
    rl_checks checks;
    rl_visit visit;
    rl_stage_reply reply;
    int buffer;
} rig;

static rl_status ask(rig *r, rl_stage_verb verb, int64_t version) {
    rl_stage_request request = {.verb = verb,
                                .type = RL_STAGE_DOUBLE,
                                .dimensions = 1,
                                .version = version,
                                .box.count = {POINTS},
                                .size = BYTES,
                                .name = "u"};
    r->buffer = rl_visit_answer(&r->reply, &r->visit, &request);
    rl_checks_advance(&r->checks);
    return (rl_status)r->reply.status;
}

static void put(rig *r, int64_t version, double first) {
    uint64_t digest;
    const double values[POINTS] = {first};
    assert_int_equal(ask(r, RL_STAGE_RESERVE, version), RL_OK);
    rl_cargo cargo = {RL_FIELD_F64, r->reply.box, r->reply.stamp};
    assert_int_equal(rl_cargo_load(&digest, r->buffer, &cargo, values, NULL), RL_OK);
    assert_int_equal(ask(r, RL_STAGE_COMMIT, version), RL_OK);
}

static void collect(rig *r) {
    struct pollfd bell = {.fd = rl_checks_bell(&r->checks), .events = POLLIN};
    assert_int_equal(poll(&bell, 1, 60000), 1);
    rl_checks_collect(&r->checks);
    rl_checks_advance(&r->checks);
}

static int set_up(void **state) {
    rig *r = *state = calloc(1, sizeof *r);
    r->options = (rl_depot_options){.every = 1, .checker.threads = 1};
    r->shelf = (rl_version_shelf){.pool = {.most_bytes = ROOM * BYTES, .most_buffers = 64},
                                  .memory = ROOM * BYTES,
                                  .history = RL_DETECT_HISTORY,
                                  .is_checking = true};
    r->visit = (rl_visit){.shelf = &r->shelf, .checks = &r->checks};
    return rl_checks_open(&r->checks, &r->shelf, &r->options, NULL) || ask(r, RL_STAGE_DEFINE, 0);
}

static int tear_down(void **state) {
    rig *r = *state;
    rl_visit_end(&r->visit);
    rl_checks_close(&r->checks);
    rl_version_shelf_release(&r->shelf);
    bool is_empty = r->shelf.pool.count == 0 && r->shelf.used == 0;
    free(r);
    return !is_empty;
}

static void a_verdict_on_what_was_rolled_back_is_not_its_replacements(void **state) {
    rig *r = *state;
    put(r, 1, __builtin_nan(""));
    assert_int_equal(ask(r, RL_STAGE_ROLL_BACK, 0), RL_OK);
    assert_true(r->shelf.lingering >= BYTES);
    put(r, 1, 0);
    collect(r);
    assert_int_equal(ask(r, RL_STAGE_AWAIT, 1), RL_ERR_TIMEOUT);
    assert_int_equal(r->shelf.lingering, 0);
    collect(r);
    assert_int_equal(ask(r, RL_STAGE_AWAIT, 1), RL_OK);
    assert_int_equal(r->reply.verdict.state, RL_STAGE_CLEAN);
}

static void versions_that_wait_are_checked_in_order(void **state) {
    rig *r = *state;
    static const int64_t arrivals[] = {1, 4, 3, 2};
    for (size_t i = 0; i < RL_COUNT_OF(arrivals); i++)
        put(r, arrivals[i], 0);
    for (int64_t version = 1; version <= 4; version++) {
        assert_int_equal(r->checks.number, version);
        collect(r);
    }
}

static void history_is_clean_and_evenly_spaced(void **state) {
    rig *r = *state;
    static const struct {
        int64_t version;
        size_t history;
        bool is_bad;
    } steps[] = {
        {0, 0, false},  {5, 1, false},  {10, 2, false}, {15, 3, false},
        {20, 3, false}, {30, 0, false}, {35, 0, false}, {40, 2, false},
        {45, 3, true},  {50, 0, false}, {55, 1, false},
    };
    assert_int_equal(ask(r, RL_STAGE_RELEASE, INT64_MAX), RL_OK);
    for (size_t i = 0; i < RL_COUNT_OF(steps); i++) {
        put(r, steps[i].version, steps[i].is_bad ? __builtin_inf() : 0);
        if (r->checks.inspection.field_count != 1 + steps[i].history)
            fail_msg("step %zu has %zu fields", i, r->checks.inspection.field_count);
        collect(r);
    }
}

static void the_last_clean_version_outlasts_a_late_alarm(void **state) {
    rig *r = *state;
    r->shelf.history = 0;
    put(r, 1, 0);
    put(r, 3, 0);
    put(r, 4, 0);
    collect(r);
    put(r, 2, __builtin_inf()); /* while 3 is being checked */
    assert_int_equal(ask(r, RL_STAGE_RELEASE, 4), RL_OK);
    for (int i = 0; i < 3; i++)
        collect(r);
    assert_int_equal(ask(r, RL_STAGE_LAST_CLEAN, 0), RL_OK);
    assert_int_equal(r->reply.version, 1);
    assert_int_equal(ask(r, RL_STAGE_FETCH, 1), RL_OK);
}

static void a_long_run_keeps_its_first_alarm_and_few_other_verdicts(void **state) {
    rig *r = *state;
    assert_int_equal(ask(r, RL_STAGE_RELEASE, INT64_MAX), RL_OK);
    for (int64_t version = 0; version < 3; version++) {
        put(r, version, version == 1 ? __builtin_inf() : 0);
        collect(r);
    }
    r->options.every = INT64_MAX;
    for (int64_t version = 3; version < 1200; version++)
        put(r, version, 0);
    assert_true(rl_version_shelf_find(&r->shelf, "u")->count < 1100);
    assert_int_equal(ask(r, RL_STAGE_AWAIT, 5), RL_ERR_NO_ANSWER);
    assert_int_equal(ask(r, RL_STAGE_LAST_CLEAN, 0), RL_OK);
    assert_int_equal(r->reply.version, 0);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(a_verdict_on_what_was_rolled_back_is_not_its_replacements),
        TEST(versions_that_wait_are_checked_in_order),
        TEST(history_is_clean_and_evenly_spaced),
        TEST(the_last_clean_version_outlasts_a_late_alarm),
        TEST(a_long_run_keeps_its_first_alarm_and_few_other_verdicts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
