/* Stocks random rows on several threads, reads and probes them, and compares that with a model that
 * needs no sorting: a grid with a cell for every key and time. Counters are 64-bit integers there.
 */
#include "kernel/cursor.h"
#include "kernel/set.h"
#include "kernel/support.h"

#include <errno.h>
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
    size_t width, keys, times;
    row *rows;
    size_t row_count;
    cell *grid;
    bool is_counter;
    atomic_bool cancelled;
    rl_workspace workspace;
    rl_stock *stock;
    rl_series_set *set;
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
                add_row(t, (row){key, time, t->is_counter ? counter + noise : noise});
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

/* Blocks are dealt in turn, so that every thread has rows however they are scheduled. */
static void *stock_rows(void *context) {
    trial *t = context;
    int64_t times[BLOCK];
    double values[2][BLOCK];
    rl_key_part parts[2][BLOCK];
    rl_vector columns[] = {{RL_VECTOR_WHOLE, times, NULL},
                           {RL_VECTOR_REAL, values[0], NULL},
                           {RL_VECTOR_REAL, values[1], NULL},
                           {RL_VECTOR_TEXT, parts[0], NULL},
                           {RL_VECTOR_TEXT, parts[1], NULL}};
    for (size_t first = BLOCK * t->claimed++; first < t->row_count;
         first += (size_t)BLOCK * THREADS) {
        size_t count = 0;
        for (; count < BLOCK && first + count < t->row_count; count++) {
            const row *r = &t->rows[first + count];
            rl_key_part key[2];
            make_key(key, r->key);
            times[count] = (int64_t)r->time;
            values[0][count] = (double)r->reading;
            values[1][count] = residue_of(r->reading);
            parts[0][count] = key[0];
            parts[1][count] = key[1];
        }
        if (!rl_stock_add(t->stock, columns, count))
            break;
    }
    return NULL;
}

static double value_at(const trial *t, size_t key, int64_t time) {
    const cell *in = cell_at(t, key, (size_t)time);
    return t->is_counter ? (double)in->largest : (double)in->sum / (double)in->rows;
}

/* The first time with a sample, going from `time` in `direction` for under `reach`; else -1. */
static int64_t nearest(const trial *t, size_t key, int64_t time, int direction, int64_t reach) {
    for (; reach > 0; reach--, time += direction)
        if (time >= 0 && time < (int64_t)t->times && cell_at(t, key, (size_t)time)->rows > 0)
            return time;
    return -1;
}

static double interpolated(const trial *t, size_t key, int64_t time) {
    int64_t t0 = nearest(t, key, time, -1, WINDOW);
    int64_t t1 = nearest(t, key, time, 1, WINDOW);
    if (t0 < 0 || t1 <= t0)
        return t0 >= 0 || t1 >= 0 ? value_at(t, key, t0 >= 0 ? t0 : t1) : NAN;
    double share = (double)(time - t0) / (double)(t1 - t0);
    return value_at(t, key, t0) + (value_at(t, key, t1) - value_at(t, key, t0)) * share;
}

