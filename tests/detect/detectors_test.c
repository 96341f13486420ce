/* What each detector means, by worked examples. */
#include "detect/cases.h"
#include "detect/rules.h"

static rl_checker *checker;

static int make_checker(void **state) {
    (void)state;
    return rl_checker_create(&checker, &(rl_checker_options){.threads = 2}, NULL) == RL_OK ? 0 : -1;
}

static int destroy_checker(void **state) {
    (void)state;
    rl_checker_destroy(checker);
    return 0;
}

static rl_box box_at(const trial *t, int64_t index) {
    rl_box box;
    point_of(box.low, &t->grid, index);
    for (int axis = 0; axis < RL_AXES; axis++)
        box.high[axis] = box.low[axis] + 1;
    return box;
}

static double score_at(const trial *t, rl_detector detector, int64_t index) {
    rl_check check = t->check;
    check.region = box_at(t, index);
    return findings_of(checker, &check).highest[detector].score;
}

static int64_t index_of(const trial *t, const rl_finding *finding) {
    return rl_box_index(t->whole[0].box, finding->at);
}

static void assert_near(double got, double wanted, double slack) {
    if (!(fabs(got - wanted) <= slack))
        fail_msg("%.17g is not %.17g", got, wanted);
}

static const rl_grid cube = {RL_FIELD_F64, 3, {9, 9, 9}};
enum { CUBE_POINTS = 729, CENTRE = 364 };

static void slom_gives_a_spike_its_height(void **state) {
    static const int64_t spikes[] = {CENTRE, 0};
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(spikes); i++) {
        trial t = {0};
        trial_start(&t, cube, 0);
        set_value(&t, 0, spikes[i], 10);
        for (int64_t index = 0; index < CUBE_POINTS; index++)
            assert_near(score_at(&t, RL_DETECT_SLOM, index), index == spikes[i] ? 10 : 0, 0);
        rl_arena_release(&t.arena);
    }
}

static void slom_scores_a_ramp(void **state) {
    static const struct {
        double slope, scale, score;
    } cases[] = {{1, 1, 0.1}, {1000, 1, 0.1998}, {1000, 1000, 0.1}};
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        trial t = {0};
        trial_start(&t, cube, 0);
        t.thresholds.scale = cases[i].scale;
        for (int64_t index = 0; index < CUBE_POINTS; index++) {
            int64_t steps = index % 9 + index / 9 % 9 + index / 81;
            set_value(&t, 0, index, cases[i].slope * (double)steps);
        }
        assert_near(score_at(&t, RL_DETECT_SLOM, CENTRE), cases[i].score, 1e-6);
        rl_arena_release(&t.arena);
    }
}

static void temporal_takes_the_order_that_fits(void **state) {
    static const struct {
        double values[VERSIONS], score;
    } cases[] = {{{5, 5, 1, 9}, 0}, {{7, 5, 3, 9}, 0}, {{16, 9, 4, 1}, 0}, {{19, 9, 4, 1}, 3}};
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        trial t = {0};
        trial_start(&t, (rl_grid){RL_FIELD_F32, 1, {1, 1, 1}}, RL_DETECT_HISTORY);
        for (int version = 0; version < VERSIONS; version++)
            set_value(&t, version, 0, cases[i].values[version]);
        assert_near(score_at(&t, RL_DETECT_TEMPORAL, 0), cases[i].score, 0);
        rl_arena_release(&t.arena);
    }
}

