/* The kernels as SQL functions, by example and against SQL that uses none of them. */
#include "db/fixture.h"
#include "kernel/set.h"

/* Offers, under three numbers in a row, the curve as a flow and as a set, and then its steps. With
 * `residue` it is a counter that wraps at `modulus`. */
static void load(rl_db *db, const char *from, const char *residue, size_t key_width,
                 double modulus) {
    static const char *key[] = {"k0", "k1"};
    const char *values[] = {"v", residue};
    rl_samples_query query = {from, "t", {values, residue ? 2 : 1}, {key, key_width}, false};
    const rl_flow *flow;
    rl_error err;
    if (rl_db_hold(&flow, db, &query, &err) != RL_OK)
        fail_msg("%s: %s", from, err.message);
    flow = rl_flow_then(flow, (rl_op){RL_OP_CLIP, .from = RL_NO_TIME + 1, .to = INT64_MAX});
    flow = rl_flow_then(flow, (rl_op){residue ? RL_OP_LARGEST : RL_OP_MEAN, .second = 1});
    rl_op steps = {residue ? RL_OP_INCREASE : RL_OP_LATER, .second = 1, .window = INT64_MAX,
                   .modulus = {modulus, 0}};
    rl_workspace *workspace = rl_db_workspace(db);
    rl_workspace_offer(workspace, RL_OFFER_FLOW, flow);
    rl_workspace_offer(workspace, RL_OFFER_SET, rl_series_set_of(flow, 0));
    rl_workspace_offer(workspace, RL_OFFER_FLOW, rl_flow_then(flow, steps));
}

static void load_examples(rl_db *db) {
    load(
        db,
        "(VALUES ('a', 40, 200), ('a', 0, 100), ('a', 20, 130), ('a', 20, 150), ('a', 30, NULL), "
        "('a', NULL, 1), (NULL, 0, 1), ('', 0, 2), ('a rather long name', 0, 3), ('none', 0, NULL))"
        " s(k0, t, v)",
        NULL, 1, 0);
    load(db, "(VALUES (0, 90, 0), (1, 95, 0), (1, 80, 0), (2, 5, 0), (3, 4, NULL)) s(t, v, r)", "r",
         0, 100);
    load(db, "(VALUES (7, -4611686018427387904, 1), (7, 4611686018427387904, 2)) s(k0, t, v)", NULL,
         1, 0);
    load(db, "(SELECT 'a' AS k0, 'b' AS k1, 1 AS t, 1 AS v) WHERE false -- nothing", NULL, 2, 0);
    load(db, "(SELECT 0 AS t, 1e30 AS v)", NULL, 0, 0);
}

static void functions_give_the_examples(void **state) {
    static const sql_case cases[] = {
        {"SELECT _c0, _c2, _c3 FROM rl_rows(0) ORDER BY 1, 2",
         " 0 2.0 a 0 100.0 a 20 140.0 a 40 200.0 a rather long name 0 3.0 NULL 0 1.0"},
        {"FROM rl_rows(2)", "a 0 20 140.0 a 20 40 200.0"},
        {"SELECT _c3, _c0, _c1 FROM rl_rows(2)", "140.0 a 0 200.0 a 20"},
        {"SELECT count(*) FROM rl_rows(0) UNION ALL SELECT count(*) FROM rl_rows(3)", "6 4"},
        {"SELECT rl_interpolate(1, 15, t, 'a') FROM unnest([10, 22, 55, NULL]) u(t)",
         "120.0 140.0 NULL NULL"},
        {"SELECT rl_interpolate(1, 1, 0, NULL), rl_interpolate(1, 1, 0, ''), "
         "rl_interpolate(1, 1, 0, 'none'), rl_interpolate(1, NULL, 0, 'a')",
         "1.0 2.0 NULL NULL"},
        {"SELECT rl_locate(1, t, 'a') FROM unnest([-1, 0, 39, 999, NULL]) u(t)",
         "NULL 100 140 200 NULL"},
        {"SELECT _c0, _c1, _c2 FROM rl_rows(5)", "0 1 5.0 1 2 10.0"},
        {"SELECT rl_locate(4, 1), rl_interpolate(4, 5, 4)", "95 4.0"},
        {"SELECT rl_locate(7, t, '7') FROM unnest([-4611686018427387904, 0, 4611686018427387904]) "
         "u(t)",
         "1 1 2"},
        {"SELECT count(*), rl_locate(10, 1, 'a', 'b') FROM rl_rows(11)", "0 NULL"},
    };
    load_examples(*state);
    expect_answers(*state, cases, RL_COUNT_OF(cases));
}

