#include "train/train.h"

#include "train/flip.h"
#include "train/lesson.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    MOST_BLOCKS = 512, /* of a version */
    FLIPS = 6000,      /* over all versions */
    ROUNDINGS = 16,    /* of the largest value, which no limit goes below */
    OUTLIER_RANK = 32, /* more blocks than one bad value can touch */
    OUTLIER_FACTOR = 100,
};

struct rl_trainer {
    rl_arena arena; /* holds this too */
    rl_wish wish;
    rl_checker *checker;
    uint64_t seed;
    size_t surveyed, learnt;
    size_t chain; /* consecutive versions, up to the latest */
    double epsilon;
    rl_sequence sequence;
    rl_lesson lessons[RL_DETECT_HISTORY + 1];
    rl_training training; /* its limits are infinite until the end */
    double highest;       /* of the clean scores with no history */
};

rl_trainer *rl_trainer_create(const rl_wish *wish, rl_checker *checker) {
    rl_arena arena = {0};
    rl_trainer *trainer = RL_NEW(&arena, rl_trainer);
    *trainer = (rl_trainer){
        .arena = arena,
        .wish = *wish,
        .checker = checker,
        .seed = wish->seed,
        .training = {.thresholds = wish->given, .least = INFINITY, .greatest = -INFINITY}};
    trainer->training.thresholds.looks_across = true;
    for (int detector = 0; detector < RL_DETECTOR_COUNT; detector++)
        for (int history = 0; history <= RL_DETECT_HISTORY; history++)
            trainer->training.thresholds.limits[detector][history] =
                detector <= RL_DETECT_RANGE ? 0 : INFINITY;
    return trainer;
}

void rl_trainer_destroy(rl_trainer *trainer) {
    rl_sequence_clear(&trainer->sequence);
    rl_arena arena = trainer->arena;
    rl_arena_release(&arena);
}

static rl_status refuse_value(const rl_grid *grid, int64_t index, double value, rl_error *err) {
    int64_t at[RL_AXES];
    char text[RL_AXES_TEXT_SIZE];
    rl_grid_point(at, grid, index);
    rl_error_set(err, RL_ERR_INPUT, NULL, "the value at %s (fastest index first) is %.9g, %s",
                 rl_axes_text(text, at, grid->dimensions, ','), value,
                 isfinite(value) ? "outside the given range" : "so the data is not clean");
    rl_error_hint(err, "if that marks a point with no value, add --fill %.9g",
                  isnan(value) ? NAN : value);
    return RL_ERR_INPUT;
}

/* A flat field has no range, and its size must do. Unless the user knows better, values may stray
 * as far again on either side. */
static rl_status set_scale(rl_trainer *trainer, rl_error *err) {
    const rl_training *seen = &trainer->training;
    rl_thresholds *thresholds = &trainer->training.thresholds;
    double range = seen->greatest - seen->least;
    if (seen->least > seen->greatest)
        return rl_fail(err, RL_ERR_INPUT, NULL, "every value is the fill value");
    if (isinf(range))
        return rl_fail(err, RL_ERR_INPUT, NULL, "the range of the values is too wide for a double");
    thresholds->scale = isnormal(range) ? range : isnormal(seen->least) ? fabs(seen->least) : 1;
    if (!trainer->wish.has_range) {
        thresholds->low = seen->least - thresholds->scale;
        thresholds->high = seen->greatest + thresholds->scale;
    }
    return RL_OK;
}

rl_status rl_trainer_survey(rl_trainer *trainer, const rl_grid *grid, const void *values,
                            rl_error *err) {
    const rl_thresholds *given = &trainer->wish.given;
    rl_training *seen = &trainer->training;
    int64_t points = rl_box_points(rl_grid_box(grid));
    for (int64_t index = 0; index < points; index++) {
        double value = rl_field_value(values, grid->type, index);
        if (given->has_fill && rl_is_fill(value, grid->type, given))
            continue;
        if (!isfinite(value) ||
            (trainer->wish.has_range && (value < given->low || value > given->high)))
            return refuse_value(grid, index, value, err);
        seen->least = value < seen->least ? value : seen->least;
        seen->greatest = value > seen->greatest ? value : seen->greatest;
    }
    trainer->epsilon =
        fmax(trainer->epsilon, grid->type == RL_FIELD_F32 ? FLT_EPSILON : DBL_EPSILON);
    bool is_alike = trainer->surveyed == 0 || rl_grid_equal(grid, &seen->thresholds.grid);
    seen->thresholds.grid = is_alike ? *grid : (rl_grid){0};
    trainer->surveyed++;
    return RL_OK;
}

/* How many blocks to cut each axis into, so that they are near to cubes. */
static rl_grid lay_out_blocks(const rl_grid *grid) {
    rl_grid blocks = *grid;
    for (int64_t side = 2;; side += 1 + side / 16) {
        for (int axis = 0; axis < RL_AXES; axis++)
            blocks.shape[axis] = (grid->shape[axis] + side - 1) / side;
        if (rl_box_points(rl_grid_box(&blocks)) <= MOST_BLOCKS)
            return blocks;
    }
}

static rl_box block_at(const rl_grid *grid, const rl_grid *blocks, size_t index) {
    rl_box box;
    rl_grid_point(box.low, blocks, (int64_t)index);
    for (int axis = 0; axis < RL_AXES; axis++) {
        box.high[axis] = (box.low[axis] + 1) * grid->shape[axis] / blocks->shape[axis];
        box.low[axis] = box.low[axis] * grid->shape[axis] / blocks->shape[axis];
    }
    return box;
}

