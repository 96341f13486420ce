/* Random writes, upkeep and look-ups of samples, against an array that holds each cell's last
 * value. */
#include "store/storing.h"

enum { FIELDS = 6, LONGEST_NAME = 24 };

static const char *const FIELD_NAMES[FIELDS] = {"any", "whole", "real", "count", "word", "late"};

/* Node 0 and CPU 0 stand for a row without that key, and tick 0 for one without a time. */
typedef struct shape {
    size_t nodes, cpus, ticks;
    int64_t first_us, step_us;
} shape;

typedef struct modelled_row {
    rl_stored_value cells[FIELDS];
    bool is_written, is_met;
} modelled_row;

typedef struct trial {
    folder *folder;
    shape shape;
    uint64_t seed;
    rl_store *stores[2]; /* as two processes would have them */
    rl_intake *intake;
    modelled_row *rows;
    size_t writes;
    size_t most_slabs, most_groups;
    int64_t highest_level; /* short of the final one */
} trial;

static size_t roll(trial *t, size_t sides) {
    return next_random(&t->seed) % sides;
}

static size_t size_of(const trial *t) {
    return t->shape.nodes * t->shape.cpus * t->shape.ticks;
}

static int64_t time_of(const trial *t, size_t tick) {
    return tick ? t->shape.first_us + (int64_t)tick * t->shape.step_us : RL_NO_CLOCK;
}

static const char *name_of(char *out, size_t number) {
    snprintf(out, LONGEST_NAME, "n%zu", number);
    return number ? out : "";
}

static size_t number_in(rl_stored_value key) {
    return key.type ? strtoul(key.text.data + 1, NULL, 10) : 0;
}

/* Writing */

static rl_stored_value random_value(trial *t, size_t field) {
    static const char *const words[] = {"a", "idle", "7", "é\"/..",
                                        "a rather longer piece of text"};
    static const int64_t edges[] = {
        INT64_MIN,        INT64_MAX, (INT64_C(1) << 53) + 1, -(INT64_C(1) << 53) - 1,
        INT64_C(1) << 53, -1};
    static const double reals[] = {0.0, -0.0, 0.1, -2.5, 5e-324, 1.7976931348623157e308, 3};
    rl_stored_value small = integer((int64_t)roll(t, 1000));
    rl_stored_value edge = integer(edges[roll(t, RL_COUNT_OF(edges))]);
    rl_stored_value real = rl_stored_real(reals[roll(t, RL_COUNT_OF(reals))]);
    rl_stored_value huge = {RL_STORED_UNSIGNED, .word = UINT64_MAX - roll(t, 9)};
    rl_stored_value word = text(words[roll(t, RL_COUNT_OF(words))]);
    rl_stored_value any[] = {small, edge, real, huge, word};
    bool has_changed = t->writes > 8 && roll(t, 2);
    rl_stored_value own[FIELDS] = {any[roll(t, RL_COUNT_OF(any))],
                                   roll(t, 20) ? small : edge,
                                   has_changed   ? real
                                   : roll(t, 30) ? small
                                                 : edge,
                                   has_changed   ? huge
                                   : roll(t, 30) ? small
                                                 : edge,
                                   word,
                                   real};
    return own[field];
}

/* The second key, and one field after another, appear only in later writes. */
static void add_row(trial *t, size_t position) {
    char name[LONGEST_NAME];
    size_t tick = position % t->shape.ticks;
    size_t cpu = t->writes < 3 ? 0 : position / t->shape.ticks % t->shape.cpus;
    size_t node = position / t->shape.ticks / t->shape.cpus;
    modelled_row *row = &t->rows[(node * t->shape.cpus + cpu) * t->shape.ticks + tick];
    rl_intake_table *table = begin_row(t->intake, "samples", time_of(t, tick));
    set(table, "node", RL_FIELD_KEY, text(name_of(name, node)));
    if (cpu)
        set(table, "cpu", RL_FIELD_KEY, text(name_of(name, cpu)));
    size_t fields = t->writes + 2 < FIELDS ? t->writes + 2 : FIELDS;
    for (size_t cells = 1 + roll(t, fields); cells--;) {
        size_t field = roll(t, fields);
        set(table, FIELD_NAMES[field], RL_FIELD_VALUE, row->cells[field] = random_value(t, field));
    }
    row->is_written = true;
}