static void the_surest_detector_raises_the_alarm(void **state) {
    static const struct {
        double value;
        bool is_fill;
        rl_detector detector; /* the count for none */
        double score;
    } cases[] = {
        {NAN, false, RL_DETECT_NON_FINITE, INFINITY},
        {-INFINITY, false, RL_DETECT_NON_FINITE, INFINITY},
        {-9, false, RL_DETECT_RANGE, 4},
        {1, false, RL_DETECT_PREDICT, 0.5 * 3 * RL_PREDICT_ROUGH / RL_PREDICT_CALM},
        {NAN, true, RL_DETECTOR_COUNT, 0},
        {-999.9, true, RL_DETECTOR_COUNT, 0},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        trial t = {0};
        trial_start(&t, (rl_grid){RL_FIELD_F32, 3, {9, 9, 9}}, 0);
        t.thresholds.scale = 2;
        t.thresholds.low = -1;
        t.thresholds.high = 1;
        t.thresholds.has_fill = cases[i].is_fill;
        t.thresholds.fill = cases[i].value;
        set_value(&t, 0, CENTRE, cases[i].value);
        rl_findings found = findings_of(checker, &t.check);
        assert_int_equal(found.is_suspect, cases[i].detector != RL_DETECTOR_COUNT);
        if (found.is_suspect) {
            assert_int_equal(found.alarm.detector, cases[i].detector);
            assert_int_equal(index_of(&t, &found.alarm), CENTRE);
            assert_true(found.alarm.score == cases[i].score);
            assert_memory_equal(&found.alarm.value, &cases[i].value, sizeof(double));
        }
        rl_arena_release(&t.arena);
    }
}

/* Waves that move, with predict's limit a little over their highest score. */
static void start_waves(trial *t, rl_grid grid, int history, bool looks_across) {
    trial_start(t, grid, history);
    t->thresholds.looks_across = looks_across;
    t->thresholds.detectors = RL_DETECTOR_BIT(RL_DETECT_PREDICT);
    t->thresholds.scale = 2;
    for (int version = 0; version <= history; version++)
        for (int64_t index = 0; index < rl_box_points(t->whole[0].box); index++) {
            int64_t at[RL_AXES];
            point_of(at, &grid, index);
            double phase = (double)(3 * at[0] + 2 * at[1] + at[2] - version) / 10;
            set_value(t, version, index, 100 + sin(phase));
        }
    t->thresholds.limits[RL_DETECT_PREDICT][history] =
        1.1 * findings_of(checker, &t->check).highest[RL_DETECT_PREDICT].score;
}

static rl_findings findings_with_error(const trial *t, int64_t index, double error) {
    double clean = value_of(t, 0, index);
    set_value(t, 0, index, clean + error);
    rl_findings found = findings_of(checker, &t->check);
    set_value(t, 0, index, clean);
    return found;
}

static const rl_grid shapes[] = {{RL_FIELD_F32, 1, {40, 1, 1}},
                                 {RL_FIELD_F64, 2, {11, 9, 1}},
                                 {RL_FIELD_F64, 3, {12, 2, 3}},
                                 {RL_FIELD_F32, 3, {8, 7, 6}}};

static void no_error_over_the_bound_passes(void **state) {
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(shapes) * (VERSIONS + 1); i++) {
        trial t = {0};
        int kind = (int)(i % (VERSIONS + 1)); /* each history, and then none again */
        start_waves(&t, shapes[i / (VERSIONS + 1)], kind % VERSIONS, kind == VERSIONS);
        double bound = rl_thresholds_error_bound(&t.thresholds, t.history);
        assert_true(bound < 0.5);
        assert_false(findings_of(checker, &t.check).is_suspect);
        for (int64_t index = 0; index < rl_box_points(t.whole[0].box); index++) {
            assert_true(findings_with_error(&t, index, bound).is_suspect);
            assert_true(findings_with_error(&t, index, -bound).is_suspect);
        }
        rl_arena_release(&t.arena);
    }
}

/* A slope is rough by its span, though every prediction on it is right. Stored limits rest on the
 * first figure. */
static void looking_across_allows_a_slope_less_and_noise_more(void **state) {
    static const struct {
        double slope, ripple;
        bool looks_across;
        double tolerance;
    } cases[] = {
        {0.125, 0, false, RL_PREDICT_CALM + 6 * (3 * 0.25)},
        {0.125, 0, true, RL_PREDICT_CALM + 1.5 * (3 * 0.25)},
        /* Each fit misses by 16 ripples, and its roughness is 4. */
        {0, 0x1p-7, false, RL_PREDICT_CALM + 6 * (2 * 3 * 4) * 0x1p-7},
        {0, 0x1p-7, true, RL_PREDICT_CALM + 1.5 * (2 * 3 * 4 + 2 * 3 * 16) * 0x1p-7},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        trial t = {0};
        trial_start(&t, (rl_grid){RL_FIELD_F64, 3, {7, 7, 7}}, 0);
        t.thresholds.looks_across = cases[i].looks_across;
        const int64_t middle = 7 * 7 * 7 / 2;
        for (int64_t index = 0; index <= 2 * middle; index++)
            set_value(&t, 0, index,
                      cases[i].slope * (double)(index % 7) +
                          cases[i].ripple * (index % 2 ? 1 : -1));
        t.check.region = box_at(&t, middle);
        assert_near(findings_with_error(&t, middle, 1).highest[RL_DETECT_PREDICT].score,
                    (18 + 3 * 16 * cases[i].ripple) / cases[i].tolerance, 1e-12);
        rl_arena_release(&t.arena);
    }
}