static void note_highest(rl_trainer *trainer, const rl_finding *finding) {
    if (finding->score <= trainer->highest)
        return;
    trainer->highest = finding->score;
    trainer->training.outlier_version = (int64_t)trainer->learnt;
    memcpy(trainer->training.outlier_at, finding->at, sizeof finding->at);
}

static rl_status score_blocks(rl_trainer *trainer, int history, rl_error *err) {
    const rl_thresholds *thresholds = &trainer->training.thresholds;
    rl_check check = rl_sequence_check(&trainer->sequence, history, thresholds);
    rl_grid blocks = lay_out_blocks(&check.field->grid);
    size_t count = (size_t)rl_box_points(rl_grid_box(&blocks));
    double scores[RL_DETECTOR_COUNT][MOST_BLOCKS];
    for (size_t i = 0; i < count; i++) {
        rl_findings findings;
        check.region = block_at(&check.field->grid, &blocks, i);
        rl_status status = rl_checker_run(&findings, trainer->checker, &check, err);
        if (status != RL_OK)
            return status;
        RL_EACH_LEARNER (detector, thresholds->detectors) {
            scores[detector][i] = findings.highest[detector].score;
            if (!isfinite(scores[detector][i]))
                return rl_fail(err, RL_ERR_INPUT, NULL, "the values are too large to be scored");
        }
        if (history == 0)
            note_highest(trainer, &findings.highest[RL_DETECT_PREDICT]);
    }
    rl_lesson *lesson = &trainer->lessons[history];
    /* The version before had this much history too, if this one could have more. */
    bool follows = trainer->chain > (size_t)history + 1;
    RL_EACH_LEARNER (detector, thresholds->detectors)
        rl_extremes_add(&lesson->tails[detector], &trainer->arena, scores[detector], count,
                        follows);
    lesson->versions++;
    return RL_OK;
}

static rl_status try_flip(rl_trainer *trainer, const rl_flip *flip, int history, rl_error *err) {
    rl_findings findings;
    rl_status status = rl_flip_try(&findings, trainer->checker, &trainer->sequence, history,
                                   &trainer->training.thresholds, flip, err);
    if (status != RL_OK)
        return status;
    rl_trial trial = {.error = flip->error, .is_plain = findings.is_suspect};
    for (int detector = 0; detector < RL_DETECTOR_COUNT; detector++)
        trial.scores[detector] = findings.highest[detector].score;
    RL_PUSH(&trainer->arena, &trainer->lessons[history].trials, trial);
    return RL_OK;
}

/* Half are large enough to count for recall. The others show how large a miss can be. */
static rl_status try_flips(rl_trainer *trainer, rl_error *err) {
    rl_status status = RL_OK;
    for (size_t i = 0; i < 2 + FLIPS / trainer->surveyed && status == RL_OK; i++) {
        rl_flip flip;
        if (!rl_flip_draw(&flip, &trainer->seed, &trainer->sequence, &trainer->training.thresholds,
                          i % 2 ? 0 : trainer->wish.errors_above))
            continue;
        for (int history = 0; history < trainer->sequence.count && status == RL_OK; history++)
            status = try_flip(trainer, &flip, history, err);
    }
    return status;
}

rl_status rl_trainer_learn(rl_trainer *trainer, const rl_grid *grid, void *values, bool follows,
                           rl_error *err) {
    rl_sequence_push(&trainer->sequence, grid, values, follows ? RL_DETECT_HISTORY : 0);
    trainer->chain = trainer->sequence.count > 1 ? trainer->chain + 1 : 1;
    rl_status status = trainer->learnt ? RL_OK : set_scale(trainer, err);
    for (int history = 0; history < trainer->sequence.count && status == RL_OK; history++)
        status = score_blocks(trainer, history, err);
    if (status == RL_OK)
        status = try_flips(trainer, err);
    trainer->learnt++;
    return status;
}

static bool has_outlier(const rl_extremes *tail, double noise) {
    return tail->blocks.count > OUTLIER_RANK &&
           tail->blocks.items[0].score >
               OUTLIER_FACTOR * fmax(noise, tail->blocks.items[OUTLIER_RANK].score);
}

void rl_trainer_finish(rl_training *out, rl_trainer *trainer) {
    *out = trainer->training;
    double size = fmax(fabs(out->least), fabs(out->greatest)) / out->thresholds.scale;
    double noise = ROUNDINGS * trainer->epsilon * fmax(size, 1);
    for (int history = 0; history <= RL_DETECT_HISTORY; history++) {
        rl_lesson *lesson = &trainer->lessons[history];
        double limits[RL_DETECTOR_COUNT];
        for (int detector = 0; detector < RL_DETECTOR_COUNT; detector++)
            limits[detector] = lesson->versions ? out->thresholds.limits[detector][history] : NAN;
        if (lesson->versions) {
            out->history = history;
            out->outlooks[history] = rl_lesson_conclude(limits, lesson, &trainer->wish, noise);
        }
        for (int detector = 0; detector < RL_DETECTOR_COUNT; detector++)
            out->thresholds.limits[detector][history] = limits[detector];
    }
    out->has_outlier = has_outlier(&trainer->lessons[0].tails[RL_DETECT_PREDICT], noise);
}
