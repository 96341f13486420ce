/* Loads, probes and scans random sets on several threads, and compares them with a model that needs
 * no sorting: a grid with a cell for every key and time. Counters are 64-bit integers there. */
#include "kernel/loader.h"
#include "kernel/scan.h"
#include "kernel/support.h"

#include <math.h>
#include <stdlib.h>

enum { THREADS = 4, WINDOW = 4, BLOCK = 64, PROBES = 2000 };

static const char *const names[] = {
    NULL, "", "n1", "twelve bytes", "node-1.example.org", "node-2.example.org",
};

typedef enum order { RISING, FALLING, JITTERED, SHUFFLED, ORDER_COUNT } order;

typedef struct row {
    size_t key, time;
    uint64_t reading;
} row;

typedef struct cell {
    size_t rows;
    uint64_t sum, largest;
    atomic_int scanned;
} cell;

typedef struct trial {
    uint64_t seed;
    size_t keys, times;
    row *rows;
    size_t row_count;
    cell *grid;
    rl_series_loader loader;
    rl_series_set *set;
    rl_scan scan;
    atomic_size_t claimed;
    atomic_size_t faults; /* cmocka's assertions are for the main thread only */
} trial;

static cell *cell_at(const trial *t, size_t key, size_t time) {
    return &t->grid[key * t->times + time];
}

static void expect(trial *t, bool fact) {
    if (!fact)
        t->faults++;
}

static void make_key(rl_key_part out[2], size_t key) {
    for (size_t i = 0; i < 2; i++, key /= RL_COUNT_OF(names)) {
        const char *name = names[key % RL_COUNT_OF(names)];
        out[i] = name ? rl_key_part_of(rl_slice_of(name)) : RL_KEY_NULL;
    }
}

static void add_row(trial *t, row added) {
    t->rows[t->row_count++] = added;
    cell *in = cell_at(t, added.key, added.time);
    in->rows++;
    in->sum += added.reading;
    in->largest = added.reading > in->largest ? added.reading : in->largest;
}

/* Counters start just under 2^64, so they wrap. Now and then one is reset to half of that. */
static void make_rows(trial *t, uint64_t *random) {
    uint64_t counter = UINT64_MAX - random_below(random, 20000);
    for (size_t time = 0; time < t->times; time++) {
        counter += random_below(random, 1000);
        if (random_below(random, 200) == 0)
            counter = (counter >> 63) ? UINT64_C(1) << 60 : UINT64_MAX - 9000;
        for (size_t key = 0; key < t->keys; key++) {
            size_t copies = random_below(random, 2) ? 0 : 1 + random_below(random, 7) / 3;
            for (; copies > 0; copies--) {
                uint64_t noise = random_below(random, 50);
                add_row(t, (row){key, time, t->loader.is_counter ? counter + noise : noise});
            }
        }
    }
}

static void reorder(trial *t, order wanted, uint64_t *random) {
    for (size_t i = 0; wanted != RISING && i < t->row_count; i++) {
        size_t reach = wanted == JITTERED && i > 40 ? 40 : i;
        size_t other = i - random_below(random, reach + 1);
        if (wanted == FALLING)
            other = i < t->row_count / 2 ? t->row_count - 1 - i : i;
        row held = t->rows[i];
        t->rows[i] = t->rows[other];
        t->rows[other] = held;
    }
}

static void on_threads(trial *t, void *(*work)(void *)) {
    pthread_t threads[THREADS];
    t->claimed = 0;
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, t), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static double residue_of(uint64_t reading) {
    return (double)((__int128)reading - (__int128)(double)reading);
}

/* Blocks are dealt in turn, so that every sink has rows however the threads are scheduled. */
static void *sink_rows(void *context) {
    trial *t = context;
    size_t turn = t->claimed++;
    rl_series_sink *sink = rl_series_loader_sink(&t->loader);
    for (size_t i = 0; i < t->row_count; i++) {
        const row *r = &t->rows[i];
        rl_key_part key[2];
        make_key(key, r->key);
        if (i / BLOCK % THREADS == turn)
            expect(t, rl_series_sink_add(sink, key, (int64_t)r->time, (double)r->reading,
                                         residue_of(r->reading)));
    }
    return NULL;
}