static bool same(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static void check_probe(trial *t, size_t key, int64_t time) {
    rl_key_part parts[2];
    make_key(parts, key);
    rl_vector columns[] = {{RL_VECTOR_WHOLE, &time, NULL},
                           {RL_VECTOR_TEXT, &parts[0], NULL},
                           {RL_VECTOR_TEXT, &parts[1], NULL}};
    rl_probes probe = {columns, columns + 1, 1};
    double value = 0;
    int64_t last = nearest(t, key, time, -1, time + 1);
    expect(t, rl_series_set_locate(&value, t->set, probe));
    expect(t, same(value, last < 0 ? NAN : value_at(t, key, last)));
    expect(t, rl_series_set_interpolate(&value, t->set, probe, WINDOW));
    expect(t, same(value, interpolated(t, key, time)));
}

/* Mostly onwards, with a jump now and then. */
static void *probe_set(void *context) {
    trial *t = context;
    uint64_t random = t->seed + t->claimed++;

    size_t time = 0;
    for (size_t i = 0; i < PROBES; i++) {
        time += random_below(&random, random_below(&random, 20) ? 2 : t->times);
        time %= t->times + 4 * WINDOW;
        check_probe(t, random_below(&random, t->keys), (int64_t)time - 2 * WINDOW);
    }
    return NULL;
}

static size_t model_key(const trial *t, const rl_flow_cursor *cursor,
                        const rl_flow_series *series) {
    const rl_key_part *parts = rl_key_index_get(rl_flow_cursor_flow(cursor)->keys, series->key);
    for (size_t key = 0;; key++) {
        rl_key_part candidate[2];
        make_key(candidate, key);
        if (rl_key_equal(candidate, parts, t->width))
            return key;
    }
}

typedef void row_check(trial *t, size_t key, const rl_batch *batch, size_t i);

typedef struct reading {
    trial *trial;
    row_check *check;
} reading;

static void read_series(void *context, rl_flow_cursor *cursor) {
    const reading *r = context;
    for (const rl_flow_series *series; (series = rl_flow_cursor_advance(cursor));) {
        size_t key = model_key(r->trial, cursor, series);
        int64_t latest = -1;
        for (const rl_batch *batch; (batch = rl_flow_cursor_next(cursor));)
            for (size_t i = 0; i < batch->count; latest = batch->times[i++]) {
                expect(r->trial, batch->times[i] > latest);
                cell_at(r->trial, key, (size_t)batch->times[i])->scanned++;
                r->check(r->trial, key, batch, i);
            }
    }
}

static void check_point(trial *t, size_t key, const rl_batch *batch, size_t i) {
    expect(t, batch->slots[0][i] == value_at(t, key, batch->times[i]));
}

/* Each series is joined to the one whose key has its parts the other way round. */
static void check_joined(trial *t, size_t key, const rl_batch *batch, size_t i) {
    size_t mirror = key % RL_COUNT_OF(names) * RL_COUNT_OF(names) + key / RL_COUNT_OF(names);
    expect(t, same(batch->slots[2][i], interpolated(t, mirror, batch->times[i])));
}

static void check_increase(trial *t, size_t key, const rl_batch *batch, size_t i) {
    expect(t, batch->starts[i] == nearest(t, key, batch->times[i] - 1, -1, WINDOW));
    uint64_t rise = cell_at(t, key, (size_t)batch->times[i])->largest -
                    cell_at(t, key, (size_t)batch->starts[i])->largest;
    /* Exact wherever a double can be. */
    double slack = rise < UINT64_C(1) << 52 ? 0 : (double)rise * 0x1p-50;
    expect(t, fabs(batch->slots[0][i] - (double)rise) <= slack);
}

/* Whether a step with an increase ends at this cell. */
static bool model_step(rl_op_tally *tally, const trial *t, size_t key, int64_t time) {
    int64_t start = nearest(t, key, time - 1, -1, time);
    if (start < 0)
        return false;
    tally->time += (double)(time - start);
    if (time - start >= WINDOW) {
        tally->lost_rows++;
        tally->lost_time += (double)(time - start);
        return false;
    }
    uint64_t from = cell_at(t, key, (size_t)start)->largest;
    uint64_t to = cell_at(t, key, (size_t)time)->largest;
    bool is_reset = to < from && to - from >= UINT64_C(1) << 63;
    tally->resets += is_reset;
    tally->wraps += to < from && !is_reset;
    return !is_reset;
}

/* Every row that should come comes once. */
static void check_flow(trial *t, const rl_flow *flow, row_check *check) {
    assert_true(rl_flow_pass(flow, RL_PASS_WHOLLY, read_series, &(reading){t, check}));
    rl_op_tally expected = {0};
    for (size_t key = 0; key < t->keys; key++)
        for (size_t time = 0; time < t->times; time++) {
            cell *in = cell_at(t, key, time);
            bool comes = in->rows > 0 &&
                         (check != check_increase || model_step(&expected, t, key, (int64_t)time));
            expect(t, atomic_exchange(&in->scanned, 0) == comes);
        }
    rl_op_tally tally = rl_flow_tally(flow);
    expect(t, check != check_increase ||
                  (tally.time == expected.time && tally.lost_time == expected.lost_time &&
                   tally.lost_rows == expected.lost_rows && tally.resets == expected.resets &&
                   tally.wraps == expected.wraps));
}

static void begin_trial(trial *t, uint64_t seed, size_t width, size_t times, size_t memory) {
    *t = (trial){.seed = seed,
                 .width = width,
                 .keys = 1,
                 .times = times,
                 .is_counter = seed / ORDER_COUNT % 2};
    t->workspace = (rl_workspace){THREADS, memory, "/tmp", .cancelled = &t->cancelled};
    t->stock = rl_stock_create(&t->workspace, width, 2);
    for (size_t i = 0; i < width; i++)
        t->keys *= RL_COUNT_OF(names);
    t->rows = calloc(3 * t->keys * times + 1, sizeof *t->rows);
    t->grid = calloc(t->keys * times + 1, sizeof *t->grid);
    uint64_t random = seed;
    make_rows(t, &random);
    reorder(t, (order)(seed % ORDER_COUNT), &random);
}

static void end_trial(trial *t) {
    rl_workspace_release(&t->workspace);
    free(t->rows);
    free(t->grid);
    if (t->faults > 0)
        fail_msg("seed %d: %zu faults", (int)t->seed, (size_t)t->faults);
}

static void run_trial(uint64_t seed, size_t width, size_t times, size_t memory) {
    trial t;
    begin_trial(&t, seed, width, times, memory);
    on_threads(&t, stock_rows);
    assert_true(rl_stock_finish(t.stock));
    assert_int_equal(t.stock->rows, t.row_count);
    const rl_flow *curve = rl_flow_then(
        rl_flow_create(t.stock), (rl_op){t.is_counter ? RL_OP_LARGEST : RL_OP_MEAN, .second = 1});
    check_flow(&t, curve, check_point);
    rl_op op = {RL_OP_INCREASE, .second = 1, .to = INT64_MAX, .window = WINDOW,
                .modulus = {0x1p64, 0}};
    if (t.is_counter)
        check_flow(&t, rl_flow_then(curve, op), check_increase);
    op = (rl_op){RL_OP_INTERPOLATE, .slot = 2, .window = WINDOW, .other = curve};
    if (width == 2)
        check_flow(&t, rl_flow_interpolate(curve, op, (rl_positions){(size_t[]){1, 0}, 2}),
                   check_joined);

    t.set = rl_series_set_of(curve, 0);
    if (memory == 0) {
        assert_null(t.set);
        assert_int_equal(t.workspace.memory_used, 0);
    } else {
        on_threads(&t, probe_set);
    }
    end_trial(&t);
}

static void small_stocks_match_the_model(void **state) {
    static const size_t lengths[] = {0, 1, 2, 5, 40, 300, 1500};
    (void)state;
    for (uint64_t seed = 0; seed < 2 * ORDER_COUNT * 3 * RL_COUNT_OF(lengths); seed++)
        run_trial(seed, seed % 3, lengths[seed % RL_COUNT_OF(lengths)], SIZE_MAX);
}

static void a_hot_key_matches_the_model(void **state) {
    (void)state;
    run_trial(SHUFFLED, 0, 1 << 20, SIZE_MAX);
}

static void stocks_on_disk_match_the_model(void **state) {
    (void)state;
    run_trial(ORDER_COUNT + SHUFFLED, 2, 1 << 14, 0);
    run_trial(RISING, 1, 1 << 17, 0);
}

static void a_failure_to_spill_is_kept(void **state) {
    (void)state;
    trial t;
    begin_trial(&t, RISING, 1, 1 << 16, 0);
    t.workspace.spill_folder = "/dev/null/none";
    on_threads(&t, stock_rows);
    assert_false(rl_stock_finish(t.stock));
    assert_int_equal(t.workspace.fault, ENOTDIR);
    end_trial(&t);
}

static void a_cancelled_pass_fails(void **state) {
    (void)state;
    trial t;
    begin_trial(&t, SHUFFLED, 2, 100, SIZE_MAX);
    on_threads(&t, stock_rows);
    assert_true(rl_stock_finish(t.stock));
    t.cancelled = true;
    assert_false(rl_flow_pass(rl_flow_create(t.stock), RL_PASS_WHOLLY, read_series,
                              &(reading){&t, check_point}));
    assert_int_equal(t.workspace.fault, ECANCELED);
    end_trial(&t);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_stocks_match_the_model),
        cmocka_unit_test(a_hot_key_matches_the_model),
        cmocka_unit_test(stocks_on_disk_match_the_model),
        cmocka_unit_test(a_failure_to_spill_is_kept),
        cmocka_unit_test(a_cancelled_pass_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
