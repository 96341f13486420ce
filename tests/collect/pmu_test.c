#include "collect/pmu.h"
#include "collect/sampler.h"
#include "format/files.h"

static void terms_are_placed_as_the_formats_say(void **state) {
    static const struct {
        const char *terms;
        bool is_sound;
        uint64_t config, config1;
    } cases[] = {
        {"event=0x04,umask=0x03\n", true, 0x0304, 0},
        {"event=0x1c5", true, UINT64_C(0x1000000C5), 0},
        {"event=5,edge,filter=0xab", true, 0x40005, 0xAB00},
        {"umask=0x100", false, 0, 0},
        {"event=?", false, 0, 0},
        {"unknown=1", false, 0, 0},
    };
    folder *f = *state;
    put(f, "type", "14\n");
    put(f, "format/event", "config:0-7,32-35\n");
    put(f, "format/umask", "config:8-15\n");
    put(f, "format/edge", "config:18\n");
    put(f, "format/filter", "config1:8-15\n");
    put(f, "events/reads.scale", "6.103515625e-5\n");
    rl_probe *probe = rl_probe_create(rl_samplers[0], f->path, "", "n1");
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_pmu_event event = {0};
        put(f, "events/reads", cases[i].terms);
        bool is_sound = rl_pmu_event_find(&event, probe, "", "reads");
        if (is_sound != cases[i].is_sound ||
            (is_sound &&
             (event.config[0] != cases[i].config || event.config[1] != cases[i].config1 ||
              event.type != 14 || event.scale * 1024 * 1024 != 64)))
            fail_msg("%s gives %d, %jx", cases[i].terms, is_sound, (uintmax_t)event.config[0]);
    }
    rl_probe_destroy(probe);
}

static void each_step_is_scaled_for_the_time_that_it_was_not_counted(void **state) {
    static const struct {
        struct rl_pmu_reading reading;
        bool has_counted;
        uint64_t total;
    } steps[] = {
        {{1, 10, 10, {1000}}, true, 1000},
        {{1, 20, 15, {1500}}, true, 2000},  /* for half of the time */
        {{1, 30, 15, {1500}}, false, 2000}, /* not at all... */
        {{1, 40, 25, {2500}}, true, 4000},  /* ...which the next step makes up for */
        {{1, 50, 35, {2501}}, true, 4001},
    };
    (void)state;
    rl_pmu_group group = {.count = 1};
    for (size_t i = 0; i < RL_COUNT_OF(steps); i++) {
        assert_int_equal(rl_pmu_group_advance(&group, &steps[i].reading), steps[i].has_counted);
        assert_int_equal(group.totals[0], steps[i].total);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(terms_are_placed_as_the_formats_say),
        cmocka_unit_test(each_step_is_scaled_for_the_time_that_it_was_not_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
