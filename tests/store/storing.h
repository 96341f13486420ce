/* A store in the test's folder, and short ways to write it, keep it and read it. */
#ifndef RL_TESTS_STORE_STORING_H
#define RL_TESTS_STORE_STORING_H

#include "format/files.h"
#include "store/folder.h"
#include "store/intake.h"
#include "store/slab.h"
#include "store/upkeep.h"

/* For the main thread. */
static rl_error failure;

#define OK(call) ((call) == RL_OK ? (void)0 : failed_on(#call, __FILE__, __LINE__))

static inline _Noreturn void failed_on(const char *call, const char *file, int line) {
    print_error("%s: %s\n", call, failure.message);
    _fail(file, line);
    abort();
}

static inline rl_store *open_store(folder *f, rl_store_options options) {
    rl_store *store = NULL;
    options.creates = true;
    OK(rl_store_open(&store, f->path, &options, &failure));
    return store;
}

static inline rl_upkeep upkeep_of(folder *f, rl_store *store) {
    static const atomic_bool never;
    return (rl_upkeep){store, true, &never, .arena = &f->arena};
}

static inline void seal(folder *f, rl_store *store) {
    rl_upkeep upkeep = upkeep_of(f, store);
    OK(rl_store_seal(&upkeep, 0, &failure));
}

static inline void compact(folder *f, rl_store *store, rl_compaction which) {
    rl_upkeep upkeep = upkeep_of(f, store);
    OK(rl_store_compact(&upkeep, which, &failure));
}

static inline size_t count_files(folder *f, const char *name) {
    rl_strings names;
    OK(rl_list_folder(&names, &f->arena, path_in(f, name), &failure));
    return names.count;
}

/* Writing */

static inline rl_stored_value integer(int64_t number) {
    return (rl_stored_value){RL_STORED_INTEGER, .word = (uint64_t)number};
}

static inline rl_stored_value text(const char *string) {
    return rl_stored_text(rl_slice_of(string));
}

static inline rl_intake_table *begin_row(rl_intake *intake, const char *name, int64_t time_us) {
    rl_intake_table *table = rl_intake_table_named(intake, rl_slice_of(name));
    rl_intake_begin_row(table, rl_intake_field(table, rl_slice_of("time"), RL_FIELD_CLOCK),
                        time_us);
    return table;
}

static inline void set(rl_intake_table *table, const char *name, rl_field_role role,
                       rl_stored_value value) {
    rl_intake_set(table, rl_intake_field(table, rl_slice_of(name), role), value);
}

/* A row of the table "power". */
static inline rl_intake_table *add_watts(rl_intake *intake, const char *node, int64_t time_us,
                                         int64_t watts) {
    rl_intake_table *table = begin_row(intake, "power", time_us);
    set(table, "node", RL_FIELD_KEY, text(node));
    set(table, "watts", RL_FIELD_VALUE, integer(watts));
    return table;
}

static inline void flush(rl_store *store, rl_intake *intake) {
    OK(rl_store_write(&(rl_refusal){0}, store, intake, &failure));
    rl_intake_clear(intake);
}

/* For any thread. */
static inline rl_status try_watts(rl_refusal *why, rl_store *store, const char *node,
                                  int64_t time_us, int64_t watts) {
    rl_intake *intake = rl_intake_create();
    add_watts(intake, node, time_us, watts);
    rl_status status = rl_store_write(why, store, intake, &(rl_error){0});
    rl_intake_destroy(intake);
    return status;
}

static inline void write_watts(rl_store *store, const char *node, int64_t time_us, int64_t watts) {
    assert_int_equal(try_watts(&(rl_refusal){0}, store, node, time_us, watts), RL_OK);
}

/* Reading */

static inline rl_snapshot *take_snapshot(folder *f) {
    rl_snapshot *snapshot = NULL;
    OK(rl_snapshot_open(&snapshot, f->path, RL_ALL_LOGS, &failure));
    return snapshot;
}

