/* Appending. This program has its own fdatasync, which can hold a log's sync back or fail it. */
#include "store/storing.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 24 };

#define FIRST_LOG "log/000000000001.log"

static atomic_bool holds_syncs;
static atomic_int syncs_begun, syncs_to_fail;

int fdatasync(int file) { /* NOLINT(readability-inconsistent-declaration-parameter-name) */
    char link[64];
    char path[PATH_MAX];
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, sizeof path);
    if (length > 0 && rl_slice_strip_end(&(rl_slice){path, (size_t)length}, ".log")) {
        for (syncs_begun++; holds_syncs;)
            usleep(1000);
        if (syncs_to_fail > 0) {
            syncs_to_fail--;
            errno = EIO;
            return -1;
        }
    }
    return (int)syscall(SYS_fdatasync, file);
}

typedef struct writer {
    rl_store *store;
    pthread_t thread;
    int64_t watts;
    rl_status status;
    atomic_bool is_answered;
} writer;

static void *write_one(void *context) {
    writer *w = context;
    w->status = try_watts(&(rl_refusal){0}, w->store, "n1", w->watts, w->watts);
    w->is_answered = true;
    return NULL;
}

static size_t count_rows(folder *f) {
    rl_snapshot *snapshot = take_snapshot(f);
    size_t rows = rows_of(look_in(snapshot, "power")).count;
    rl_snapshot_close(snapshot);
    return rows;
}

/* The first writer's sync is held back until all have appended. Gives how many succeeded. */
static size_t write_together(folder *f, rl_store *store) {
    static writer writers[THREADS];
    size_t before = count_rows(f);
    holds_syncs = true;
    syncs_begun = 0;
    for (size_t i = 0; i < THREADS; i++) {
        writers[i] = (writer){store, .watts = (int64_t)i + 1};
        assert_int_equal(pthread_create(&writers[i].thread, NULL, write_one, &writers[i]), 0);
        while (!writers[i].is_answered && (!syncs_begun || count_rows(f) <= before + i))
            usleep(1000);
    }
    size_t early = 0;
    for (size_t i = 0; i < THREADS; i++)
        early += writers[i].is_answered;
    holds_syncs = false;
    size_t succeeded = 0;
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(writers[i].thread, NULL);
        succeeded += writers[i].status == RL_OK;
    }
    assert_int_equal(early, 0);
    return succeeded;
}

/* A sync that was under way covers none of the later records. The last of those can be seen a
 * moment before it asks for its sync, and may then get a third. */
static void writers_that_wait_together_share_a_sync(void **state) {
    rl_store *store = open_store(*state, (rl_store_options){0});
    write_watts(store, "n0", 0, 0);
    assert_int_equal(write_together(*state, store), THREADS);
    assert_in_range(syncs_begun, 2, 3);
    assert_int_equal(rl_store_activity_of(store).syncs, 1 + syncs_begun);
    expect_watts(*state, 1 + THREADS, THREADS * (THREADS + 1) / 2);
    rl_store_close(store);
}

static void no_sync_of_a_log_is_believed_after_one_has_failed(void **state) {
    folder *f = *state;
    rl_store *store = open_store(f, (rl_store_options){0});
    write_watts(store, "n0", 0, 0);
    syncs_to_fail = 1;
    assert_int_equal(write_together(f, store), 0);
    for (int64_t watts = 1; watts <= THREADS; watts++)
        write_watts(store, "n1", watts, watts);
    assert_int_equal(count_files(f, "log"), 2);
    expect_watts(f, 1 + THREADS, THREADS * (THREADS + 1) / 2);
    rl_store_close(store);
}

