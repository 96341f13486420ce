/* Jobs' records, sent in any order and many times over, against the rule in store/table.h. */
#include "store/storing.h"

/* Start 0 is none. A job with several has been requeued. */
enum { JOBS = 300, STARTS = 3, STEPS = 120 };

#define HOUR_US (3600 * RL_SECOND_US)

typedef struct run {
    int64_t version; /* 0 until it is written */
    int64_t end_us;  /* 0 while it has not ended */
    bool has_note, is_met;
} run;

static uint64_t seed = 1;
static run runs[JOBS][STARTS];

static size_t roll(size_t sides) {
    return next_random(&seed) % sides;
}

static int64_t submitted(size_t job) {
    return 19000 * RL_DAY_US + (int64_t)job * HOUR_US / 4;
}

static int64_t started(size_t job, size_t start) {
    return submitted(job) + (int64_t)start * 20 * HOUR_US;
}

static rl_stored_value moment(int64_t time_us) {
    return (rl_stored_value){time_us ? RL_STORED_TIME : RL_STORED_NOTHING,
                             .word = (uint64_t)time_us};
}

static void add_record(rl_intake *intake, size_t job, int64_t version) {
    char name[24];
    size_t start = roll(2) ? 0 : roll(STARTS);
    int64_t end_us = roll(2) ? started(job, start) + (int64_t)roll(40) * HOUR_US : 0;
    run sent = {version, end_us, .has_note = roll(2)};
    snprintf(name, sizeof name, "%zu", job);
    rl_intake_table *table = begin_row(intake, "jobs", submitted(job));
    set(table, "job", RL_FIELD_KEY, text(name));
    set(table, "start", RL_FIELD_START, moment(start ? started(job, start) : 0));
    set(table, "end", RL_FIELD_END, moment(sent.end_us));
    set(table, "version", RL_FIELD_VALUE, integer(version));
    set(table, "note", RL_FIELD_VALUE, text(sent.has_note ? "waiting for nodes" : ""));
    if (sent.end_us || !runs[job][start].end_us)
        runs[job][start] = sent;
}

static bool stands(size_t job, size_t start) {
    return runs[job][start].version && (start || (!runs[job][1].version && !runs[job][2].version));
}

static bool overlaps(const rl_lookup *lookup, size_t job, size_t start) {
    int64_t end_us = runs[job][start].end_us;
    return started(job, start) < lookup->to_us && (!end_us || end_us >= lookup->from_us);
}

/* A row outside the times may come too, but only ever in its last version. */
static void check(const rl_lookup *lookup, size_t chosen) {
    found_rows found = rows_of(lookup);
    RL_EACH (row, found) {
        size_t job = strtoul(cell_of(lookup, row, "job").text.data, NULL, 10);
        rl_stored_value start_cell = cell_of(lookup, row, "start");
        size_t start = !start_cell.type ? 0 : (int64_t)start_cell.word == started(job, 1) ? 1 : 2;
        run *modelled = &runs[job][start];
        assert_true(stands(job, start) && !modelled->is_met && (chosen == JOBS || job == chosen));
        assert_int_equal(cell_of(lookup, row, "version").word, modelled->version);
        assert_int_equal(cell_of(lookup, row, "end").word, modelled->end_us);
        assert_int_equal(cell_of(lookup, row, "note").type != 0, modelled->has_note);
        modelled->is_met = true;
    }
    for (size_t job = 0; job < JOBS; job++)
        for (size_t start = 0; start < STARTS; start++) {
            if (stands(job, start) && overlaps(lookup, job, start) &&
                (chosen == JOBS || job == chosen))
                assert_true(runs[job][start].is_met);
            runs[job][start].is_met = false;
        }
}

static void check_several_ways(folder *f) {
    rl_snapshot *snapshot = take_snapshot(f);
    rl_lookup *lookup = look_in(snapshot, "jobs");
    check(lookup, JOBS);
    for (int i = 0; i < 3; i++) {
        lookup->from_us = submitted(0) + (int64_t)roll(170) * HOUR_US;
        lookup->to_us = lookup->from_us + (int64_t)roll(9) * HOUR_US + 1;
        check(lookup, JOBS);
    }
    size_t job = roll(JOBS);
    only(lookup, "job", (rl_strings){&(const char *){rl_format(&f->arena, "%zu", job)}, 1});
    check(lookup, job);
    rl_snapshot_close(snapshot);
}

static void each_run_of_a_job_is_its_most_advanced_record(void **state) {
    folder *f = *state;
    rl_store *store = open_store(f, (rl_store_options){0});
    rl_intake *intake = rl_intake_create();
    int64_t version = 0;
    for (size_t step = 1; step <= STEPS; step++) {
        size_t near = roll(JOBS - 30);
        for (size_t records = 1 + roll(25); records--;)
            add_record(intake, near + roll(30), ++version);
        flush(store, intake);
        if (roll(2) || step == STEPS)
            seal(f, store);
        if (step % 5 == 0)
            compact(f, store, step % 60 ? RL_COMPACT_WHAT_IS_DUE : RL_COMPACT_ALL);
        check_several_ways(f);
    }
    assert_true(rl_store_activity_of(store).compactions > 8);
    rl_intake_destroy(intake);
    rl_store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {folder_test(each_run_of_a_job_is_its_most_advanced_record)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
