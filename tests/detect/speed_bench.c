/* speed_bench [SIDE [ROUNDS]]: the detectors on a simulated cube, beside a memcpy of it and a plain
 * loop for SLOM. Each figure is the fastest of rounds in which they take turns. */
#include "base/arena.h"
#include "base/time.h"
#include "detect/detect.h"
#include "detect/opencl/choice.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { VERSIONS = 1 + RL_DETECT_HISTORY };

typedef struct cube {
    int64_t side, points;
    rl_field_type type;
    rl_piece pieces[VERSIONS];
    rl_field fields[VERSIONS];
    double *spare;
} cube;

static void die(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void *allocate(int64_t points, size_t size) {
    void *memory = malloc((size_t)points * size);
    if (!memory)
        die("out of memory");
    return memset(memory, 1, (size_t)points * size);
}

/* Waves that drift, with a little noise and a range near 1. No part is calm, so no detector has an
 * easy time. */
static void *simulate(const cube *c, int version) {
    void *values = allocate(c->points, rl_field_type_size(c->type));
    double *wave = allocate(3 * c->side, sizeof *wave);
    for (int64_t i = 0; i < 3 * c->side; i++)
        wave[i] =
            sin(0.11 * (double)i + 0.02 * version) + 0.3 * sin(0.37 * (double)i - 0.05 * version);
    uint64_t state = (uint64_t)version;
    for (int64_t z = 0, i = 0; z < c->side; z++)
        for (int64_t y = 0; y < c->side; y++)
            for (int64_t x = 0; x < c->side; x++, i++) {
                state = state * 6364136223846793005U + 1442695040888963407U;
                double value = (wave[x + y] * wave[y + 2 * z] + wave[2 * x + z]) / 6 +
                               0x1p-42 * (double)(state >> 32);
                if (c->type == RL_FIELD_F32)
                    ((float *)values)[i] = (float)value;
                else
                    ((double *)values)[i] = value;
            }
    free(wave);
    return values;
}

static inline int list_neighbours(int64_t out[6], int64_t side, int64_t i, const int64_t at[3]) {
    int n = 0;
    for (int64_t axis = 0, stride = 1; axis < 3; axis++, stride *= side) {
        if (at[axis] > 0)
            out[n++] = i - stride;
        if (at[axis] < side - 1)
            out[n++] = i + stride;
    }
    return n;
}

static inline double value_at(const cube *c, int64_t i) {
    const void *values = c->pieces[0].values;
    return c->type == RL_FIELD_F32 ? ((const float *)values)[i] : ((const double *)values)[i];
}

/* As one would first write it, but for each d being worked out only once. It neither scales nor
 * looks for absent points. */
static double plain_slom(const cube *c) {
    int64_t side = c->side, around[6];
    double *d = c->spare, highest = 0;
    for (int64_t z = 0, i = 0; z < side; z++)
        for (int64_t y = 0; y < side; y++)
            for (int64_t x = 0; x < side; x++, i++) {
                int n = list_neighbours(around, side, i, (int64_t[]){x, y, z});
                double sum = 0, largest = 0;
                for (int q = 0; q < n; q++) {
                    double term = fabs(value_at(c, i) - value_at(c, around[q]));
                    sum += term < largest ? term : largest;
                    largest = term > largest ? term : largest;
                }
                d[i] = sum / (n - 1);
            }
    for (int64_t z = 0, i = 0; z < side; z++)
        for (int64_t y = 0; y < side; y++)
            for (int64_t x = 0; x < side; x++, i++) {
                int n = list_neighbours(around, side, i, (int64_t[]){x, y, z});
                double sum = 0;
                for (int q = 0; q < n; q++)
                    sum += d[around[q]];
                double mean = (sum + d[i]) / (n + 1);
                int balance = (d[i] > mean) - (d[i] < mean);
                for (int q = 0; q < n; q++)
                    balance += (d[around[q]] > mean) - (d[around[q]] < mean);
                double score = d[i] * ((balance ? abs(balance) : 1) / ((n - 1) * (1 + sum / n)));
                highest = score > highest ? score : highest;
            }
    return highest;
}

typedef struct contender {
    const char *name;
    rl_detector detector;
    int history;
    rl_checker_options options;
    bool is_periodic;
} contender;

enum { COPY, PLAIN };

static const contender contenders[] = {
    [COPY] = {.name = "`memcpy`"},
    [PLAIN] = {.name = "SLOM, plain loop"},
    {"`slom`", RL_DETECT_SLOM, 0, .options = {.threads = 1}},
    {"`slom`, AVX2 path", RL_DETECT_SLOM, 0, .options = {.path = RL_PATH_AVX2, .threads = 1}},
    {"`slom`, scalar path", RL_DETECT_SLOM, 0, .options = {.path = RL_PATH_SCALAR, .threads = 1}},
    {"`slom`, all cores", RL_DETECT_SLOM, 0, .options = {.threads = 0}},
    {"`temporal`, 3 earlier versions", RL_DETECT_TEMPORAL, 3, .options = {.threads = 1}},
    {"`predict`", RL_DETECT_PREDICT, 0, .options = {.threads = 1}},
    {"`predict`, 1 earlier version", RL_DETECT_PREDICT, 1, .options = {.threads = 1}},
    {"`predict`, 3 earlier versions", RL_DETECT_PREDICT, 3, .options = {.threads = 1}},
    {"`predict`, 3, periodic", RL_DETECT_PREDICT, 3, .options = {.threads = 1},
     .is_periodic = true},
    {"`predict`, 3, AVX2 path", RL_DETECT_PREDICT, 3,
     .options = {.path = RL_PATH_AVX2, .threads = 1}},
    {"`predict`, 3, scalar path", RL_DETECT_PREDICT, 3,
     .options = {.path = RL_PATH_SCALAR, .threads = 1}},
    {"`predict`, 3, all cores", RL_DETECT_PREDICT, 3, .options = {.threads = 0}},
    {"`slom`, OpenCL", RL_DETECT_SLOM, 0, .options = {.path = RL_PATH_OPENCL}},
    {"`predict`, 3, OpenCL", RL_DETECT_PREDICT, 3, .options = {.path = RL_PATH_OPENCL}},
    {"`predict`, 3, hybrid", RL_DETECT_PREDICT, 3, .options = {.path = RL_PATH_HYBRID}},
};

/* A device that is really the processor is slow, so it joins only the last rounds. */
enum { CONTENDERS = RL_COUNT_OF(contenders), DEVICE_ROUNDS = 3 };

static bool uses_device(const contender *who) {
    return who->options.path == RL_PATH_OPENCL || who->options.path == RL_PATH_HYBRID;
}

/* Predict runs as it is deployed, with non_finite and range. */
static double highest_score(const cube *c, const contender *who, rl_checker *checker) {
    rl_thresholds thresholds = {.detectors = RL_DETECTOR_BIT(who->detector),
                                .scale = 1,
                                .low = -0.6,
                                .high = 0.6,
                                .looks_across = true};
    for (int axis = 0; axis < RL_AXES; axis++)
        thresholds.is_periodic[axis] = who->is_periodic;
    if (who->detector == RL_DETECT_PREDICT)
        thresholds.detectors |=
            RL_DETECTOR_BIT(RL_DETECT_NON_FINITE) | RL_DETECTOR_BIT(RL_DETECT_RANGE);
    rl_check check = {.field = c->fields, .region = c->pieces[0].box, .thresholds = &thresholds};
    for (int i = 0; i < who->history; i++)
        check.earlier[i] = &c->fields[1 + i];
    rl_findings found;
    rl_error err;
    if (rl_checker_run(&found, checker, &check, &err) != RL_OK)
        die(err.message);
    return found.highest[who->detector].score;
}

static void time_round(double fastest_ns[CONTENDERS], const cube *c, rl_checker **checkers,
                       long rounds_left) {
    double plain = 0;
    for (int i = 0; i < CONTENDERS; i++) {
        if ((i > PLAIN && !checkers[i]) ||
            (uses_device(&contenders[i]) && rounds_left >= DEVICE_ROUNDS))
            continue;
        int64_t start_us = rl_steady_us();
        if (i == COPY)
            memcpy(c->spare, c->pieces[0].values, (size_t)c->points * rl_field_type_size(c->type));
        else if (i == PLAIN)
            plain = plain_slom(c);
        else if (highest_score(c, &contenders[i], checkers[i]) != plain &&
                 contenders[i].detector == RL_DETECT_SLOM)
            die("SLOM differs from the plain loop");
        double ns = 1e3 * (double)(rl_steady_us() - start_us) / (double)c->points;
        if (fastest_ns[i] == 0 || ns < fastest_ns[i])
            fastest_ns[i] = ns;
    }
}

static void time_type(double fastest_ns[CONTENDERS], rl_field_type type, int64_t side, long rounds,
                      rl_checker **checkers) {
    cube c = {.side = side, .points = side * side * side, .type = type};
    rl_grid grid = {type, 3, {side, side, side}};
    for (int version = 0; version < VERSIONS; version++) {
        c.pieces[version] = (rl_piece){rl_grid_box(&grid), simulate(&c, version)};
        c.fields[version] = (rl_field){grid, &c.pieces[version], 1};
    }
    c.spare = allocate(c.points, sizeof(double));
    while (rounds-- > 0)
        time_round(fastest_ns, &c, checkers, rounds);
    for (int version = 0; version < VERSIONS; version++)
        free((void *)c.pieces[version].values);
    free(c.spare);
}

int main(int argc, char **argv) {
    long side = argc > 1 ? strtol(argv[1], NULL, 10) : 256;
    long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 7;
    if (side < 16 || side > 2048 || rounds < 1)
        die("usage: speed_bench [SIDE [ROUNDS]], with a side of 16 to 2048");
    rl_checker *checkers[CONTENDERS] = {0};
    rl_error err;
    rl_cl_choice device;
    bool has_device = rl_cl_choose(&device, &err) == RL_OK;
    if (!has_device)
        fprintf(stderr, "OpenCL is not timed: %s\n", err.message);
    for (int i = PLAIN + 1; i < CONTENDERS; i++) {
        const contender *who = &contenders[i];
        if ((uses_device(who) && !has_device) ||
            rl_checker_create(&checkers[i], &who->options, &err) == RL_OK)
            continue;
        if (who->options.path != RL_PATH_AVX2)
            die(err.message);
        fprintf(stderr, "%s is not timed: %s\n", who->name, err.message);
    }
    double ns[2][CONTENDERS] = {0};
    time_type(ns[0], RL_FIELD_F32, side, rounds, checkers);
    time_type(ns[1], RL_FIELD_F64, side, rounds, checkers);

    puts(
        "| | f32, ns a point | f64, ns a point | f32 | f64 | Measure |\n|---|--:|--:|--:|--:|---|");
    for (int i = 0; i < CONTENDERS; i++) {
        if (i > PLAIN && !checkers[i])
            continue;
        printf("| %s", contenders[i].name);
        if (uses_device(&contenders[i]))
            printf(" on %s%s", device.name, device.is_gpu ? "" : " (no GPU)");
        printf(" | %.2f | %.2f | ", ns[0][i], ns[1][i]);
        if (i <= PLAIN)
            puts("| | |");
        else if (contenders[i].detector == RL_DETECT_SLOM)
            printf("%.1f | %.1f | times as fast as the plain loop |\n", ns[0][PLAIN] / ns[0][i],
                   ns[1][PLAIN] / ns[1][i]);
        else
            printf("%.1f | %.1f | times as long as `memcpy` |\n", ns[0][i] / ns[0][COPY],
                   ns[1][i] / ns[1][COPY]);
        rl_checker_destroy(checkers[i]);
    }
    return 0;
}
