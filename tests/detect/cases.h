/* Seeded checks of every shape, type and decomposition, with gaps and wild values. */
#ifndef TESTS_DETECT_CASES_H
#define TESTS_DETECT_CASES_H

#include "base/arena.h"
#include "detect/detect.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { EVERY_DETECTOR = (1 << RL_DETECTOR_COUNT) - 1, VERSIONS = 1 + RL_DETECT_HISTORY };

/* It points into itself, so it must not move. */
typedef struct trial {
    uint64_t seed, state;
    rl_arena arena;
    rl_grid grid;
    int history;
    rl_piece whole[VERSIONS];
    rl_field fields[VERSIONS]; /* each cut in a way of its own */
    rl_thresholds thresholds;
    rl_check check;
} trial;

static inline int64_t below(trial *t, int64_t bound) {
    t->state = t->state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((t->state ^ t->state >> 29) * 0xBF58476D1CE4E5B9U >> 33) % bound;
}

static inline double uniform(trial *t) {
    return (double)below(t, 1 << 30) / (1 << 30);
}

static inline void set_value(const trial *t, int version, int64_t index, double value) {
    void *values = (void *)t->whole[version].values;
    if (t->grid.type == RL_FIELD_F32)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = value;
}

static inline double value_of(const trial *t, int version, int64_t index) {
    const void *values = t->whole[version].values;
    return t->grid.type == RL_FIELD_F32 ? ((const float *)values)[index]
                                        : ((const double *)values)[index];
}

static inline void point_of(int64_t at[RL_AXES], const rl_grid *grid, int64_t index) {
    for (int axis = 0; axis < RL_AXES; axis++) {
        at[axis] = index % grid->shape[axis];
        index /= grid->shape[axis];
    }
}

/* Zeros in one piece, for every detector, with no range and limits of 0. */
static inline void trial_start(trial *t, rl_grid grid, int history) {
    t->grid = grid;
    t->history = history;
    t->thresholds = rl_thresholds_untrained();
    t->thresholds.detectors = EVERY_DETECTOR;
    rl_box box = rl_grid_box(&grid);
    t->check = (rl_check){.field = t->fields, .region = box, .thresholds = &t->thresholds};
    for (int version = 0; version <= history; version++) {
        t->whole[version] = (rl_piece){box, rl_arena_alloc(&t->arena, (size_t)rl_box_points(box),
                                                           rl_field_type_size(grid.type))};
        t->fields[version] = (rl_field){grid, &t->whole[version], 1};
        if (version > 0)
            t->check.earlier[version - 1] = &t->fields[version];
    }
}

/* Adds at most 2 to the `depth` boxes. */
static inline void cut_box(rl_box *boxes, size_t *count, trial *t, rl_box box, int depth) {
    int64_t axis = below(t, t->grid.dimensions), length = box.high[axis] - box.low[axis];
    if (depth == 0 || length < 2) {
        boxes[(*count)++] = box;
        return;
    }
    rl_box rest = box;
    rest.low[axis] = box.high[axis] = box.low[axis] + 1 + below(t, length - 1);
    cut_box(boxes, count, t, rest, depth - 1);
    cut_box(boxes, count, t, box, depth - 1);
}

static inline void cut_field(trial *t, int version) {
    rl_box boxes[32];
    size_t count = 0;
    cut_box(boxes, &count, t, t->whole[version].box, (int)below(t, 6));
    rl_piece *pieces = RL_NEW_ARRAY(&t->arena, rl_piece, count);
    for (size_t i = 0; i < count; i++) {
        void *values = rl_arena_alloc(&t->arena, (size_t)rl_box_points(boxes[i]),
                                      rl_field_type_size(t->grid.type));
        rl_piece_copy(values, boxes[i], &t->whole[version], t->grid.type);
        pieces[i] = (rl_piece){boxes[i], values};
    }
    t->fields[version] = (rl_field){t->grid, pieces, count};
}

static inline void paint(trial *t, int version, int64_t style) {
    for (int64_t i = 0; i < rl_box_points(t->whole[0].box); i++) {
        int64_t at[RL_AXES];
        point_of(at, &t->grid, i);
        double along = (double)(at[0] + 2 * at[1] + 3 * at[2] - version);
        set_value(t, version, i,
                  style == 0   ? (double)below(t, 3) /* many ties */
                  : style == 1 ? along / 64
                  : style == 2 ? 0.1
                  : style == 3 ? uniform(t)
                               : sin(along / 9) + uniform(t) / 100);
    }
}