/* Of all its rows and fields, until the caller narrows it. */
static inline rl_lookup *look_in(rl_snapshot *snapshot, const char *name) {
    rl_lookup *lookup = RL_NEW(&snapshot->arena, rl_lookup);
    *lookup = (rl_lookup){.snapshot = snapshot,
                          .table = rl_schema_table(&snapshot->arena, snapshot->manifest, name),
                          .from_us = INT64_MIN,
                          .to_us = INT64_MAX};
    assert_non_null(lookup->table);
    RL_EACH (field, lookup->table->fields)
        RL_PUSH(&snapshot->arena, &lookup->fields, field);
    return lookup;
}

static inline void only(rl_lookup *lookup, const char *key, rl_strings members) {
    rl_arena *arena = &lookup->snapshot->arena;
    rl_index *index = RL_NEW(arena, rl_index);
    RL_EACH (member, members)
        rl_index_add(index, arena, rl_slice_of(*member));
    RL_PUSH(arena, &lookup->tests, {.key = rl_table_field(lookup->table, key), .members = index});
}

static inline rl_slab_list slabs_of(const rl_lookup *lookup) {
    rl_slab_list slabs;
    OK(rl_lookup_slabs(&slabs, &lookup->snapshot->arena, lookup, &failure));
    return slabs;
}

typedef struct found_row {
    int64_t clock;
    rl_stored_value *cells; /* one for each of the look-up's fields */
} found_row;

typedef RL_ARRAY(found_row) found_rows;

static inline void read_column(found_row *out, rl_slab_reader *reader, const rl_slab_rows *rows,
                               const rl_lookup *lookup, size_t field) {
    rl_slab_cells cells;
    OK(rl_slab_column(&cells, reader, lookup->fields.items[field], &failure));
    for (size_t row = 0; row < rows->count; row++) {
        rl_stored_value *cell = &out[row].cells[field];
        cell->type = cells.types[row];
        if (cell->type == RL_STORED_TEXT) {
            rl_slice own = rows->texts.names.items[cells.words[row]];
            cell->text = (rl_slice){rl_copy(&lookup->snapshot->arena, own), own.length};
        } else if (cell->type) {
            cell->word = cells.words[row];
        }
    }
}

/* In the snapshot's arena. */
static inline found_rows rows_of(const rl_lookup *lookup) {
    rl_arena *arena = &lookup->snapshot->arena;
    rl_slab_list slabs = slabs_of(lookup);
    rl_slab_reader *reader = rl_slab_reader_create();
    found_rows found = {0};
    RL_EACH (slab, slabs) {
        const rl_slab_rows *rows = NULL;
        size_t first = found.count;
        OK(rl_slab_open(&rows, reader, slab, &failure));
        for (size_t row = 0; row < rows->count; row++)
            RL_PUSH(
                arena, &found,
                {rows->clocks[row], RL_NEW_ARRAY(arena, rl_stored_value, lookup->fields.count)});
        for (size_t field = 0; rows->count && field < lookup->fields.count; field++)
            read_column(found.items + first, reader, rows, lookup, field);
    }
    rl_slab_reader_destroy(reader);
    return found;
}

/* Nothing, if there is no such row or column. */
static inline rl_stored_value cell_of(const rl_lookup *lookup, const found_row *row,
                                      const char *column) {
    for (size_t i = 0; row && i < lookup->fields.count; i++)
        if (rl_equal(lookup->fields.items[i]->column, column))
            return row->cells[i];
    return text("");
}

static inline void expect_watts_in(rl_snapshot *snapshot, size_t rows, int64_t total) {
    const rl_lookup *lookup = look_in(snapshot, "power");
    found_rows found = rows_of(lookup);
    int64_t sum = 0;
    RL_EACH (row, found)
        sum += (int64_t)cell_of(lookup, row, "watts").word;
    assert_int_equal(found.count, rows);
    assert_int_equal(sum, total);
    assert_int_equal(snapshot->damage.count, 0);
}

static inline void expect_watts(folder *f, size_t rows, int64_t total) {
    rl_snapshot *snapshot = take_snapshot(f);
    expect_watts_in(snapshot, rows, total);
    rl_snapshot_close(snapshot);
}

#endif
