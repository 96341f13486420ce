/* What a process that stays up must not remember for ever. */
#include "store/census.h"
#include "store/storing.h"

#define HOUR_US (3600 * RL_SECOND_US)

static void a_day_is_merged_once_its_segment_is_put_back(void **state) {
    folder *f = *state;
    rl_store *store = open_store(f, (rl_store_options){0});
    for (int64_t i = 0; i < 2; i++) {
        write_watts(store, "n1", i, 10);
        seal(f, store);
    }
    const char *name = "tables/power/1970-01-01_1_0_0.parquet";
    rl_upkeep upkeep = upkeep_of(f, store);
    assert_int_equal(rename(path_in(f, name), path_in(f, "backup")), 0);
    for (int pass = 0; pass < 2; pass++)
        OK(rl_store_compact(&upkeep, RL_COMPACT_ALL, &failure));
    assert_int_equal(upkeep.damaged.count, 1);
    assert_string_equal(upkeep.damaged.items[0], name);
    assert_int_equal(rl_store_activity_of(store).compactions, 0);

    assert_int_equal(rename(path_in(f, "backup"), path_in(f, name)), 0);
    OK(rl_store_compact(&upkeep, RL_COMPACT_ALL, &failure));
    assert_int_equal(count_files(f, "tables/power"), 1);
    expect_watts(f, 2, 20);
    rl_store_close(store);
}

static bool admit(rl_census *census, uint64_t series, int64_t hour) {
    bool has_room = rl_census_has_room(census, &series, 1, 2, hour * HOUR_US);
    rl_census_count(census, &series, has_room);
    return has_room;
}

static void a_series_counts_for_an_hour_or_two(void **state) {
    (void)state;
    rl_census census = {0};
    assert_true(admit(&census, 1, 10) && admit(&census, 2, 10) && admit(&census, 1, 10));
    assert_false(admit(&census, 3, 10));
    assert_true(admit(&census, 1, 11));
    assert_false(admit(&census, 3, 11));
    assert_true(admit(&census, 3, 12));
    assert_false(admit(&census, 4, 12));
    assert_true(admit(&census, 5, 20) && admit(&census, 6, 20));
    assert_int_equal(census.count, 2);
    rl_census_release(&census);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(a_day_is_merged_once_its_segment_is_put_back),
        cmocka_unit_test(a_series_counts_for_an_hour_or_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
