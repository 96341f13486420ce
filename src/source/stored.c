#include "source/stored.h"

#include "kernel/workspace.h"
#include "source/records.h"

#include <stdlib.h>

/* Snapshots, which the database's workspace owns */

static void release_snapshot(void *holder) {
    rl_snapshot_close(*(rl_snapshot **)holder);
}

static rl_snapshot *snapshot_in(const rl_possession *possession) {
    return possession->release == release_snapshot ? *(rl_snapshot **)possession->object : NULL;
}

static rl_status find_snapshot(rl_snapshot **out, rl_db *db, const char *path, rl_error *err) {
    rl_workspace *workspace = rl_db_workspace(db);
    RL_EACH (possession, workspace->possessions)
        if ((*out = snapshot_in(possession)) && rl_equal((*out)->path, path))
            return RL_OK;
    rl_snapshot **holder = rl_workspace_object(workspace, sizeof(rl_snapshot *), release_snapshot);
    rl_status status = rl_snapshot_open(holder, path, RL_ALL_LOGS, err);
    *out = *holder;
    return status;
}

rl_strings rl_stored_damage(rl_arena *arena, rl_db *db) {
    rl_strings paths = {0};
    RL_EACH (possession, rl_db_workspace(db)->possessions) {
        const rl_snapshot *snapshot = snapshot_in(possession);
        for (size_t i = 0; snapshot && i < snapshot->damage.count; i++)
            RL_PUSH(arena, &paths, snapshot->damage.items[i]);
    }
    return paths;
}

/* The rows, for SQL */

typedef struct pass {
    const rl_stored_source *source;
    rl_slab_reader *reader;
    size_t next_slab, next_row;
    const rl_slab_rows *rows; /* or NULL */
    rl_slab_cells *columns;
    rl_arena slab_arena, text_arena;
} pass;

static void *begin_pass(const rl_supply *supply) {
    pass *p = calloc(1, sizeof *p);
    if (p && (p->reader = rl_slab_reader_create())) {
        p->source = (const rl_stored_source *)supply;
        return p;
    }
    free(p);
    return NULL;
}

static void end_pass(void *state) {
    pass *p = state;
    rl_slab_reader_destroy(p->reader);
    rl_arena_release(&p->slab_arena);
    rl_arena_release(&p->text_arena);
    free(p);
}

static rl_status turn_slab(pass *p, rl_error *err) {
    const rl_stored_source *s = p->source;
    rl_arena_release(&p->slab_arena);
    p->columns = RL_NEW_ARRAY(&p->slab_arena, rl_slab_cells, s->columns.count);
    p->next_row = 0;
    rl_status status = rl_slab_open(&p->rows, p->reader, &s->slabs.items[p->next_slab++], err);
    size_t count = p->rows->count;
    for (size_t i = 0; status == RL_OK && i < s->columns.count; i++) {
        rl_slab_cells cells;
        status = rl_slab_column(&cells, p->reader, s->fields[i], err);
        p->columns[i] = (rl_slab_cells){
            memcpy(RL_NEW_ARRAY(&p->slab_arena, uint8_t, count), cells.types, count),
            memcpy(RL_NEW_ARRAY(&p->slab_arena, uint64_t, count), cells.words,
                   count * sizeof(uint64_t))};
    }
    return status;
}

static rl_status next_rows(rl_cell *cells, size_t *rows, void *state, rl_error *err) {
    pass *p = state;
    const rl_stored_source *s = p->source;
    while (!p->rows || p->next_row == p->rows->count) {
        *rows = 0;
        if (p->next_slab == s->slabs.count || rl_db_cancelled(s->db))
            return rl_dataset_reader_poll(&(rl_dataset_reader){.db = s->db}, err);
        rl_status status = turn_slab(p, err);
        if (status != RL_OK)
            return status;
    }
    size_t left = p->rows->count - p->next_row;
    *rows = left < RL_VECTOR_ROWS ? left : RL_VECTOR_ROWS;
    rl_arena_clear(&p->text_arena);
    for (size_t i = 0; i < s->supply.types.count; i++)
        for (size_t row = 0; row < *rows; row++)
            cells[i * RL_VECTOR_ROWS + row] =
                s->columns.count ? rl_stored_cell(&p->text_arena, &s->columns.items[i], p->rows,
                                                  p->columns[i], p->next_row + row)
                                 : (rl_cell){.missing = true};
    p->next_row += *rows;
    return RL_OK;
}

/* Opening */

