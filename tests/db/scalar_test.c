#include "db/fixture.h"

static void lists_expand(void **state) {
    static const sql_case cases[] = {
        {"SELECT rl_list('n[01-03],gpu1,n02')", "[n01, n02, n03, gpu1]"},
        {"SELECT rl_list(NULL), rl_list('')", "NULL []"},
        {"SELECT rl_list(a) FROM (VALUES ('a,b'), (NULL), ('c')) t(a)", "[a, b] NULL [c]"},
        {"SELECT count(*), count(DISTINCT n) FROM (SELECT unnest(rl_list("
         "'rack' || range || '-long-node[1-20]')) AS n FROM range(3000))",
         "60000 60000"},
    };
    expect_answers(*state, cases, RL_COUNT_OF(cases));
    assert_int_equal(rl_db_execute(*state, "SELECT rl_list('n[1-')", NULL), RL_ERR_INPUT);
    assert_int_equal(rl_db_execute(*state, "SELECT rl_list('n[1-2000000]')", NULL), RL_ERR_INPUT);
}

static void natural_order_puts_numbers_by_value(void **state) {
    static const char *const rising[] = {
        "''",
        "'-'",
        "'0'",
        "'2'",
        "'2.5'",
        "'2.10'",
        "'010'",
        "'18446744073709551615'",
        "'18446744073709551616'",
        "repeat('9', 254)",
        "repeat('1', 255)",
        "repeat('1', 256)",
        "repeat('9', 511)",
        "repeat('1', 70000)",
        "'N1'",
        "'n'",
        "'n-1'",
        "'n0'",
        "'n0a'",
        "'n9'",
        "'n9p2'",
        "'n09p10'",
        "'n10'",
        "'na'",
        "'z'",
        "'é'",
        "'日本'",
    };
    rl_arena arena = {0};
    rl_strings rows = {0};
    for (size_t i = 0; i < RL_COUNT_OF(rising); i++)
        RL_PUSH(&arena, &rows, rl_format(&arena, "(%zu, %s)", i, rising[i]));
    execute(*state, rl_format(&arena, "CREATE TABLE names(rank, name) AS VALUES %s",
                              rl_join(&arena, rows, ", ")));
    expect_answer(*state,
                  "SELECT a.rank, b.rank FROM names a, names b "
                  "WHERE (a.rank < b.rank) <> (rl_natural(a.name) < rl_natural(b.name))",
                  "");
    expect_answer(*state, "SELECT rl_natural('n007') = rl_natural('n7'), rl_natural(NULL)",
                  "true NULL");
    rl_arena_release(&arena);
}

#define START_OF(period, zone, time)                                                               \
    "SELECT make_timestamp(rl_period_start(rl_period(epoch_us(TIMESTAMP '" time "'), '" period     \
    "', " zone "), '" period "', " zone "))"

