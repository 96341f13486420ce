#include "agent/pace.h"
#include "base/support.h"
#include "base/time.h"

enum { NODES = 10000, SLOTS = 90, SLOT_US = 100000 };

static rl_pace pace_of(int node, int64_t interval_s) {
    char name[16];
    snprintf(name, sizeof name, "n%05d", node);
    return rl_pace_of(name, interval_s * RL_SECOND_US);
}

static void ten_thousand_nodes_spread_over_the_interval(void **state) {
    (void)state;
    int arrivals[SLOTS] = {0};
    for (int node = 0; node < NODES; node++) {
        int64_t slot = rl_pace_delay(pace_of(node, 10)) / SLOT_US;
        assert_in_range(slot, 0, SLOTS - 1);
        arrivals[slot]++;
        assert_in_range(rl_pace_delay(pace_of(node, 3600)), 0, 60 * RL_SECOND_US);
    }
    for (int slot = 0; slot < SLOTS; slot++)
        assert_in_range(arrivals[slot], NODES / SLOTS * 2 / 3, NODES / SLOTS * 4 / 3);
}

static void waits_grow_to_a_limit_and_follow_what_the_server_asks(void **state) {
    static const struct {
        unsigned failures;
        int64_t asked_s, least_s, most_s;
    } cases[] = {
        {1, 0, 5, 10}, {2, 0, 10, 20}, {4, 0, 40, 80}, {100000, 0, 40, 80}, {1, 300, 305, 310}};
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        int earlier = 0;
        for (int node = 0; node < NODES; node++) {
            int64_t wait_us = rl_pace_backoff(pace_of(node, 10), cases[i].failures,
                                              cases[i].asked_s * RL_SECOND_US);
            assert_in_range(wait_us, cases[i].least_s * RL_SECOND_US,
                            cases[i].most_s * RL_SECOND_US);
            earlier += 2 * wait_us < (cases[i].least_s + cases[i].most_s) * RL_SECOND_US;
        }
        assert_in_range(earlier, NODES * 45 / 100, NODES * 55 / 100);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_thousand_nodes_spread_over_the_interval),
        cmocka_unit_test(waits_grow_to_a_limit_and_follow_what_the_server_asks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
