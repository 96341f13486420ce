#include "agent/spool.h"
#include "format/files.h"

#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

enum { LIMIT = 16000, ALL = 1 << 20 };

static rl_spool *create(const char *path) {
    rl_spool *spool = NULL;
    assert_int_equal(rl_spool_create(&spool, path, LIMIT, LIMIT, NULL), RL_OK);
    return spool;
}

/* Each sample is a line with its number, and takes about 40 bytes of the spool. */
static void put_samples(rl_spool *spool, int first, int last) {
    for (int number = first; number <= last; number++) {
        char line[16];
        snprintf(line, sizeof line, "%d\n", number);
        rl_spool_put(spool, rl_slice_of(line));
    }
}

/* Empties it, and gives the numbers as runs: "1-3,7-9". */
static const char *take_all(folder *f, rl_spool *spool) {
    rl_text runs = {.arena = &f->arena};
    long last = -1;
    for (rl_spool_batch batch; rl_spool_peek(&batch, spool, ALL); rl_spool_remove(spool, &batch))
        for (rl_slice rest = batch.lines; rest.length;) {
            long number = strtol(rl_copy(&f->arena, rl_slice_cut(&rest, '\n')), NULL, 10);
            if (last < 0)
                rl_text_add(&runs, "%ld-", number);
            else if (number != last + 1)
                rl_text_add(&runs, "%ld,%ld-", last, number);
            last = number;
        }
    assert_int_equal(rl_spool_count(spool).waiting, 0);
    return last < 0 ? "" : rl_format(&f->arena, "%s%ld", runs.data, last);
}

/* Returns their size, and gives the oldest's path if there is one. */
static off_t find_logs(const char **oldest, folder *f) {
    glob_t found = {0};
    off_t bytes = 0;
    glob(path_in(f, "*.log"), 0, NULL, &found);
    for (size_t i = found.gl_pathc; i-- > 0;) {
        struct stat facts;
        *oldest = rl_copy(&f->arena, rl_slice_of(found.gl_pathv[i]));
        bytes += stat(*oldest, &facts) ? 0 : facts.st_size;
    }
    globfree(&found);
    return bytes;
}

static void a_batch_stays_until_it_is_removed(void **state) {
    rl_spool *spool = create(NULL);
    rl_spool_batch batch;
    put_samples(spool, 1, 3);
    for (size_t most = 0; most <= 5; most++) {
        assert_true(rl_spool_peek(&batch, spool, most));
        assert_true(rl_slice_is(batch.lines, most < 4 ? "1\n" : "1\n2\n"));
    }
    put_samples(spool, 4, 4);
    rl_spool_remove(spool, &batch);
    assert_string_equal(take_all(*state, spool), "3-4");
    rl_spool_destroy(spool);
}

static void the_oldest_are_dropped_and_counted(void **state) {
    folder *f = *state;
    const char *places[] = {NULL, f->path}, *oldest = NULL;
    for (size_t i = 0; i < RL_COUNT_OF(places); i++) {
        rl_spool *spool = create(places[i]);
        rl_spool_batch overtaken;
        put_samples(spool, 1, 1);
        assert_true(rl_spool_peek(&overtaken, spool, ALL));
        for (int number = 2; number <= 600; number++) {
            put_samples(spool, number, number);
            assert_in_range(find_logs(&oldest, f), 0, LIMIT);
        }
        rl_spool_remove(spool, &overtaken);
        rl_spool_tally tally = rl_spool_count(spool);
        assert_in_range(tally.waiting, LIMIT / 40 * 9 / 10, LIMIT / 30);
        assert_int_equal(tally.waiting + tally.dropped, 600);
        assert_string_equal(take_all(f, spool), rl_format(&f->arena, "%zu-600", tally.dropped + 1));
        assert_int_equal(find_logs(&oldest, f), 0);
        rl_spool_destroy(spool);
    }
}

static void the_next_agent_takes_over_all_but_what_is_damaged(void **state) {
    folder *f = *state;
    const char *oldest = "";
    rl_spool *spool = create(f->path);
    put_samples(spool, 1, 9);
    rl_spool_destroy(spool);

    off_t size = find_logs(&oldest, f);
    int fd = open(oldest, O_WRONLY | O_CLOEXEC);
    assert_int_equal(pwrite(fd, "?", 1, size / 2), 1);
    assert_int_equal(ftruncate(fd, size - 1), 0);
    close(fd);
    spool = create(f->path);
    put_samples(spool, 10, 100);
    rl_spool_destroy(spool);

    spool = create(f->path);
    assert_int_equal(rl_spool_count(spool).waiting, 98);
    assert_string_equal(take_all(f, spool), "1-4,6-8,10-100");
    rl_spool_destroy(spool);
}

static void a_log_that_is_deleted_counts_as_dropped(void **state) {
    folder *f = *state;
    const char *oldest = "";
    rl_spool *spool = create(f->path);
    put_samples(spool, 1, 3);
    find_logs(&oldest, f);
    assert_int_equal(unlink(oldest), 0);
    put_samples(spool, 4, 5);
    assert_string_equal(take_all(f, spool), "4-5");
    assert_int_equal(rl_spool_count(spool).dropped, 3);
    rl_spool_destroy(spool);
}

static void memory_stands_in_for_a_folder_that_cannot_be_written(void **state) {
    folder *f = *state;
    const char *path = path_in(f, "spool");
    rl_spool *spool = create(path);
    assert_int_equal(unlink(path_in(f, "spool/lock")) | rmdir(path), 0);
    put_samples(spool, 1, 100);
    assert_int_equal(rl_spool_count(spool).in_memory, 100);
    assert_string_equal(take_all(f, spool), "1-100");
    rl_spool_destroy(spool);
}

/* A limit on the size of files cuts a write short, as a full disk does. */
static void a_write_that_is_cut_short_loses_nothing(void **state) {
    folder *f = *state;
    struct rlimit before;
    rl_spool *spool = create(f->path);
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){150, before.rlim_max}), 0);
    put_samples(spool, 1, 20);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
    assert_string_equal(take_all(f, spool), "1-20");
    rl_spool_destroy(spool);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(a_batch_stays_until_it_is_removed),
        folder_test(the_oldest_are_dropped_and_counted),
        folder_test(the_next_agent_takes_over_all_but_what_is_damaged),
        folder_test(a_log_that_is_deleted_counts_as_dropped),
        folder_test(memory_stands_in_for_a_folder_that_cannot_be_written),
        folder_test(a_write_that_is_cut_short_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