/* A batch with nothing to mend is passed on whole, so each fault stands alone among sound cells. */
static void one_odd_cell_is_noticed(void **state) {
#define AMONG(call, sound, odd)                                                                    \
    "SELECT count(c), count(DISTINCT c) FROM (SELECT " call " AS c FROM (SELECT CASE i"            \
    " WHEN 7 THEN NULL WHEN 4099 THEN " odd " ELSE " sound " END AS x FROM range(5000) t(i)))"
    static const sql_case cases[] = {
        {AMONG("rl_cell_name(x)", "'n1'", "'n1 '"), "4999 1"},
        {AMONG("rl_cell_name(x)", "'node001'", "chr(9) || 'node001'"), "4999 1"},
        {AMONG("rl_cell_name(x)", "'a name of some length'", "'a name of some length '"), "4999 1"},
        {AMONG("rl_cell_name(x)", "'é'", "''"), "4998 1"},
        {AMONG("rl_cell_name(x)", "'eleven-long'", "'eleven-long '"), "4999 1"},
        {AMONG("rl_cell_time(x, 0, 'Europe/Berlin')", "'2024-01-01 13:00'", "'2024-01-01 12:00Z'"),
         "4999 1"},
        {AMONG("rl_cell_local(x, 'Europe/Berlin') % 86400000000", "TIMESTAMP '2024-01-01 13:00'",
               "TIMESTAMP '2024-07-01 14:00'"),
         "4999 1"},
        {AMONG("rl_cell_label(x)", "'nano'", "'None'"), "4998 1"},
        {AMONG("rl_cell_list(x)", "'n[1-2]'", "'n[1-'"),
         "error: cannot read the list 'n[1-': a '[' is not closed"},
        {AMONG("rl_cell_number(x)", "1.7e308", "'nan'::DOUBLE"), "4998 1"},
        {AMONG("rl_cell_number(x)", "1e0", "'-inf'::DOUBLE"), "error: '-inf' is not a number"},
        {AMONG("rl_cell_epoch(x, 0)", "1709251200", "1709251200000"), "4999 1"},
        {AMONG("rl_cell_epoch(x, 0)", "1709251200000", "202403011200"),
         "error: '202403011200' is not a time"},
        {AMONG("rl_cell_local(x, NULL)", "TIMESTAMP '9999-12-31 23:59:59.999999'",
               "TIMESTAMP '0001-01-01'"),
         "4999 2"},
        {AMONG("rl_cell_local(x, NULL)", "TIMESTAMP '2024-03-01'", "TIMESTAMP '10000-01-01'"),
         "error: a time is outside the years 1 to 9999"},
        {AMONG("rl_cell_local(x)", "TIMESTAMPTZ '2024-03-01'", "TIMESTAMPTZ '-infinity'"),
         "error: a time is outside the years 1 to 9999"},
    };
    expect_answers(*state, cases, RL_COUNT_OF(cases));
    assert_int_equal(
        rl_db_execute(*state, AMONG("rl_cell_name(x)", "'n1'", "'n' || chr(0) || '1'"), NULL),
        RL_ERR_INPUT);
#undef AMONG
}

static void periods_follow_the_zone(void **state) {
    static const sql_case cases[] = {
        {START_OF("day", "'UTC'", "2024-03-10 03:00:00"), "2024-03-10 00:00:00"},
        {START_OF("day", "NULL", "2024-03-10 03:00:00"), "2024-03-10 00:00:00"},
        {START_OF("day", "'America/Chicago'", "2024-03-10 03:00:00"), "2024-03-09 06:00:00"},
        {START_OF("week", "'America/Chicago'", "2024-03-12 03:00:00"), "2024-03-11 05:00:00"},
        {START_OF("month", "'+02:00'", "2024-02-29 23:00:00"), "2024-02-29 22:00:00"},
        {START_OF("year", "'UTC'", "1969-07-20 20:17:00"), "1969-01-01 00:00:00"},
        {"SELECT rl_period(NULL, 'day', 'UTC'), rl_period_start(NULL, 'day', 'UTC')", "NULL NULL"},
        {"SELECT count(DISTINCT rl_period(range * 3600000000, 'day', 'Asia/Tokyo')) "
         "FROM range(24000)",
         "1001"},
        {"SELECT rl_period(0, 'eon', 'UTC')", "error: 'eon' is not day, week, month or year"},
        {"SELECT rl_period(4611686018427387904, 'day', 'UTC')",
         "error: 4611686018427387904 is outside the calendar"},
        {"SELECT rl_period_start(1000000, 'year', 'UTC')",
         "error: 1000000 is outside the calendar"},
        {"SELECT rl_period(0, 'day', z) FROM (VALUES ('UTC'), ('+02:00')) t(z)",
         "error: argument 3 must be the same in every row"},
    };
    expect_answers(*state, cases, RL_COUNT_OF(cases));
    rl_error err;
    assert_int_equal(rl_db_execute(*state, "SELECT rl_period(0, 'day', 'Mars/Tharsis')", &err),
                     RL_ERR_INPUT);
    assert_non_null(strstr(err.message, "Mars/Tharsis"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        db_test(lists_expand),
        db_test(natural_order_puts_numbers_by_value),
        db_test(one_odd_cell_is_noticed),
        db_test(periods_follow_the_zone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
