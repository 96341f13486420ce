#include "db/fixture.h"

#define VIEWS "SELECT view_name FROM duckdb_views() WHERE NOT internal ORDER BY 1"

static void only_what_is_named_is_made(void **state) {
    rl_db_define_view(*state, "s1", "SELECT range AS n FROM range(4)");
    rl_db_define_view(*state, "s11", "SELECT no_such_column");
    rl_db_define_view(*state, "s2", "WITH own AS (FROM s1) SELECT n + 1 AS n FROM own -- note");
    rl_db_define_view(*state, "s3", "SELECT a.n * b.n AS n FROM s1 a, s2 b");
    expect_answer(*state, "SELECT sum(n) FROM s3", "60");
    expect_answer(*state, VIEWS, "s3");
    expect_answer(*state, "SELECT max(n) FROM s1", "3");
    expect_answer(*state, "SELECT max(n) FROM s2", "4");
    expect_answer(*state, VIEWS, "s1 s2 s3");
}

static void a_fault_shows_each_time_that_it_is_read(void **state) {
    rl_db_define_view(*state, "s1", "SELECT no_such_column");
    for (int i = 0; i < 2; i++) {
        rl_error err;
        assert_int_equal(rl_db_execute(*state, "SELECT * FROM s1", &err), RL_ERR_INPUT);
        assert_non_null(strstr(err.message, "no_such_column"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        db_test(only_what_is_named_is_made),
        db_test(a_fault_shows_each_time_that_it_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