static inline void spoil(trial *t, int version) {
    double most = t->grid.type == RL_FIELD_F32 ? FLT_MAX : DBL_MAX;
    double least = t->grid.type == RL_FIELD_F32 ? FLT_TRUE_MIN : DBL_TRUE_MIN;
    const double gaps[] = {NAN, INFINITY, -INFINITY, t->thresholds.fill};
    const double wild[] = {most, -most, least, 1e20, 7, -0.0};
    int64_t points = rl_box_points(t->whole[0].box);
    for (int64_t left = below(t, 3) ? 0 : 1 + points / (2 + below(t, 60)); left > 0; left--)
        set_value(t, version, below(t, points), gaps[below(t, RL_COUNT_OF(gaps))]);
    for (int64_t left = below(t, 5) ? 0 : 1 + below(t, 3); left > 0; left--)
        set_value(t, version, below(t, points), wild[below(t, RL_COUNT_OF(wild))]);
}

static inline void choose_thresholds(trial *t) {
    static const double scales[] = {1, 3.7, 0.003, 1e-42, 1e30}, fills[] = {-999.9, 0, NAN};
    rl_thresholds *thresholds = &t->thresholds;
    if (below(t, 2))
        thresholds->detectors = (unsigned)below(t, EVERY_DETECTOR + 1);
    thresholds->scale = scales[below(t, below(t, 4) ? 2 : RL_COUNT_OF(scales))];
    thresholds->low = -2 * uniform(t);
    thresholds->high = 3 * uniform(t);
    thresholds->looks_across = t->seed % 3 != 0;
    thresholds->has_fill = below(t, 2);
    thresholds->fill = fills[below(t, RL_COUNT_OF(fills))];
    for (int axis = 0; axis < t->grid.dimensions; axis++)
        thresholds->is_periodic[axis] = below(t, 3) == 0;
    for (int detector = RL_DETECT_SLOM; detector < RL_DETECTOR_COUNT; detector++)
        for (int history = 0; history < VERSIONS; history++)
            thresholds->limits[detector][history] = 4 * uniform(t);
}

/* On that grid, or with NULL on a small one. Release its arena afterwards. */
static inline void trial_make(trial *t, uint64_t seed, const rl_grid *grid) {
    static const int64_t longest[RL_AXES][RL_AXES] = {{90}, {50, 12}, {40, 8, 8}};
    *t = (trial){.seed = seed, .state = seed};
    rl_grid small = {(rl_field_type)below(t, 2), 1 + (int)below(t, RL_AXES), {1, 1, 1}};
    for (int axis = 0; axis < small.dimensions; axis++)
        small.shape[axis] = 1 + below(t, below(t, 5) ? longest[small.dimensions - 1][axis] : 5);
    trial_start(t, grid ? *grid : small, (int)below(t, VERSIONS));
    choose_thresholds(t);
    int64_t style = below(t, 6);
    for (int version = 0; version <= t->history; version++) {
        paint(t, version, style);
        spoil(t, version);
        cut_field(t, version);
    }
    rl_box *region = &t->check.region;
    for (int axis = 0; axis < RL_AXES && !grid; axis++)
        if (below(t, 3) == 0) {
            region->low[axis] = below(t, region->high[axis]);
            region->high[axis] -= below(t, region->high[axis] - region->low[axis]);
        }
}

static inline rl_findings findings_of(rl_checker *checker, const rl_check *check) {
    rl_findings findings;
    rl_error err;
    if (rl_checker_run(&findings, checker, check, &err) != RL_OK)
        fail_msg("%s", err.message);
    return findings;
}

static inline void assert_same_highest(const trial *t, const rl_finding *got,
                                       const rl_finding *wanted) {
    for (int detector = 0; detector < RL_DETECTOR_COUNT; detector++) {
        const rl_finding *a = &got[detector], *b = &wanted[detector];
        char here[RL_AXES_TEXT_SIZE], there[RL_AXES_TEXT_SIZE];
        if (a->score != b->score || memcmp(a->at, b->at, sizeof a->at) != 0)
            fail_msg("seed %" PRIu64 ", %s: %.17g at %s, not %.17g at %s", t->seed,
                     rl_detector_names[detector], a->score, rl_axes_text(here, a->at, RL_AXES, ','),
                     b->score, rl_axes_text(there, b->at, RL_AXES, ','));
    }
}

#endif
