/* Opening, watching, cancelling and closing. */
#include "db/fixture.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* It would run for hours, and reports its progress. */
#define ENDLESS "range(100000000000000)"

typedef struct observer {
    atomic_bool is_armed, refuses_at_once;
    atomic_bool saw_too_much;
} observer;

static bool cancel_once_running(void *context, double done) {
    observer *seen = context;
    if (done > 1)
        seen->saw_too_much = true;
    return !seen->refuses_at_once && !(seen->is_armed && done >= 0);
}

static rl_db *open_watched(observer *seen) {
    rl_db *db;
    rl_db_options options = {.watch = cancel_once_running, .context = seen};
    assert_int_equal(rl_db_create(&db, &options, NULL), RL_OK);
    return db;
}

static void cancelling_stops_this_statement_and_all_later_ones(void **state) {
    (void)state;
    observer seen = {0};
    rl_db *db = open_watched(&seen);
    expect_answer(db, "SELECT 1", "1");
    assert_false(rl_db_cancelled(db));

    seen.is_armed = true;
    assert_int_equal(rl_db_execute(db, "SELECT sum(range) FROM " ENDLESS, NULL), RL_ERR_CANCELLED);
    assert_true(rl_db_cancelled(db));
    seen.is_armed = false;
    assert_int_equal(rl_db_execute(db, "SELECT 1", NULL), RL_ERR_CANCELLED);
    rl_db_destroy(db);
    assert_false(seen.saw_too_much);
}

static void cancelling_stops_a_load(void **state) {
    (void)state;
    observer seen = {.is_armed = true};
    rl_db *db = open_watched(&seen);
    rl_samples_query query = {.from = ENDLESS " WHERE range % 1000 = 0", .time = "range"};
    const rl_flow *flow;
    assert_int_equal(rl_db_hold(&flow, db, &query, NULL), RL_ERR_CANCELLED);
    rl_db_destroy(db);
}

/* The refusal races with the start of the statement, and must win either way. */
static void an_early_cancellation_is_not_lost(void **state) {
    (void)state;
    observer seen = {.refuses_at_once = true};
    rl_db *db = open_watched(&seen);
    assert_int_equal(rl_db_execute(db, "SELECT sum(range) FROM " ENDLESS, NULL), RL_ERR_CANCELLED);
    rl_db_destroy(db);
}

static void spilled_files_are_private_and_removed(void **state) {
    (void)state;
    char parent[] = "/tmp/racklens-test-XXXXXX";
    assert_non_null(mkdtemp(parent));
    setenv("TMPDIR", parent, 1);
    rl_db *db;
    assert_int_equal(rl_db_create(&db, &(rl_db_options){.threads = 1}, NULL), RL_OK);
    unsetenv("TMPDIR");

    execute(db, "SET memory_limit = '16MB'");
    execute(db, "CREATE TABLE big AS SELECT hash(range) FROM range(3000000)");
    rl_arena arena = {0};
    rl_strings folders;
    const char *sql = "SELECT DISTINCT parse_dirpath(path) FROM duckdb_temporary_files()";
    assert_int_equal(rl_db_ask(&folders, &arena, db, sql, NULL), RL_OK);
    assert_int_equal(folders.count, 1);
    assert_memory_equal(folders.items[0], parent, strlen(parent));
    struct stat folder;
    assert_int_equal(stat(folders.items[0], &folder), 0);
    assert_int_equal(folder.st_mode & 0777, 0700);

    rl_db_destroy(db);
    assert_int_equal(rmdir(parent), 0);
    rl_arena_release(&arena);
}

static void an_unusable_tmpdir_is_named(void **state) {
    (void)state;
    setenv("TMPDIR", RL_SOURCE_DIR "/no-such-folder", 1);
    rl_db *db;
    rl_error err;
    assert_int_equal(rl_db_create(&db, &(rl_db_options){0}, &err), RL_ERR_SYSTEM);
    unsetenv("TMPDIR");
    assert_null(db);
    assert_non_null(strstr(err.message, "no-such-folder"));
    assert_non_null(strstr(err.hint, "TMPDIR"));
}

static void the_session_ignores_the_local_zone(void **state) {
    expect_answer(*state, "SELECT epoch(TIMESTAMPTZ '1970-01-01 01:00:00')", "3600.0");
}

int main(void) {
    setenv("TZ", "America/Chicago", 1);
    const struct CMUnitTest tests[] = {
        db_test(the_session_ignores_the_local_zone),
        cmocka_unit_test(cancelling_stops_this_statement_and_all_later_ones),
        cmocka_unit_test(cancelling_stops_a_load),
        cmocka_unit_test(an_early_cancellation_is_not_lost),
        cmocka_unit_test(spilled_files_are_private_and_removed),
        cmocka_unit_test(an_unusable_tmpdir_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
