#include "ingest/points.h"
#include "store/storing.h"

static rl_points_outcome outcome;

static rl_status ingest(rl_store *store, const char *lines, rl_points_options options) {
    return rl_ingest_points(&outcome, store, rl_slice_of(lines), &options, &failure);
}

static rl_store_tables tables_in(folder *f) {
    rl_snapshot *snapshot = take_snapshot(f);
    rl_store_tables tables = rl_schema_tables(&f->arena, snapshot->manifest);
    rl_snapshot_close(snapshot);
    return tables;
}

/* The table's only row. */
static rl_stored_value stored(folder *f, const char *table, const char *column) {
    rl_snapshot *snapshot = take_snapshot(f);
    const rl_lookup *lookup = look_in(snapshot, table);
    found_rows rows = rows_of(lookup);
    assert_int_equal(rows.count, 1);
    rl_stored_value cell = cell_of(lookup, rows.items, column);
    cell.text.data = cell.type == RL_STORED_TEXT ? rl_copy(&f->arena, cell.text) : "";
    rl_snapshot_close(snapshot);
    return cell;
}

static void values_keep_their_types_and_every_bit(void **state) {
    static const struct {
        const char *column;
        rl_cell_type type;
        uint64_t word;
    } expected[] = {
        {"least", RL_STORED_INTEGER, (uint64_t)INT64_MIN},
        {"most", RL_STORED_UNSIGNED, UINT64_MAX},
        {"half", RL_STORED_REAL, UINT64_C(0x3FE0000000000000)},
        {"on", RL_STORED_INTEGER, 1},
        {"blank", RL_STORED_NOTHING, 0},
        {"time_", RL_STORED_INTEGER, 3},
        {"time", RL_STORED_TIME, 7},
    };
    rl_store *store = open_store(*state, (rl_store_options){0});
    OK(ingest(store,
              "m,host=a\\ b least=-9223372036854775808i,most=18446744073709551615u,half=.5,"
              "on=true,blank=\"\",time=3i,said=\"x \\\"y\\\"\"",
              (rl_points_options){.now_us = 7}));
    for (size_t i = 0; i < RL_COUNT_OF(expected); i++) {
        rl_stored_value cell = stored(*state, "m", expected[i].column);
        assert_int_equal(cell.type, expected[i].type);
        assert_int_equal(cell.word, expected[i].word);
    }
    assert_string_equal(stored(*state, "m", "said").text.data, "x \"y\"");
    assert_string_equal(stored(*state, "m", "node").text.data, "a b");
    rl_store_close(store);
}

static void times_follow_the_precision(void **state) {
    static const struct {
        const char *line;
        int64_t precision_ns, time_us;
    } cases[] = {
        {"a v=1 1999", 0, 1},
        {"b v=1 -1", 0, -1},
        {"c v=1 1700000000", 1000000000, 1700000000000000},
        {"d v=1 1700000000123", RL_PRECISION_BY_SIZE, 1700000000123000},
    };
    rl_store *store = open_store(*state, (rl_store_options){0});
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        OK(ingest(store, cases[i].line,
                  (rl_points_options){.precision_ns = cases[i].precision_ns}));
        assert_int_equal(stored(*state, (char[]){*cases[i].line, 0}, "time").word,
                         cases[i].time_us);
    }
    rl_store_close(store);
}

static void a_bad_line_costs_only_itself_and_the_first_is_named(void **state) {
    static const char *const bad[] = {
        "bad",          "bad v=",       "bad v=1,w=1e999", "bad v=18446744073709551616u",
        "bad v=1 soon", "bad v=\"open", "bad,t=\xFF v=1",  "bad v=1 1700000000000000000",
    };
    folder *f = *state;
    rl_store *store = open_store(f, (rl_store_options){0});
    for (size_t i = 0; i < RL_COUNT_OF(bad); i++) {
        const char *lines = rl_format(&f->arena, "# note\n%s\ngood v=%zui 1\nworse", bad[i], i);
        rl_points_options options = {.precision_ns = 1000000000, .lines_before = 10};
        assert_int_equal(ingest(store, lines, options), RL_ERR_INPUT);
        assert_int_equal(outcome.refusal, RL_REFUSED_MALFORMED);
        assert_int_equal(outcome.bad_lines, 2);
        assert_memory_equal(failure.message, "line 12: ", 9);
        assert_int_equal(stored(f, "good", "v").word, i);
    }
    assert_int_equal(tables_in(f).count, 1);
    rl_store_close(store);
}