/* Some are sent again, as by a writer that heard no reply. */
static void send(trial *t) {
    if (!roll(t, 5))
        OK(rl_store_write(&(rl_refusal){0}, t->stores[roll(t, 2)], t->intake, &failure));
    flush(t->stores[roll(t, 2)], t->intake);
    t->writes++;
}

static void write_some(trial *t, size_t most_rows) {
    for (size_t rows = 1 + roll(t, most_rows); rows--;)
        add_row(t, roll(t, size_of(t)));
    send(t);
}

/* Checking */

static long double size_in(rl_stored_value value) {
    double real;
    memcpy(&real, &value.word, sizeof real);
    return value.type == RL_STORED_REAL      ? (long double)real
           : value.type == RL_STORED_INTEGER ? (long double)(int64_t)value.word
                                             : (long double)value.word;
}

/* An integer may come back in a wider type, but never as another number. */
static void expect_cell(rl_stored_value found, rl_stored_value written) {
    if (written.type == RL_STORED_INTEGER) {
        assert_in_range(found.type, RL_STORED_REAL, RL_STORED_UNSIGNED);
        assert_true(size_in(found) == size_in(written));
        return;
    }
    assert_int_equal(found.type, written.type);
    assert_int_equal(found.word, written.word);
    assert_true(!found.type || rl_slice_equal(found.text, written.text));
}

static bool is_wanted(const trial *t, const rl_lookup *lookup, size_t position) {
    char name[LONGEST_NAME];
    int64_t time_us = time_of(t, position % t->shape.ticks);
    size_t series = position / t->shape.ticks;
    RL_EACH (test, lookup->tests) {
        bool is_node = rl_equal(test->key->name, "node");
        name_of(name, is_node ? series / t->shape.cpus : series % t->shape.cpus);
        if (rl_index_find(test->members, rl_slice_of(name)) == test->members->names.count)
            return false;
    }
    return time_us == RL_NO_CLOCK || (time_us >= lookup->from_us && time_us < lookup->to_us);
}

static void narrow(trial *t, rl_lookup *lookup, const char *key, size_t members) {
    rl_arena *arena = &lookup->snapshot->arena;
    rl_strings names = {0};
    for (size_t count = 1 + roll(t, 3); count--;)
        RL_PUSH(arena, &names, rl_format(arena, "n%zu", 1 + roll(t, members)));
    if (roll(t, 2) && rl_table_field(lookup->table, key))
        only(lookup, key, names);
}

static void note_layout(trial *t, const rl_lookup *lookup) {
    rl_slab_list slabs = slabs_of(lookup);
    size_t of_day = 0;
    RL_EACH (slab, slabs) {
        of_day = slab != slabs.items && slab[-1].day == slab->day ? of_day + 1 : 1;
        t->most_slabs = of_day > t->most_slabs ? of_day : t->most_slabs;
        RL_EACH (piece, slab->pieces) {
            const rl_store_segment *s = piece->segment;
            if (s && s->groups.count > t->most_groups)
                t->most_groups = s->groups.count;
            if (s && s->level > t->highest_level && s->level != RL_LEVEL_FINAL)
                t->highest_level = s->level;
        }
    }
}