static double value_at(const trial *t, size_t key, int64_t time) {
    const cell *in = cell_at(t, key, (size_t)time);
    return t->loader.is_counter ? (double)in->largest : (double)in->sum / (double)in->rows;
}

/* The first time with a sample, going from `time` in `direction` for under `reach`; else -1. */
static int64_t nearest(const trial *t, size_t key, int64_t time, int direction, int64_t reach) {
    for (; reach > 0; reach--, time += direction)
        if (time >= 0 && time < (int64_t)t->times && cell_at(t, key, (size_t)time)->rows > 0)
            return time;
    return -1;
}

static void check_probe(trial *t, const rl_probe *probe, size_t key, int64_t time) {
    rl_key_part parts[2];
    make_key(parts, key);
    double value = NAN;
    int64_t last = nearest(t, key, time, -1, time + 1);
    expect(t, rl_probe_locate(&value, probe, parts, time) == (last >= 0));
    expect(t, last < 0 || value == value_at(t, key, last));

    int64_t t0 = nearest(t, key, time, -1, WINDOW);
    int64_t t1 = nearest(t, key, time, 1, WINDOW);
    expect(t, rl_probe_interpolate(&value, probe, parts, time, WINDOW) == (t0 >= 0 || t1 >= 0));
    if (t0 >= 0 && t1 > t0) {
        double v0 = value_at(t, key, t0);
        double share = (double)(time - t0) / (double)(t1 - t0);
        expect(t, value == v0 + (value_at(t, key, t1) - v0) * share);
    } else if (t0 >= 0 || t1 >= 0) {
        expect(t, value == value_at(t, key, t0 >= 0 ? t0 : t1));
    }
}

/* Mostly onwards, with a jump now and then. */
static void *probe_set(void *context) {
    trial *t = context;
    uint64_t random = t->seed + t->claimed++;
    rl_probe probe;
    expect(t, rl_probe_open(&probe, t->set));
    size_t time = 0;
    for (size_t i = 0; i < PROBES; i++) {
        time += random_below(&random, random_below(&random, 20) ? 2 : t->times);
        time %= t->times + 4 * WINDOW;
        check_probe(t, &probe, random_below(&random, t->keys), (int64_t)time - 2 * WINDOW);
    }
    return NULL;
}

static void check_increase(trial *t, rl_increase increase, uint64_t from, uint64_t to) {
    uint64_t rise = to - from;
    expect(t, increase.fell == (to < from));
    expect(t, increase.is_known == (to >= from || rise < UINT64_C(1) << 63));
    /* Exact wherever a double can be. */
    double slack = rise < UINT64_C(1) << 52 ? 0 : (double)rise * 0x1p-50;
    expect(t, !increase.is_known || fabs(increase.value - (double)rise) <= slack);
}

static void check_sample(trial *t, size_t key, const rl_series *series, size_t index) {
    int64_t time = rl_series_at(series, index)->time;
    cell *in = cell_at(t, key, (size_t)time);
    in->scanned++;
    expect(t, rl_series_at(series, index)->value == value_at(t, key, time));
    if (!t->scan.of_steps)
        return;
    int64_t next = nearest(t, key, time + 1, 1, (int64_t)t->times - time);
    expect(t, rl_series_at(series, index + 1)->time == next);
    if (series->is_counter)
        check_increase(t, rl_series_increase(series, index, (rl_modulus){0x1p64, 0}), in->largest,
                       cell_at(t, key, (size_t)next)->largest);
}

static size_t model_key(const trial *t, const rl_key_part *parts) {
    size_t number = rl_key_index_find(&t->set->keys, parts);
    for (size_t key = 0;; key++) {
        rl_key_part candidate[2];
        make_key(candidate, key);
        if (rl_key_index_find(&t->set->keys, candidate) == number)
            return key;
    }
}

static void *scan_set(void *context) {
    trial *t = context;
    size_t limit = (size_t)1 << (4 * t->claimed++);
    rl_scan_place place = {0};
    for (rl_stretch stretch; rl_scan_next(&stretch, &t->scan, &place, limit);) {
        expect(t, stretch.count > 0 && stretch.count <= limit);
        size_t key = model_key(t, stretch.key);
        for (size_t i = 0; i < stretch.count; i++)
            check_sample(t, key, stretch.series, stretch.first + i);
    }
    return NULL;
}