static bool has_whole_axis(const trial *t, int64_t index, int margin) {
    rl_box box = box_at(t, index);
    for (int axis = 0; axis < RL_AXES; axis++)
        if (box.low[axis] >= margin && box.high[axis] + margin <= t->grid.shape[axis])
            return true;
    return false;
}

static void predict_names_the_corrupted_point(void **state) {
    static const double errors[] = {0.05, -0.5, 30, 1e20, -FLT_MAX};
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(shapes) * RL_COUNT_OF(errors); i++) {
        trial t = {0};
        start_waves(&t, shapes[i / RL_COUNT_OF(errors)], 1, false);
        for (int64_t index = 0; index < rl_box_points(t.whole[0].box); index++) {
            if (!has_whole_axis(&t, index, 3))
                continue;
            rl_findings found = findings_with_error(&t, index, errors[i % RL_COUNT_OF(errors)]);
            assert_true(found.is_suspect);
            assert_int_equal(index_of(&t, &found.alarm), index);
        }
        rl_arena_release(&t.arena);
    }
}

static void history_without_limits_is_not_used(void **state) {
    trial t = {0};
    (void)state;
    start_waves(&t, cube, 3, false);
    t.thresholds.limits[RL_DETECT_PREDICT][1] = 7;
    t.thresholds.limits[RL_DETECT_PREDICT][2] = t.thresholds.limits[RL_DETECT_PREDICT][3] = NAN;
    rl_findings found = findings_of(checker, &t.check);
    assert_near(found.highest[RL_DETECT_PREDICT].limit, 7, 0);
    assert_near(rl_thresholds_error_bound(&t.thresholds, 3), 28, 0);
    t.check.earlier[1] = NULL;
    assert_same_highest(&t, found.highest, findings_of(checker, &t.check).highest);
    rl_arena_release(&t.arena);
}

static void assert_refused(const trial *t, const char *message) {
    rl_findings found;
    rl_error err;
    assert_int_equal(rl_checker_run(&found, checker, &t->check, &err), RL_ERR_USAGE);
    assert_string_equal(err.message, message);
}

static void a_senseless_check_is_refused(void **state) {
    trial t = {0};
    (void)state;
    trial_start(&t, cube, 1);
    t.whole[1].box.high[2] = 6;
    assert_refused(&t, "an earlier version lacks the point 0,0,6, which the check needs");
    t.check.region.high[2] = 4;
    assert_false(findings_of(checker, &t.check).is_suspect);
    t.whole[0].box.high[2] = 5;
    assert_refused(&t, "the field lacks the point 0,0,5, which the check needs");
    t.fields[1].grid.type = RL_FIELD_F32;
    assert_refused(&t, "an earlier version has another type or shape");
    t.thresholds.scale = 0;
    assert_refused(&t, "the scale is 0, not a number above 0");
    t.check.region.high[0]++;
    assert_refused(&t, "the region to check reaches outside the grid");
    rl_arena_release(&t.arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slom_gives_a_spike_its_height),
        cmocka_unit_test(slom_scores_a_ramp),
        cmocka_unit_test(temporal_takes_the_order_that_fits),
        cmocka_unit_test(the_surest_detector_raises_the_alarm),
        cmocka_unit_test(no_error_over_the_bound_passes),
        cmocka_unit_test(looking_across_allows_a_slope_less_and_noise_more),
        cmocka_unit_test(predict_names_the_corrupted_point),
        cmocka_unit_test(history_without_limits_is_not_used),
        cmocka_unit_test(a_senseless_check_is_refused),
    };
    return cmocka_run_group_tests(tests, make_checker, destroy_checker);
}