static void a_writer_speaks_only_for_its_own_nodes(void **state) {
    static const char *const foreign[] = {"m,host=n1 v=1\nm,host=n2 v=1", "m v=1", "m,rack=n1 v=1"};
    folder *f = *state;
    rl_store *store = open_store(f, (rl_store_options){0});
    rl_index allowed = {0};
    rl_index_add(&allowed, &f->arena, rl_slice_of("n1"));
    rl_points_options options = {.allowed_nodes = &allowed};
    for (size_t i = 0; i < RL_COUNT_OF(foreign); i++) {
        assert_int_equal(ingest(store, foreign[i], options), RL_ERR_INPUT);
        assert_int_equal(outcome.refusal, RL_REFUSED_FORBIDDEN);
    }
    assert_int_equal(tables_in(f).count, 0);
    OK(ingest(store, "m,host=n1,node=n2 v=1", options));
    assert_string_equal(stored(f, "m", "node").text.data, "n1");
    rl_store_close(store);
}

static void a_write_past_a_limit_leaves_nothing_behind(void **state) {
    static const char *const excessive[] = {
        "a,host=n1 v=2i\nb v=1\nc v=1",
        "a,host=n1 v=2i,w=1,x=1",
        "a,host=n1 v=2i\na,host=n2 v=1\na,host=n3 v=1\na,host=n4 v=1",
    };
    folder *f = *state;
    rl_store *store =
        open_store(f, (rl_store_options){.most_tables = 2, .most_columns = 4, .most_series = 3});
    OK(ingest(store, "a,host=n1 v=1i", (rl_points_options){0}));
    for (size_t i = 0; i < RL_COUNT_OF(excessive); i++) {
        assert_int_equal(ingest(store, excessive[i], (rl_points_options){0}), RL_ERR_INPUT);
        assert_int_equal(outcome.refusal, RL_REFUSED_PAST_LIMIT);
        assert_int_equal(stored(f, "a", "v").word, 1);
        assert_int_equal(tables_in(f).count, 1);
        assert_int_equal(rl_store_activity_of(store).series, 1);
    }
    OK(ingest(store, "a,host=n8 v=1,y=1\nd v=1", (rl_points_options){0}));
    rl_store_close(store);
}

static void a_write_has_rows_of_a_bounded_number_of_days(void **state) {
    folder *f = *state;
    rl_store *store = open_store(f, (rl_store_options){0});
    rl_text lines = {.arena = &f->arena};
    for (int day = 0; day <= RL_MOST_BLOCKS; day++)
        rl_text_add(&lines, "m v=1 %d\n", day * 86400);
    rl_points_options options = {.precision_ns = 1000000000};
    assert_int_equal(ingest(store, rl_text_get(&lines), options), RL_ERR_INPUT);
    assert_int_equal(outcome.refusal, RL_REFUSED_PAST_LIMIT);
    OK(ingest(store, strchr(rl_text_get(&lines), '\n'), options));
    assert_int_equal(outcome.rows, RL_MOST_BLOCKS);
    rl_store_close(store);
}

static void a_scrape_is_filed_under_its_target(void **state) {
    rl_store *store = open_store(*state, (rl_store_options){0});
    OK(ingest(store, "# TYPE pump_flow gauge\npump_flow 2.5 1700000000123\npump_idle NaN\n",
              (rl_points_options){RL_POINTS_PROMETHEUS, .node = "n7"}));
    assert_int_equal(outcome.rows, 1);
    const char *table = tables_in(*state).items[0]->name;
    assert_string_equal(stored(*state, table, "node").text.data, "n7");
    assert_int_equal(stored(*state, table, "time").word, 1700000000123000);
    rl_store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(values_keep_their_types_and_every_bit),
        folder_test(times_follow_the_precision),
        folder_test(a_bad_line_costs_only_itself_and_the_first_is_named),
        folder_test(a_writer_speaks_only_for_its_own_nodes),
        folder_test(a_write_past_a_limit_leaves_nothing_behind),
        folder_test(a_write_has_rows_of_a_bounded_number_of_days),
        folder_test(a_scrape_is_filed_under_its_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
