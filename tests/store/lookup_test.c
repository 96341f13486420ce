/* Look-ups touch only the pieces that they need. */
#include "store/storing.h"

#include <fcntl.h>
#include <unistd.h>

/* Each day has three row groups of whole nodes. A job has two neighbouring nodes for half a day. */
enum { DAYS = 3, NODES = 48, TICKS = 1024, ROWS_PER_DAY = NODES * TICKS };

#define STEP_US (RL_DAY_US / TICKS)
#define NAMES(...)                                                                                 \
    (rl_strings) {                                                                                 \
        (const char *[]){__VA_ARGS__}, RL_COUNT_OF(((const char *[]){__VA_ARGS__}))                \
    }

static int fill_store(void **state) {
    if (make_folder(state))
        return 1;
    rl_store *store = open_store(*state, (rl_store_options){0});
    rl_intake *intake = rl_intake_create();
    for (int tick = 0; tick < DAYS * TICKS; tick++)
        for (int node = 0; node < NODES; node++) {
            char name[32];
            snprintf(name, sizeof name, "n%02d", node);
            rl_intake_table *table = add_watts(intake, name, tick * STEP_US, node);
            snprintf(name, sizeof name, "j%d.%d", tick / (TICKS / 2), node / 2);
            set(table, "job", RL_FIELD_KEY, text(name));
            set(table, "volts", RL_FIELD_VALUE, integer(230));
        }
    flush(store, intake);
    seal(*state, store);
    write_watts(store, "n00", 10 * RL_DAY_US, 1);
    write_watts(store, "n00", 11 * RL_DAY_US, 1);
    rl_intake_destroy(intake);
    rl_store_close(store);
    return 0;
}

static void expect(const rl_lookup *lookup, size_t groups, size_t blocks, size_t rows) {
    rl_slab_list slabs = slabs_of(lookup);
    size_t pieces[2] = {0};
    RL_EACH (slab, slabs)
        RL_EACH (piece, slab->pieces)
            pieces[!piece->segment]++;
    assert_int_equal(pieces[0], groups);
    assert_in_range(pieces[1], 0, blocks);
    assert_int_equal(rows_of(lookup).count, rows);
}

static rl_lookup *between(rl_snapshot *snapshot, int64_t from_us, int64_t to_us) {
    rl_lookup *lookup = look_in(snapshot, "power");
    lookup->from_us = from_us;
    lookup->to_us = to_us;
    return lookup;
}

static void by_time(void **state) {
    rl_snapshot *s = take_snapshot(*state);
    expect(look_in(s, "power"), 3 * DAYS, 2, DAYS * ROWS_PER_DAY + 2);
    expect(between(s, RL_DAY_US, 2 * RL_DAY_US), 3, 0, ROWS_PER_DAY);
    expect(between(s, RL_DAY_US - STEP_US, RL_DAY_US + 1), 6, 0, 2 * NODES);
    expect(between(s, 5 * RL_DAY_US, 10 * RL_DAY_US), 0, 0, 0);
    expect(between(s, 11 * RL_DAY_US, INT64_MAX), 0, 1, 1);
    rl_snapshot_close(s);
}

static void by_node_and_job_in_any_combination(void **state) {
    rl_snapshot *s = take_snapshot(*state);
    rl_lookup *lookup = look_in(s, "power");
    only(lookup, "node", NAMES("n20", "n21", "absent"));
    expect(lookup, DAYS, 2, 2 * DAYS * TICKS);
    lookup->to_us = RL_DAY_US;
    expect(lookup, 1, 0, 2 * TICKS);
    only(lookup, "job", NAMES("j1.0"));
    expect(lookup, 0, 0, 0);

    lookup = look_in(s, "power");
    only(lookup, "job", NAMES("j3.10"));
    expect(lookup, 1, 2, TICKS);
    only(lookup, "node", NAMES("n21"));
    expect(lookup, 1, 2, TICKS / 2);
    lookup->from_us = 2 * RL_DAY_US;
    lookup->to_us = 3 * RL_DAY_US;
    expect(lookup, 0, 0, 0);
    rl_snapshot_close(s);
}

static void spoil(folder *f, const rl_stored_piece *piece, const rl_store_field *field) {
    int file = open(path_in(f, piece->segment->path), O_WRONLY | O_CLOEXEC);
    RL_EACH (column, piece->segment->columns) {
        off_t offset = column->start;
        for (size_t g = 0; g < piece->group; g++)
            offset += column->extents[g].bytes;
        if (!field || column->field == field->id)
            assert_int_equal(pwrite(file, "????", 4, offset), 4);
    }
    close(file);
}

/* It spoils the store, so it comes last. */
static void no_other_chunk_is_read(void **state) {
    rl_snapshot *s = take_snapshot(*state);
    rl_lookup *all = between(s, 0, DAYS * RL_DAY_US);
    rl_slab_list slabs = slabs_of(all);
    RL_EACH (slab, slabs)
        RL_EACH (piece, slab->pieces)
            spoil(*state, piece,
                  slab->day == 1 && piece->group == 1 ? rl_table_field(all->table, "volts") : NULL);

    rl_lookup *lookup = between(s, RL_DAY_US, 2 * RL_DAY_US);
    only(lookup, "node", NAMES("n20"));
    const rl_store_field *watts = rl_table_field(lookup->table, "watts");
    lookup->fields = (rl_store_fields){&watts, 1};
    found_rows found = rows_of(lookup);
    assert_int_equal(found.count, TICKS);
    RL_EACH (row, found)
        assert_int_equal(row->cells->word, 20);
    assert_int_equal(s->damage.count, 0);

    assert_int_equal(rows_of(all).count, ROWS_PER_DAY / 3);
    assert_int_equal(s->damage.count, DAYS);
    rl_snapshot_close(s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_time),
        cmocka_unit_test(by_node_and_job_in_any_combination),
        cmocka_unit_test(no_other_chunk_is_read),
    };
    return cmocka_run_group_tests(tests, fill_store, remove_folder);
}
