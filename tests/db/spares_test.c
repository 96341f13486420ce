#include "db/fixture.h"

#include <stdlib.h>
#include <unistd.h>

/* It is in the database's own catalog, which emptying leaves alone. */
#define MARK "CREATE MACRO memory.mark() AS 1"
#define MARKS "SELECT count(*) FROM duckdb_functions() WHERE function_name = 'mark'"

static rl_db *open_from(rl_db_spares *spares, int threads, size_t mebibytes) {
    rl_db *db = NULL;
    rl_db_options options = {.threads = threads, .memory = mebibytes << 20, .spares = spares};
    assert_int_equal(rl_db_create(&db, &options, NULL), RL_OK);
    return db;
}

static void a_spare_has_nothing_of_its_last_use(void **state) {
    (void)state;
    rl_db_spares *spares = rl_db_spares_create();
    rl_db *db = open_from(spares, 1, 200);
    execute(db, MARK);
    execute(db, "CREATE TABLE s1 AS SELECT 'secret' AS text");
    execute(db, "CREATE TEMPORARY TABLE s2 AS FROM s1");
    rl_db_define_view(db, "s3", "FROM s1");
    execute(db, "FROM s3");
    rl_db_destroy(db);

    db = open_from(spares, 3, 400);
    expect_answer(db, MARKS, "1");
    expect_answer(db, "SELECT count(*) FROM information_schema.tables", "0");
    expect_answer(db, "SELECT current_setting('threads'), current_setting('memory_limit')",
                  "3 200.0 MiB");
    rl_db_define_view(db, "s3", "SELECT rl_list('n[1-2]')");
    expect_answer(db, "SELECT * FROM s3", "[n1, n2]");
    rl_db_destroy(db);
    rl_db_spares_destroy(spares);
}

/* Has three databases open at once, marks them, and says how many had a mark already. */
static int use_three(rl_db_spares *spares) {
    rl_db *dbs[3];
    int marked = 0;
    for (size_t i = 0; i < RL_COUNT_OF(dbs); i++) {
        dbs[i] = open_from(spares, 1, 200);
        marked += rl_db_execute(dbs[i], MARK, NULL) != RL_OK;
    }
    for (size_t i = 0; i < RL_COUNT_OF(dbs); i++)
        rl_db_destroy(dbs[i]);
    return marked;
}

static void thinning_closes_the_spares_that_were_not_needed_but_for_one(void **state) {
    (void)state;
    rl_db_spares *spares = rl_db_spares_create();
    assert_int_equal(use_three(spares), 0);
    rl_db_spares_thin(spares);
    assert_int_equal(use_three(spares), 3);

    rl_db_spares_thin(spares);
    rl_db *first = open_from(spares, 1, 200);
    rl_db_destroy(open_from(spares, 1, 200));
    rl_db_destroy(first);
    rl_db_spares_thin(spares);
    assert_int_equal(use_three(spares), 2);

    for (int i = 0; i < 3; i++)
        rl_db_spares_thin(spares);
    assert_int_equal(use_three(spares), 1);
    rl_db_spares_destroy(spares);
}

/* Gives up once the statement is under way. */
static bool is_not_begun(void *context, double done) {
    (void)context;
    return done <= 0;
}

static void a_spare_keeps_order_after_a_cancelled_unordered_statement(void **state) {
    (void)state;
    rl_db_spares *spares = rl_db_spares_create();
    rl_db *db = NULL;
    rl_db_options options = {1, is_not_begun, .memory = 200 << 20, .spares = spares};
    assert_int_equal(rl_db_create(&db, &options, NULL), RL_OK);
    execute(db, MARK);
    assert_int_equal(
        rl_db_execute_unordered(db, "SELECT max(hash(range)) FROM range(100000000000)", NULL),
        RL_ERR_CANCELLED);
    rl_db_destroy(db);

    db = open_from(spares, 1, 200);
    expect_answer(db, MARKS, "1");
    expect_answer(db, "SELECT current_setting('preserve_insertion_order')", "true");
    rl_db_destroy(db);
    rl_db_spares_destroy(spares);
}

static void a_spare_can_spill_and_leaves_no_files(void **state) {
    (void)state;
    char parent[] = "/tmp/racklens-test-XXXXXX";
    assert_non_null(mkdtemp(parent));
    setenv("TMPDIR", parent, 1);
    rl_db_spares *spares = rl_db_spares_create();
    rl_db_destroy(open_from(spares, 1, 32));
    for (int i = 0; i < 2; i++) {
        rl_db *db = open_from(spares, 1, 32);
        execute(db, "CREATE TABLE big AS SELECT hash(range) FROM range(3000000)");
        expect_answer(db, "SELECT count(*) > 0 FROM duckdb_temporary_files()", "true");
        rl_db_destroy(db);
    }
    rl_db_destroy(open_from(spares, 1, 32));
    unsetenv("TMPDIR");
    assert_int_equal(rmdir(parent), 0);
    rl_db_spares_destroy(spares);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spare_has_nothing_of_its_last_use),
        cmocka_unit_test(a_spare_keeps_order_after_a_cancelled_unordered_statement),
        cmocka_unit_test(thinning_closes_the_spares_that_were_not_needed_but_for_one),
        cmocka_unit_test(a_spare_can_spill_and_leaves_no_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