/* Every sample comes exactly once, except that the last of a series starts no step. */
static void check_scan(trial *t, bool of_steps) {
    t->scan = (rl_scan){.set = t->set, .of_steps = of_steps};
    on_threads(t, scan_set);
    size_t total = 0;
    for (size_t key = 0; key < t->keys; key++) {
        bool has_successor = false;
        for (size_t time = t->times; time-- > 0;) {
            cell *in = cell_at(t, key, time);
            expect(t, in->scanned == (in->rows > 0 && (has_successor || !of_steps)));
            has_successor = has_successor || in->rows > 0;
            total += (size_t)atomic_exchange(&in->scanned, 0);
        }
    }
    expect(t, rl_scan_size(&t->scan) == total);
}

static void begin_trial(trial *t, uint64_t seed, size_t width, size_t times) {
    *t = (trial){.seed = seed, .keys = 1, .times = times};
    t->loader = (rl_series_loader){.key_width = width, .is_counter = seed / ORDER_COUNT % 2};
    for (size_t i = 0; i < width; i++)
        t->keys *= RL_COUNT_OF(names);
    t->rows = calloc(3 * t->keys * times, sizeof *t->rows);
    t->grid = calloc(t->keys * times, sizeof *t->grid);
    uint64_t random = seed;
    make_rows(t, &random);
    reorder(t, (order)(seed % ORDER_COUNT), &random);
    on_threads(t, sink_rows);
}

static void end_trial(trial *t) {
    rl_series_set_destroy(t->set);
    free(t->rows);
    free(t->grid);
    if (t->faults > 0)
        fail_msg("seed %d: %zu faults", (int)t->seed, (size_t)t->faults);
}

static void run_trial(uint64_t seed, size_t width, size_t times) {
    trial t;
    begin_trial(&t, seed, width, times);
    atomic_bool cancelled = false;
    assert_int_equal(rl_series_loader_finish(&t.set, &t.loader, THREADS, &cancelled), RL_OK);
    on_threads(&t, probe_set);
    check_scan(&t, false);
    check_scan(&t, true);
    end_trial(&t);
}

static void small_sets_match_the_model(void **state) {
    static const size_t lengths[] = {1, 2, 5, 40, 300};
    (void)state;
    for (uint64_t seed = 0; seed < 2 * ORDER_COUNT * 3 * RL_COUNT_OF(lengths); seed++)
        run_trial(seed, seed % 3, lengths[seed % RL_COUNT_OF(lengths)]);
}

static void sets_of_several_units_match_the_model(void **state) {
    (void)state;
    run_trial(SHUFFLED, 0, 5 * RL_SCAN_UNIT);
    run_trial(ORDER_COUNT + RISING, 1, RL_SCAN_UNIT);
    run_trial(ORDER_COUNT + JITTERED, 2, RL_SCAN_UNIT / 8);
}

static void a_loader_with_no_rows_gives_an_empty_set(void **state) {
    (void)state;
    rl_series_loader loader = {.key_width = 1};
    rl_series_set *set;
    atomic_bool cancelled = false;
    assert_int_equal(rl_series_loader_finish(&set, &loader, THREADS, &cancelled), RL_OK);

    rl_probe probe;
    double value;
    assert_true(rl_probe_open(&probe, set));
    assert_false(rl_probe_locate(&value, &probe, &RL_KEY_NULL, 0));
    rl_stretch stretch;
    assert_false(rl_scan_next(&stretch, &(rl_scan){.set = set}, &(rl_scan_place){0}, 1));
    rl_series_set_destroy(set);
}

static void a_cancelled_load_gives_no_set(void **state) {
    (void)state;
    trial t;
    begin_trial(&t, SHUFFLED, 2, 100);
    atomic_bool cancelled = true;
    assert_int_equal(rl_series_loader_finish(&t.set, &t.loader, THREADS, &cancelled),
                     RL_ERR_CANCELLED);
    assert_null(t.set);
    end_trial(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_sets_match_the_model),
        cmocka_unit_test(sets_of_several_units_match_the_model),
        cmocka_unit_test(a_loader_with_no_rows_gives_an_empty_set),
        cmocka_unit_test(a_cancelled_load_gives_no_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