static void misuse_is_an_error(void **state) {
    static const sql_case cases[] = {
        {"FROM rl_rows(15)", "error: the kernels have no such rows"},
        {"FROM rl_rows(1)", "error: the kernels have no such rows"},
        {"FROM rl_results(0)", "error: the kernels have no such rows"},
        {"FROM rl_rows(-1)", "error: the kernels have no such rows"},
        {"FROM rl_rows(NULL)", "error: the kernels have no such rows"},
        {"SELECT rl_locate(0, 0)", "error: there is no set of series 0"},
        {"SELECT rl_locate(1, 0)", "error: the series have keys of 1 parts, not 0"},
        {"SELECT rl_locate(range, 0, 'a') FROM range(2)",
         "error: the set of series must be the same number in every row"},
        {"SELECT rl_locate(13, 0)", "error: rl_locate found 1e+30, which is no BIGINT"},
        {"SELECT rl_sink(0, 0, 0)", "error: rl_sink is for racklens's own use"},
    };
    load_examples(*state);
    expect_answers(*state, cases, RL_COUNT_OF(cases));
}

static void a_failed_load_can_be_followed_by_another(void **state) {
    const char *value = "CASE WHEN range < 90000 THEN 1 ELSE error('bad cell') END";
    rl_samples_query query = {.from = "range(100000)", .time = "range", .values = {&value, 1}};
    const rl_flow *flow;
    rl_error err;
    assert_int_equal(rl_db_hold(&flow, *state, &query, &err), RL_ERR_INPUT);
    assert_string_equal(err.message, "bad cell");
    load(*state, "(SELECT 1 AS t, 2 AS v)", NULL, 0, 0);
    expect_answer(*state, "SELECT _c1, _c2 FROM rl_rows(0)", "1 2.0");
}

/* Hashes of the row number serve as seeded random numbers. `n` is a counter just under 2^64 that
 * wraps, with a reset now and then, and (v, r) is that counter as the kernels take it. */
static void make_samples(rl_db *db, rl_arena *arena, int seed, int rows) {
    execute(db, rl_format(arena,
                          "CREATE OR REPLACE MACRO pick(i, salt, bound) AS "
                          "(hash(i * 1000 + %d * 10 + salt) %% bound::UBIGINT)::BIGINT",
                          seed));
    execute(db,
            rl_format(arena,
                      "CREATE OR REPLACE TABLE samples AS "
                      "SELECT [NULL, '', 'n1', 'node-1.example.org'][1 + pick(i, 0, 4)] AS k0, "
                      "  [NULL, 'x'][1 + pick(i, 1, 2)] AS k1, "
                      "  CASE WHEN pick(i, 2, 50) = 0 THEN pick(i, 3, %d) ELSE i END // 2 AS t, "
                      "  nullif(pick(i, 4, 100), 0) AS gauge, "
                      "  CASE WHEN pick(i, 5, 200) = 0 THEN 1::HUGEINT << 62 ELSE "
                      "    ((1::HUGEINT << 64) + (t - %d // 4) * 100 + pick(i, 6, 50)) %% "
                      "    (1::HUGEINT << 64) END AS n, "
                      "  n::DOUBLE AS v, (n - v::HUGEINT)::DOUBLE AS r "
                      "FROM range(%d) rows(i)",
                      rows, rows, rows));
}

static void expect_same_rows(rl_db *db, rl_arena *arena, const char *a, const char *b) {
    expect_answer(db,
                  rl_format(arena,
                            "WITH a AS MATERIALIZED (%s), b AS MATERIALIZED (%s) "
                            "SELECT (SELECT count(*) > 0 FROM a), count(*) FROM "
                            "((FROM a EXCEPT ALL FROM b) UNION ALL (FROM b EXCEPT ALL FROM a))",
                            a, b),
                  "true 0");
}