static void check(trial *t, bool narrows) {
    rl_snapshot *snapshot = take_snapshot(t->folder);
    rl_lookup *lookup = look_in(snapshot, "samples");
    if (narrows && roll(t, 3)) {
        lookup->from_us = time_of(t, 1 + roll(t, t->shape.ticks)) + (int64_t)roll(t, 2);
        lookup->to_us = lookup->from_us + (int64_t)roll(t, t->shape.ticks / 2) * t->shape.step_us;
    }
    if (narrows) {
        narrow(t, lookup, "node", t->shape.nodes);
        narrow(t, lookup, "cpu", t->shape.cpus);
    }
    note_layout(t, lookup);
    found_rows found = rows_of(lookup);
    RL_EACH (row, found) {
        size_t tick = row->clock == RL_NO_CLOCK
                          ? 0
                          : (size_t)((row->clock - t->shape.first_us) / t->shape.step_us);
        size_t series = number_in(cell_of(lookup, row, "node")) * t->shape.cpus +
                        number_in(cell_of(lookup, row, "cpu"));
        assert_int_equal(row->clock, time_of(t, tick));
        assert_in_range(series * t->shape.ticks + tick, 0, size_of(t) - 1);
        modelled_row *modelled = &t->rows[series * t->shape.ticks + tick];
        assert_false(modelled->is_met);
        modelled->is_met = true;
        for (size_t field = 0; field < FIELDS; field++)
            expect_cell(cell_of(lookup, row, FIELD_NAMES[field]), modelled->cells[field]);
    }
    for (size_t i = 0; i < size_of(t); i++) {
        assert_int_equal(t->rows[i].is_met, t->rows[i].is_written && is_wanted(t, lookup, i));
        t->rows[i].is_met = false;
    }
    assert_int_equal(snapshot->damage.count, 0);
    rl_snapshot_close(snapshot);
}

/* Trials */

static trial begin(folder *f, shape form, uint64_t seed) {
    trial t = {f, form, seed, .intake = rl_intake_create()};
    t.rows = RL_NEW_ARRAY(&f->arena, modelled_row, size_of(&t));
    for (size_t i = 0; i < 2; i++)
        t.stores[i] = open_store(f, (rl_store_options){.seal_bytes = 64 << 10});
    write_some(&t, 9);
    return t;
}

static void act(trial *t, size_t most_rows) {
    size_t dice = roll(t, 100);
    rl_store **store = &t->stores[roll(t, 2)];
    write_some(t, most_rows);
    if (dice < 55)
        seal(t->folder, *store);
    if (dice % 4 == 0)
        compact(t->folder, *store, dice == 40 ? RL_COMPACT_ALL : RL_COMPACT_WHAT_IS_DUE);
    if (dice >= 95) {
        rl_store_close(*store);
        *store = open_store(t->folder, (rl_store_options){.seal_bytes = 2000});
    }
}

static void end(trial *t) {
    check(t, false);
    seal(t->folder, t->stores[0]);
    compact(t->folder, t->stores[1], RL_COMPACT_ALL);
    check(t, false);
    for (int i = 0; i < 8; i++)
        check(t, true);
    rl_store_close(t->stores[0]);
    rl_store_close(t->stores[1]);
    rl_intake_destroy(t->intake);
}

/* Its days lie on both sides of 1970, and some of its times are at midnight. */
static void a_small_table_agrees_with_its_model_at_every_step(void **state) {
    trial t = begin(*state, (shape){12, 3, 24, -RL_DAY_US * 3 / 2, RL_DAY_US / 8}, 1);
    for (int step = 0; step < 200; step++) {
        act(&t, 12);
        check(&t, false);
        check(&t, true);
    }
    assert_true(t.highest_level >= 2);
    end(&t);
}

static void try_large(folder *f, shape form) {
    trial t = begin(f, form, 2);
    for (int step = 0; step < 3; step++)
        write_some(&t, 50);
    for (size_t i = 0; i < size_of(&t); i++)
        add_row(&t, i);
    send(&t);
    seal(f, t.stores[0]);
    for (int step = 0; step < 12; step++) {
        act(&t, 800);
        check(&t, true);
    }
    end(&t);
    assert_true(t.most_groups >= 4 && t.most_slabs >= 3);
}

static void many_series_agree_across_row_groups_and_slabs(void **state) {
    try_large(*state, (shape){150, 2, 250, 19000 * RL_DAY_US, 10 * RL_SECOND_US});
}

static void a_node_that_fills_several_row_groups_agrees_too(void **state) {
    try_large(*state, (shape){3, 2, 17000, 19000 * RL_DAY_US, RL_SECOND_US});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        folder_test(a_small_table_agrees_with_its_model_at_every_step),
        folder_test(many_series_agree_across_row_groups_and_slabs),
        folder_test(a_node_that_fills_several_row_groups_agrees_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