static void two_writers_go_on_from_a_torn_tail_of_any_length(void **state) {
    folder *f = *state;
    rl_store *first = open_store(f, (rl_store_options){0});
    rl_store *second = open_store(f, (rl_store_options){0});
    struct stat log;
    write_watts(first, "n1", 0, 1);
    assert_int_equal(stat(path_in(f, FIRST_LOG), &log), 0);
    off_t record = log.st_size;
    size_t rows = 1;
    for (off_t torn = 1; torn < record; torn += 7, rows += 2) {
        rl_store *dying = open_store(f, (rl_store_options){0});
        write_watts(dying, "n9", 0, 1000);
        rl_store_close(dying);
        assert_int_equal(truncate(path_in(f, FIRST_LOG), (off_t)rows * record + torn), 0);
        expect_watts(f, rows, (int64_t)rows);
        write_watts(torn % 2 ? first : second, "n1", torn, 1);
        write_watts(torn % 2 ? second : first, "n2", torn, 1);
    }
    seal(f, first);
    expect_watts(f, rows, (int64_t)rows);
    rl_store_close(first);
    rl_store_close(second);
}

/* A damaged log gets a second name when it is kept aside, and any does under `cp -al`. */
static void an_idle_writer_leaves_a_sealed_log_that_has_another_name(void **state) {
    folder *f = *state;
    rl_store *idle = open_store(f, (rl_store_options){0});
    rl_store *busy = open_store(f, (rl_store_options){0});
    write_watts(idle, "n1", 0, 1);
    assert_int_equal(link(path_in(f, FIRST_LOG), path_in(f, "copy")), 0);
    for (int64_t i = 0; i < 2; i++) {
        write_watts(busy, "n2", i, 10);
        seal(f, busy);
    }
    write_watts(idle, "n1", 1, 100);
    expect_watts(f, 4, 121);
    rl_store_close(idle);
    rl_store_close(busy);
}

static void a_writer_whose_log_is_removed_goes_on_and_leaves_the_gap(void **state) {
    folder *f = *state;
    rl_store *idle = open_store(f, (rl_store_options){0});
    rl_store *busy = open_store(f, (rl_store_options){0});
    for (int64_t i = 0; i < 3; i++) {
        write_watts(busy, "n2", i, 1);
        seal(f, busy);
    }
    write_watts(busy, "n2", 9, 10);
    assert_int_equal(unlink(path_in(f, "log/000000000004.log")), 0);
    write_watts(idle, "n1", 0, 100);
    write_watts(busy, "n1", 1, 100);

    rl_snapshot *snapshot = take_snapshot(f);
    assert_int_equal(rows_of(look_in(snapshot, "power")).count, 5);
    assert_int_equal(snapshot->damage.count, 1);
    assert_string_equal(snapshot->damage.items[0], "log/000000000004.log");
    rl_snapshot_close(snapshot);
    rl_store_close(idle);
    rl_store_close(busy);
}

static void writes_are_refused_while_sealing_is_far_behind(void **state) {
    folder *f = *state;
    rl_store *store = open_store(f, (rl_store_options){.seal_bytes = 1});
    rl_refusal why = RL_REFUSED_FOR_FAILURE;
    int64_t taken = 0;
    while (taken < 100 && try_watts(&why, store, "n1", taken, 1) == RL_OK)
        taken++;
    assert_in_range(taken, 30, 40);
    assert_int_equal(why, RL_REFUSED_BUSY);

    seal(f, store);
    rl_snapshot *snapshot = take_snapshot(f);
    assert_int_equal(snapshot->logs.count, 1);
    assert_int_equal(snapshot->logs.items->blocks.count, 0);
    rl_snapshot_close(snapshot);
    write_watts(store, "n1", taken, 1);
    expect_watts(f, (size_t)taken + 1, taken + 1);
    rl_store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(writers_that_wait_together_share_a_sync),
        folder_test(no_sync_of_a_log_is_believed_after_one_has_failed),
        folder_test(two_writers_go_on_from_a_torn_tail_of_any_length),
        folder_test(an_idle_writer_leaves_a_sealed_log_that_has_another_name),
        folder_test(a_writer_whose_log_is_removed_goes_on_and_leaves_the_gap),
        folder_test(writes_are_refused_while_sealing_is_far_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