static void check_gauges(rl_db *db, rl_arena *arena, int set) {
    load(db, "(SELECT k0, k1, t, gauge AS v FROM samples)", NULL, 2, 0);
    execute(db, "CREATE OR REPLACE TABLE points AS SELECT k0, k1, t, "
                "sum(gauge)::DOUBLE / count(gauge) AS v FROM samples WHERE gauge IS NOT NULL "
                "GROUP BY ALL");
    expect_same_rows(db, arena, rl_format(arena, "SELECT * EXCLUDE (_c2) FROM rl_rows(%d)", set),
                     "FROM points");
    expect_same_rows(db, arena, rl_format(arena, "FROM rl_rows(%d)", set + 2),
                     "SELECT k0, k1, t, lead(t) OVER w AS t1, lead(v) OVER w FROM points "
                     "WINDOW w AS (PARTITION BY k0, k1 ORDER BY t) QUALIFY t1 IS NOT NULL");

    /* Each probe looks at every time within its window. */
    execute(db, "CREATE OR REPLACE TABLE probes AS "
                "SELECT rowid AS id, k1, k0, t + 2 AS t FROM samples WHERE rowid % 40 = 0");
    expect_same_rows(
        db, arena,
        rl_format(arena, "SELECT id, rl_interpolate(%d, 5, t, k0, k1) FROM probes", set + 1),
        "SELECT id, CASE WHEN t0 < t1 THEN v0 + (v1 - v0) * ((t - t0) / (t1 - t0)) "
        "  ELSE coalesce(v0, v1) END "
        "FROM (SELECT id, p.t, "
        "    max(s.t) FILTER (d <= 0) AS t0, arg_max(s.v, s.t) FILTER (d <= 0) AS v0, "
        "    min(s.t) FILTER (d >= 0) AS t1, arg_min(s.v, s.t) FILTER (d >= 0) AS v1 "
        "  FROM (FROM probes, range(-4, 5) offsets(d)) p LEFT JOIN points s ON s.t = p.t + d "
        "    AND s.k0 IS NOT DISTINCT FROM p.k0 AND s.k1 IS NOT DISTINCT FROM p.k1 "
        "  GROUP BY id, p.t)");
}

/* Exact integers decide. Rises too large for a double to hold count only as being large. */
static void check_counters(rl_db *db, rl_arena *arena, int set) {
    load(db, "samples", "r", 1, 0x1p64);
    expect_same_rows(
        db, arena,
        rl_format(arena, "SELECT _c0, _c1, _c2, least(_c3, 1e15) FROM rl_rows(%d)", set + 2),
        "SELECT k0, t, t1, CASE WHEN rise >= 0 THEN least(rise::DOUBLE, 1e15) "
        "  WHEN rise + (1::HUGEINT << 64) < 1::HUGEINT << 63 "
        "  THEN least((rise + (1::HUGEINT << 64))::DOUBLE, 1e15) END AS v "
        "FROM (SELECT k0, t, lead(t) OVER w AS t1, lead(n) OVER w - n AS rise "
        "  FROM (SELECT k0, t, max(n) AS n FROM samples GROUP BY ALL) "
        "  WINDOW w AS (PARTITION BY k0 ORDER BY t)) WHERE v IS NOT NULL");
}

/* The last size spans two of DuckDB's row groups, so that it is read on several threads. */
static void functions_agree_with_plain_sql(void **state) {
    static const int sizes[] = {40, 300, 5000, 140000};
    rl_arena arena = {0};
    for (int i = 0; i < (int)RL_COUNT_OF(sizes); i++) {
        make_samples(*state, &arena, i, sizes[i]);
        check_gauges(*state, &arena, 6 * i);
        check_counters(*state, &arena, 6 * i + 3);
    }
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        db_test(functions_give_the_examples),
        db_test(misuse_is_an_error),
        db_test(a_failed_load_can_be_followed_by_another),
        db_test(functions_agree_with_plain_sql),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