static rl_status find_fields(rl_stored_source *s, rl_arena *arena, const rl_dataset_reader *reader,
                             rl_error *err) {
    const rl_store_table *table = s->lookup.table;
    s->fields = RL_NEW_ARRAY(arena, const rl_store_field *, s->columns.count);
    for (size_t i = 0; i < s->columns.count; i++) {
        const rl_source_column *column = &s->columns.items[i];
        const rl_store_field *field = s->fields[i] = rl_table_field(table, column->name);
        if (!field)
            return rl_fail(err, RL_ERR_INPUT, &column->declared,
                           "the store's table '%s' has no column '%s'", table->name, column->name);
        RL_PUSH(arena, &s->lookup.fields, field);
        RL_PUSH(arena, &s->supply.types, rl_type_of_reading(column->reading));
        if (column->reading == RL_READ_NUMBER && field->types & 1U << RL_STORED_TEXT)
            rl_note_files(reader, "column{s} with text, which is left out where it is no number",
                          (rl_strings){(const char **)&field->column, 1});
    }
    if (!s->columns.count) /* one of nothing, so that the rows can be counted */
        RL_PUSH(arena, &s->supply.types, RL_TYPE_TEXT);
    return RL_OK;
}

static bool has_role(const rl_store_table *table, const char *column, rl_field_role role) {
    const rl_store_field *field = column ? rl_table_field(table, column) : NULL;
    return field && field->role == role;
}

bool rl_source_looks_up(const rl_source *source, const char *field) {
    return source->stored && has_role(source->stored->lookup.table, field, RL_FIELD_KEY);
}

/* A catalog may take another column for the time than the one that the store knows. */
static void narrow(rl_lookup *lookup, rl_arena *arena, const rl_row_choice *choice) {
    const rl_store_table *table = lookup->table;
    bool is_bounded = rl_table_role(table, RL_FIELD_END)
                          ? has_role(table, choice->time.name, RL_FIELD_START) &&
                                has_role(table, choice->end.name, RL_FIELD_END)
                          : has_role(table, choice->time.name, RL_FIELD_CLOCK);
    lookup->from_us = is_bounded ? choice->from_us - 1 : INT64_MIN; /* a span may include its end */
    lookup->to_us = is_bounded ? choice->to_us : INT64_MAX;
    RL_EACH (test, choice->members) {
        if (!has_role(table, test->field, RL_FIELD_KEY))
            continue;
        rl_index *members = RL_NEW(arena, rl_index);
        RL_EACH (member, test->members)
            rl_index_add(members, arena, rl_slice_of(*member));
        RL_PUSH(arena, &lookup->tests, {rl_table_field(table, test->field), members});
    }
}

static rl_status find_table(rl_stored_source *s, rl_arena *arena, const rl_source_spec *spec,
                            rl_error *err) {
    const char *name = rl_setting_text(spec->settings, "table");
    if (spec->paths.count != 1 || !name)
        return rl_fail(err, RL_ERR_INPUT, NULL, "a dataset in a store has one path and a 'table'");
    rl_status status = find_snapshot(&s->lookup.snapshot, s->db, spec->paths.items[0], err);
    if (status != RL_OK)
        return status;
    s->lookup.table = rl_schema_table(arena, s->lookup.snapshot->manifest, name);
    status = rl_manifest_check(s->lookup.snapshot->manifest, err);
    if (status == RL_OK && !s->lookup.table)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the store has no table '%s'", name);
    return status;
}

rl_status rl_open_stored_rows(rl_source *source, rl_arena *arena, const rl_dataset_reader *reader,
                              rl_error *err) {
    rl_arena *lasting = &rl_db_workspace(reader->db)->arena;
    rl_stored_source *s = RL_NEW(lasting, rl_stored_source);
    *s = (rl_stored_source){{.begin = begin_pass, .next = next_rows, .end = end_pass},
                            reader->db,
                            .columns = reader->spec->columns};
    rl_status status = find_table(s, lasting, reader->spec, err);
    if (status == RL_OK)
        status = find_fields(s, lasting, reader, err);
    if (status != RL_OK)
        return status;
    narrow(&s->lookup, lasting, &reader->spec->choice);
    status = rl_lookup_slabs(&s->slabs, lasting, &s->lookup, err);
    source->has_every_time = true;
    RL_EACH (slab, s->slabs) {
        s->supply.rows += slab->piece_rows;
        source->has_every_time &= slab->day != RL_NO_DAY;
    }
    for (size_t i = 0; i < s->columns.count; i++)
        source->has_every_time &=
            s->columns.items[i].reading != RL_READ_TIME || s->fields[i]->role == RL_FIELD_CLOCK;
    source->select = rl_db_supply(arena, reader->db, &s->supply);
    source->stored = s;
    source->supply = &s->supply;
    return status;
}
