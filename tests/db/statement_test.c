#include "db/fixture.h"

static void ask_gives_every_type_as_text(void **state) {
    static const sql_case cases[] = {
        {"SELECT 1, 2.5, NULL, 'more than twelve bytes'", "1 2.5 NULL more than twelve bytes"},
        {"SELECT [1, 2], true, TIMESTAMPTZ '2024-03-01'", "[1, 2] true 2024-03-01 00:00:00+00"},
        {"SELECT range AS a, -range AS a FROM range(3) ORDER BY 1 DESC;", "2 -2 1 -1 0 0"},
        {"SELECT 1 WHERE false", ""},
        {"DESCRIBE SELECT 1 AS a", "a INTEGER YES NULL NULL NULL"},
        {"SELECT current_setting('threads'), current_setting('autoload_known_extensions'), "
         "current_setting('autoinstall_known_extensions')",
         "4 false false"},
    };
    expect_answers(*state, cases, RL_COUNT_OF(cases));
}

static void several_statements_are_refused_unrun(void **state) {
    static const char *const texts[] = {
        "CREATE TABLE t(a INT); SELECT 1",
        "CREATE TABLE t(a INT) SELECT 1",
        "CREATE TABLE t(a INT)\nDROP TABLE IF EXISTS u",
        "CREATE TABLE t(a INT); nonsense",
        "SELECT ';'; CREATE TABLE t(a INT)",
        "",
        "; -- nothing",
    };
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(texts); i++) {
        rl_strings cells;
        assert_int_equal(rl_db_execute(*state, texts[i], NULL), RL_ERR_INPUT);
        assert_int_equal(rl_db_ask(&cells, &arena, *state, texts[i], NULL), RL_ERR_INPUT);
    }
    expect_answer(*state, "SELECT count(*) FROM duckdb_tables()", "0");
    rl_arena_release(&arena);
}

static void a_subquery_stands_in_parentheses(void **state) {
    static const sql_case cases[] = {
        {"SELECT 1", "1"},
        {"  select 1 ;;\n", "1"},
        {"SELECT 1 -- a comment", "1"},
        {"SELECT 1; -- done; really", "1"},
        {"SELECT 1 /* ; */ ; /* ; */", "1"},
        {"SELECT 1 -- ;\n + 2;", "3"},
        {"SELECT ';', $$;$$ AS \";\"; -- '", "; ;"},
        {"WITH a AS (SELECT 4) FROM a", "4"},
        {"VALUES (1), (2)", "1 2"},
        {"(SELECT 1) UNION ALL (SELECT 2)", "1 2"},
        {"PIVOT (SELECT 'a' AS k, 5 AS v) ON k USING sum(v);", "5"},
    };
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        const char *sql;
        rl_error err;
        if (rl_db_subquery(&sql, &arena, *state, cases[i].sql, &err) != RL_OK)
            fail_msg("%s: %s", cases[i].sql, err.message);
        expect_answer(*state, rl_format(&arena, "SELECT * FROM (%s)", sql), cases[i].expected);
    }
    const char *sql;
    assert_int_equal(rl_db_subquery(&sql, &arena, *state, "SELECT a FROM not_yet", NULL), RL_OK);
    rl_arena_release(&arena);
}

static void a_subquery_is_one_select(void **state) {
    static const char *const texts[] = {
        "",
        "SELECT",
        "SELECT 1; SELECT 2",
        "SELECT 1) UNION (SELECT 2",
        "SELECT 1 /* unclosed",
        "DELETE FROM t RETURNING a",
        "WITH a AS (SELECT 1) INSERT INTO t FROM a",
        "CREATE TABLE u AS SELECT 1",
        "EXPLAIN SELECT 1",
        "SET threads = 1",
        "CHECKPOINT",
        "PRAGMA version",
    };
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(texts); i++) {
        const char *sql;
        if (rl_db_subquery(&sql, &arena, *state, texts[i], NULL) != RL_ERR_INPUT || sql)
            fail_msg("accepted: %s", texts[i]);
    }
    rl_arena_release(&arena);
}

static void a_subquery_cannot_change_a_table(void **state) {
    execute(*state, "CREATE TABLE t AS SELECT 1 AS a");
    rl_arena arena = {0};
    const char *sql;
    rl_status status =
        rl_db_subquery(&sql, &arena, *state, "WITH d AS (DELETE FROM t RETURNING a) FROM d", NULL);
    if (status == RL_OK)
        status = rl_db_execute(*state, rl_format(&arena, "SELECT * FROM (%s)", sql), NULL);
    assert_int_equal(status, RL_ERR_INPUT);
    expect_answer(*state, "FROM t", "1");
    rl_arena_release(&arena);
}

static void errors_give_the_fact_and_the_candidates(void **state) {
    static const struct {
        const char *sql;
        rl_status status;
        const char *message, *hint;
    } cases[] = {
        {"selec 1", RL_ERR_INPUT, "syntax error at or near \"selec\"", ""},
        {"SELECT powr FROM (SELECT 1 AS power)", RL_ERR_INPUT,
         "referenced column \"powr\" not found in FROM clause", "did you mean \"power\"?"},
        {"FROM answr", RL_ERR_INPUT, "table with name answr does not exist",
         "did you mean \"answer\"?"},
        {"SELECT 'a'::INT", RL_ERR_INPUT, "could not convert string 'a' to INT32", ""},
        {"SELECT error('it broke')", RL_ERR_INPUT, "it broke", ""},
        {"FROM read_csv('no-such-file.csv')", RL_ERR_SYSTEM,
         "no files found that match the pattern \"no-such-file.csv\"", ""},
    };
    execute(*state, "CREATE TABLE answer(a INT)");
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_error err;
        assert_int_equal(rl_db_execute(*state, cases[i].sql, &err), cases[i].status);
        assert_int_equal(err.status, cases[i].status);
        assert_string_equal(err.message, cases[i].message);
        assert_string_equal(err.hint, cases[i].hint);
    }
}

static void running_out_of_memory_is_a_system_failure(void **state) {
    execute(*state, "SET memory_limit = '4MB'");
    rl_error err;
    assert_int_equal(rl_db_execute(*state, "SELECT list(range) FROM range(10000000)", &err),
                     RL_ERR_SYSTEM);
    assert_non_null(strstr(err.message, "out of memory"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        db_test(ask_gives_every_type_as_text),
        db_test(several_statements_are_refused_unrun),
        db_test(a_subquery_stands_in_parentheses),
        db_test(a_subquery_is_one_select),
        db_test(a_subquery_cannot_change_a_table),
        db_test(errors_give_the_fact_and_the_candidates),
        db_test(running_out_of_memory_is_a_system_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
