/* Which questions of a store are answered without SQL, and how much of the store they read. */
#include "catalog/catalog.h"
#include "db/supply.h"
#include "engine/session.h"
#include "store/intake.h"
#include "store/segment.h"
#include "store/upkeep.h"

#include <setjmp.h>

#include <cmocka.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

/* Each job has two nodes for ten minutes, and each node's power is its number. */
enum { NODES = 200, MINUTES = 600, START_S = 1709251200, JOB_MINUTES = 10, JOBS = 50 };

static char folder[] = "/tmp/racklens-direct-XXXXXX";
static rl_arena arena;
static rl_catalog *catalog;
static rl_error err;

static size_t field(rl_intake_table *table, const char *name, rl_field_role role,
                    const char *meaning) {
    size_t position = rl_intake_field(table, rl_slice_of(name), role);
    rl_intake_description(table)->fields.items[position].meaning = meaning;
    return position;
}

static int64_t at_minute(int minute) {
    return (START_S + 60 * (int64_t)minute) * RL_SECOND_US;
}

static rl_stored_value text(const char *words) {
    return rl_stored_text(rl_slice_of(words));
}

static void add_samples(rl_intake_table *t) {
    size_t time = field(t, "time", RL_FIELD_CLOCK, "{domain: time}");
    size_t node = field(t, "node", RL_FIELD_KEY, "{domain: node}");
    size_t power = field(t, "w", RL_FIELD_VALUE, "{value: power}");
    size_t sent = field(t, "sent", RL_FIELD_VALUE, "{value: bytes_sent, as: counter}");
    for (int n = 0; n < NODES; n++)
        for (int minute = 0; minute < MINUTES; minute++) {
            rl_intake_begin_row(t, time, at_minute(minute));
            rl_intake_set(t, node, text(rl_format(&arena, "n%03d", n)));
            rl_intake_set(t, power, rl_stored_real(n));
            rl_intake_set(t, sent, rl_stored_real(60.0 * n * minute));
        }
}

static void add_jobs(rl_intake_table *t) {
    size_t filed = field(t, "filed", RL_FIELD_CLOCK, "null");
    size_t job = field(t, "job", RL_FIELD_KEY, "{domain: job}");
    size_t nodes = field(t, "nodes", RL_FIELD_VALUE, "{domain: node, as: list}");
    size_t edges[] = {field(t, "start", RL_FIELD_START, "{domain: time, as: start}"),
                      field(t, "end", RL_FIELD_END, "{domain: time, as: end}")};
    for (int j = 0; j < JOBS; j++) {
        rl_intake_begin_row(t, filed, at_minute(JOB_MINUTES * j));
        rl_intake_set(t, job, text(rl_format(&arena, "%d", j)));
        rl_intake_set(t, nodes, text(rl_format(&arena, "n[%03d-%03d]", 2 * j, 2 * j + 1)));
        for (int e = 0; e < 2; e++)
            rl_intake_set(t, edges[e],
                          (rl_stored_value){RL_STORED_TIME,
                                            .word = (uint64_t)at_minute(JOB_MINUTES * (j + e))});
    }
}

static int set_up(void **state) {
    (void)state;
    rl_store *store = NULL;
    if (!mkdtemp(folder) ||
        rl_store_open(&store, folder, &(rl_store_options){.creates = true}, &err) != RL_OK)
        return -1;
    rl_intake *intake = rl_intake_create();
    add_samples(rl_intake_table_named(intake, rl_slice_of("bmc")));
    add_jobs(rl_intake_table_named(intake, rl_slice_of("jobs")));
    static atomic_bool never;
    rl_upkeep upkeep = {store, true, &never, .arena = &arena};
    bool is_filled = rl_store_write(&(rl_refusal){0}, store, intake, &err) == RL_OK &&
                     rl_store_seal(&upkeep, 0, &err) == RL_OK;
    rl_intake_destroy(intake);
    rl_store_close(store);
    return is_filled && rl_catalog_open_store(&catalog, folder, NULL, &err) == RL_OK ? 0 : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static int tear_down(void **state) {
    (void)state;
    rl_catalog_destroy(catalog);
    rl_arena_release(&arena);
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

typedef struct outcome {
    bool is_direct;
    size_t rows;
    double last; /* the first row's last cell */
    size_t rows_read;
} outcome;

static outcome ask(rl_strings words) {
    rl_plan *plan = NULL;
    rl_answer *answer = NULL;
    rl_cursor *cursor = NULL;
    assert_int_equal(rl_plan_create(&plan, catalog, words, NULL, &err), RL_OK);
    assert_int_equal(rl_engine_run(&answer, plan, &(rl_engine_options){.only_cursor = true}, &err),
                     RL_OK);
    rl_plan_destroy(plan);
    assert_int_equal(rl_answer_cursor(&cursor, answer, &err), RL_OK);
    outcome found = {.is_direct = answer->rows};
    for (const rl_cell *row; cursor->next(&row, cursor, &err) == RL_OK && row; found.rows++)
        found.last = found.rows ? found.last : row[cursor->fields.count - 1].number;
    RL_EACH (offer, rl_db_workspace(answer->db)->offers)
        found.rows_read +=
            offer->kind == RL_OFFER_SUPPLY ? ((const rl_supply *)offer->object)->rows : 0;
    rl_answer_destroy(answer);
    return found;
}

static void expect(rl_strings words, bool is_direct, size_t rows, double last) {
    outcome found = ask(words);
    assert_int_equal(found.is_direct, is_direct);
    assert_int_equal(found.rows, rows);
    assert_float_equal(found.last, last, 1e-6);
}

static void usual_questions_need_no_sql(void **state) {
    (void)state;
    expect(RL_STRINGS("min(power)", "power", "max(power)", "--by=time", "--every=1h"), true, 10,
           NODES - 1);
    expect(RL_STRINGS("r=rate(bytes_sent)", "--by=node", "--sort=-r", "--limit=3"), true, 3,
           NODES - 1);
    expect(RL_STRINGS("power", "--by=node,time", "--where=job=7"), true, (size_t)2 * JOB_MINUTES,
           14);
    expect(RL_STRINGS("power:kW", "--where=node=n010,n020"), true, 1, 0.015);
}

static void others_fall_back(void **state) {
    (void)state;
    expect(RL_STRINGS("p50(power)", "--where=node=n010"), false, 1, 10);
    expect(RL_STRINGS("power", "--where=node~n19*"), false, 1, 194.5);
    expect(RL_STRINGS("power", "--by=job"), false, JOBS, 0.5);
}

static void a_look_up_reads_one_row_group(void **state) {
    (void)state;
    size_t group = 2 * (size_t)RL_GROUP_ROWS;
    assert_int_equal(ask(RL_STRINGS("power")).rows_read, NODES * MINUTES);
    assert_in_range(ask(RL_STRINGS("power", "--where=node=n010")).rows_read, MINUTES, group);
    assert_in_range(ask(RL_STRINGS("power", "--where=job=7")).rows_read, MINUTES, group);
    assert_in_range(ask(RL_STRINGS("energy", "--by=job", "--where=job=7")).rows_read, MINUTES,
                    group);
    assert_int_equal(ask(RL_STRINGS("power", "--from=2024-03-02")).rows_read, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_questions_need_no_sql),
        cmocka_unit_test(others_fall_back),
        cmocka_unit_test(a_look_up_reads_one_row_group),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
