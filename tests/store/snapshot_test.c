#include "store/settings.h"
#include "store/storing.h"

#include <pthread.h>

static int64_t days_ago(int64_t days) {
    return rl_time_now() - days * RL_DAY_US;
}

static void a_snapshot_stays_whole_while_its_files_are_replaced(void **state) {
    folder *f = *state;
    rl_store *store = open_store(f, (rl_store_options){0});
    int64_t recent = days_ago(3);
    write_watts(store, "n1", days_ago(100), 1);
    write_watts(store, "n1", recent, 10);
    seal(f, store);
    write_watts(store, "n2", recent, 100);
    seal(f, store);
    write_watts(store, "n3", recent, 1000);
    rl_snapshot *before = take_snapshot(f);

    write_watts(store, "n1", recent, 20);
    OK(rl_store_keep(store, "power", 30 * RL_DAY_US, &failure));
    seal(f, store);
    compact(f, store, RL_COMPACT_ALL);
    rl_snapshot *after = take_snapshot(f);
    assert_int_equal(count_files(f, "log"), 1);
    expect_watts_in(before, 4, 1111);
    expect_watts_in(after, 3, 1120);

    rl_snapshot_close(before);
    compact(f, store, RL_COMPACT_WHAT_IS_DUE);
    assert_int_equal(count_files(f, "tables/power"), 1);

    rl_upkeep upkeep = upkeep_of(f, store);
    OK(rl_store_drop(&upkeep, "power", &failure));
    expect_watts_in(after, 3, 1120);
    rl_snapshot_close(after);
    compact(f, store, RL_COMPACT_WHAT_IS_DUE);
    assert_int_equal(count_files(f, "tables/power"), 0);
    rl_store_close(store);
}

static void a_dropped_table_does_not_come_back_from_the_log(void **state) {
    folder *f = *state;
    rl_store *writer = open_store(f, (rl_store_options){0});
    rl_store *other = open_store(f, (rl_store_options){0});
    write_watts(writer, "n1", 1, 1);
    rl_upkeep upkeep = upkeep_of(f, other);
    OK(rl_store_drop(&upkeep, "power", &failure));
    write_watts(writer, "n2", 1, 10);
    expect_watts(f, 1, 10);
    seal(f, other);
    expect_watts(f, 1, 10);
    rl_store_close(writer);
    rl_store_close(other);
}

enum { WRITES = 400, DAYS = 2 };

typedef struct race {
    folder *folder;
    rl_store *store;
    atomic_int_fast64_t acknowledged;
    atomic_bool is_over;
    atomic_int failures;
} race;

/* Write n has a row on each day, with n watts. */
static void *keep_writing(void *context) {
    race *r = context;
    for (int64_t n = 1; n <= WRITES && !r->failures;) {
        rl_refusal why = RL_REFUSED_FOR_FAILURE;
        rl_intake *intake = rl_intake_create();
        for (int64_t day = 0; day < DAYS; day++)
            add_watts(intake, "n1", day * RL_DAY_US + n, n);
        if (rl_store_write(&why, r->store, intake, &(rl_error){0}) == RL_OK)
            r->acknowledged = n++;
        else
            r->failures += why != RL_REFUSED_BUSY;
        rl_intake_destroy(intake);
    }
    r->is_over = true;
    return NULL;
}

static void *keep_merging(void *context) {
    race *r = context;
    rl_arena arena = {0};
    rl_upkeep upkeep = upkeep_of(r->folder, r->store);
    upkeep.arena = &arena;
    while (!r->is_over)
        r->failures += rl_store_compact(&upkeep, RL_COMPACT_ALL, &(rl_error){0}) != RL_OK;
    r->failures += upkeep.damaged.count > 0;
    rl_arena_release(&arena);
    return NULL;
}

static void a_reader_amid_upkeep_sees_just_the_writes_up_to_some_moment(void **state) {
    folder *f = *state;
    static race r;
    r = (race){f, .store = open_store(f, (rl_store_options){.seal_bytes = 1000})};
    pthread_t threads[2];
    write_watts(r.store, "n0", 0, 0);
    OK(rl_store_start_upkeep(r.store, &failure));
    assert_int_equal(pthread_create(&threads[0], NULL, keep_writing, &r), 0);
    assert_int_equal(pthread_create(&threads[1], NULL, keep_merging, &r), 0);
    while (!r.is_over) {
        int64_t acknowledged = r.acknowledged;
        rl_snapshot *snapshot = take_snapshot(f);
        int64_t writes = (int64_t)rows_of(look_in(snapshot, "power")).count / DAYS;
        assert_in_range(writes, acknowledged, r.acknowledged + 1);
        expect_watts_in(snapshot, (size_t)(1 + DAYS * writes), DAYS * writes * (writes + 1) / 2);
        rl_snapshot_close(snapshot);
    }
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    rl_store_activity done = rl_store_activity_of(r.store);
    assert_int_equal(r.failures + done.upkeep_failures, 0);
    assert_true(done.seals > 30 && done.compactions > 0);
    rl_store_close(r.store);
    expect_watts(f, 1 + DAYS * WRITES, DAYS * WRITES * (WRITES + 1) / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(a_snapshot_stays_whole_while_its_files_are_replaced),
        folder_test(a_dropped_table_does_not_come_back_from_the_log),
        folder_test(a_reader_amid_upkeep_sees_just_the_writes_up_to_some_moment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
