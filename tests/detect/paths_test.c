/* Every path, decomposition and number of threads finds what the plain model does. */
#include "detect/model.h"

static rl_checker *checkers[8];
static size_t checker_count;

static int make_checkers(void **state) {
    static const rl_checker_options options[] = {
        {RL_PATH_AUTO, 3}, {RL_PATH_SCALAR, 1}, {RL_PATH_AVX2, 1}, {RL_PATH_AVX512, 1}};
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(options); i++) {
        rl_error err;
        if (rl_checker_create(&checkers[checker_count], &options[i], &err) == RL_OK)
            checker_count++;
        else
            print_message("not tested: %s\n", err.message);
    }
    return checker_count >= 2 ? 0 : -1;
}

static int destroy_checkers(void **state) {
    (void)state;
    while (checker_count > 0)
        rl_checker_destroy(checkers[--checker_count]);
    return 0;
}

static void assert_all_find(const trial *t, rl_findings wanted) {
    for (size_t i = 0; i < checker_count; i++)
        assert_same_highest(t, findings_of(checkers[i], &t->check).highest, wanted.highest);
}

static void small_grids_match_the_model(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1500; seed++) {
        trial t;
        trial_make(&t, seed, NULL);
        assert_all_find(&t, model_findings(&t));
        rl_arena_release(&t.arena);
    }
}

/* The highest of a region hides the rest, so these look at every point alone. */
static void each_score_matches_the_model(void **state) {
    static const rl_grid grids[] = {{RL_FIELD_F32, 1, {30, 1, 1}},
                                    {RL_FIELD_F64, 2, {7, 6, 1}},
                                    {RL_FIELD_F32, 3, {6, 5, 5}},
                                    {RL_FIELD_F64, 3, {5, 3, 2}}};
    (void)state;
    for (uint64_t seed = 0; seed < 60; seed++) {
        trial t;
        trial_make(&t, seed, &grids[seed % RL_COUNT_OF(grids)]);
        for (int64_t index = 0; index < rl_box_points(t.whole[0].box); index++) {
            rl_box *region = &t.check.region;
            point_of(region->low, &t.grid, index);
            for (int axis = 0; axis < RL_AXES; axis++)
                region->high[axis] = region->low[axis] + 1;
            assert_all_find(&t, model_findings(&t));
        }
        rl_arena_release(&t.arena);
    }
}

/* On a chequerboard all distances are equal, so rounding alone can give a corner SLOM's highest
 * score. Spikes at the first two corners set the score to beat. */
static void scores_born_of_rounding_match_the_model(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        trial t = {.seed = seed, .state = seed};
        trial_start(&t, (rl_grid){RL_FIELD_F64, 2, {7, 5, 1}}, 0);
        t.thresholds.scale = 1;
        double height = uniform(&t) / 77;
        for (int64_t index = 1; index < rl_box_points(t.whole[0].box); index += 2)
            set_value(&t, 0, index, height);
        set_value(&t, 0, 0, -3 * height * uniform(&t));
        set_value(&t, 0, 6, -height);
        assert_all_find(&t, model_findings(&t));
        rl_arena_release(&t.arena);
    }
}

/* Each has several tiles and slabs, which none of the boxes that it is judged by has. */
static void large_grids_match_their_parts(void **state) {
    static const rl_grid grids[] = {
        {RL_FIELD_F32, 1, {140000, 1, 1}}, {RL_FIELD_F64, 2, {2048, 70, 1}},
        {RL_FIELD_F32, 2, {4096, 50, 1}},  {RL_FIELD_F64, 3, {1024, 36, 5}},
        {RL_FIELD_F32, 3, {512, 72, 5}},   {RL_FIELD_F32, 3, {48, 40, 70}}};
    static const int64_t part[RL_AXES] = {301, 13, 29};
    (void)state;
    for (uint64_t seed = 0; seed < 2 * RL_COUNT_OF(grids); seed++) {
        trial t;
        trial_make(&t, seed, &grids[seed / 2]);
        rl_findings merged = {0};
        rl_check check = t.check;
        for (int64_t x = 0; x < t.grid.shape[0]; x += part[0])
            for (int64_t y = 0; y < t.grid.shape[1]; y += part[1])
                for (int64_t z = 0; z < t.grid.shape[2]; z += part[2]) {
                    rl_box box = {{x, y, z}, {x + part[0], y + part[1], z + part[2]}};
                    check.region = rl_box_meet(box, t.check.region);
                    rl_findings found = findings_of(checkers[0], &check);
                    rl_findings_merge(&merged, &found);
                }
        assert_all_find(&t, merged);
        rl_findings whole = findings_of(checkers[0], &t.check);
        assert_int_equal(merged.is_suspect, whole.is_suspect);
        assert_int_equal(merged.alarm.detector, whole.alarm.detector);
        rl_arena_release(&t.arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_grids_match_the_model),
        cmocka_unit_test(each_score_matches_the_model),
        cmocka_unit_test(scores_born_of_rounding_match_the_model),
        cmocka_unit_test(large_grids_match_their_parts),
    };
    return cmocka_run_group_tests(tests, make_checkers, destroy_checkers);
}
