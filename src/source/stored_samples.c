/* Samples from a store's slabs straight into a stock. A slab has each series' rows together, so a
 * key is looked up once for each. */
#include "kernel/flow.h"
#include "source/stored.h"
#include "store/slab_pieces.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TOTALLED_SERIES = 1 << 20 };

typedef struct loading {
    const rl_stored_source *source;
    int64_t offset_us;
    rl_positions keys, values; /* among the source's columns */
    /* Those that the stock does without, unless a counter reaches 2^53. */
    rl_positions residues;
    rl_stock *stock;
    atomic_size_t claimed;
    atomic_bool has_given_up, needs_residues;
} loading;

/* One thread's. */
typedef struct loader {
    loading *shared;
    rl_slab_reader *reader;
    const rl_slab_rows *rows;
    rl_room values;
} loader;

static bool is_among(const loading *l, rl_positions columns, const rl_store_field *field) {
    RL_EACH (column, columns)
        if (l->source->fields[*column] == field)
            return true;
    return false;
}

static rl_key_part key_part(const loader *t, const rl_slab_series *series, size_t column) {
    const rl_stored_source *source = t->shared->source;
    size_t k = 0;
    while (t->rows->keys.items[k] != source->fields[column])
        k++;
    rl_slab_cells one = {&(uint8_t){RL_STORED_TEXT}, &(uint64_t){series->keys[k]}};
    rl_cell name = rl_stored_cell(NULL, &source->columns.items[column], t->rows, one, 0);
    return name.missing ? RL_KEY_NULL : rl_key_part_of(name.text);
}

static bool number_series(uint32_t *out, const loader *t, const rl_slab_series *series) {
    const loading *l = t->shared;
    rl_key_part key[RL_KEY_MOST_PARTS];
    for (size_t i = 0; i < l->keys.count; i++)
        key[i] = key_part(t, series, l->keys.items[i]);
    return rl_stock_number(out, l->stock, key) &&
           (!l->stock->only_totals || *out < MOST_TOTALLED_SERIES);
}

static bool are_exact(const double *values, size_t count) {
    int beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond |= fabs(values[i]) >= 0x1p53;
    return !beyond;
}

static bool read_values(double *out, const loader *t) {
    loading *l = t->shared;
    const rl_stored_source *source = l->source;
    const rl_store_field *last = NULL;
    rl_slab_cells cells = {0};
    RL_EACH (column, l->values) {
        if (source->fields[*column] != last &&
            rl_slab_column(&cells, t->reader, last = source->fields[*column], NULL) != RL_OK)
            return false;
        rl_stored_numbers(out, &source->columns.items[*column], t->rows, cells);
        if (is_among(l, l->residues, last) && !are_exact(out, t->rows->count))
            l->needs_residues = true;
        out += t->rows->count;
    }
    return !l->needs_residues;
}

/* For what the stock cannot take as it lies. */
static bool add_row_by_row(const loader *t, const rl_slab_series *series, uint32_t number,
                           const double *values) {
    const loading *l = t->shared;
    for (size_t first = series->first_row, left = series->rows, rows; left;
         first += rows, left -= rows) {
        rows = left < RL_VECTOR_ROWS ? left : RL_VECTOR_ROWS;
        int64_t times[RL_VECTOR_ROWS];
        uint32_t numbers[RL_VECTOR_ROWS];
        rl_vector columns[1 + RL_STOCK_MOST_TOTALLED];
        columns[0] = (rl_vector){RL_VECTOR_WHOLE, times, NULL};
        for (size_t i = 0; i < rows; i++) {
            int64_t clock = t->rows->clocks[first + i];
            times[i] = clock == RL_NO_CLOCK ? RL_NO_TIME : clock + l->offset_us;
            numbers[i] = number;
        }
        for (size_t i = 0; i < l->values.count; i++)
            columns[1 + i] = (rl_vector){RL_VECTOR_REAL, values + i * t->rows->count + first, NULL};
        if (!rl_stock_add_numbered(l->stock, numbers, columns, rows))
            return false;
    }
    return true;
}

static bool load_slab(loader *t, const rl_slab *slab) {
    const loading *l = t->shared;
    if (rl_slab_open(&t->rows, t->reader, slab, NULL) != RL_OK)
        return false;
    double *values =
        rl_room_for(&t->values, t->rows->count * (l->values.count + 1), sizeof *values);
    bool goes_on = values && read_values(values, t);
    bool is_as_it_lies = !l->offset_us && !l->stock->only_totals && slab->day != RL_NO_DAY;
    RL_EACH (series, t->rows->series) {
        uint32_t number = 0;
        size_t first = series->first_row;
        goes_on = goes_on && number_series(&number, t, series) &&
                  (is_as_it_lies ? rl_stock_add_series(l->stock, number, t->rows->clocks + first,
                                                       values + first, t->rows->count, series->rows)
                                 : add_row_by_row(t, series, number, values));
    }
    return goes_on;
}

static void *load_slabs(void *context) {
    loading *l = context;
    const rl_slab_list slabs = l->source->slabs;
    loader t = {l, .reader = rl_slab_reader_create()};
    bool goes_on = t.reader;
    for (size_t number; goes_on && (number = l->claimed++) < slabs.count;) {
        rl_db_report_progress(l->source->db, (double)number / (double)slabs.count);
        goes_on = load_slab(&t, &slabs.items[number]) && !l->has_given_up &&
                  rl_workspace_goes_on(l->stock->workspace);
    }
    if (!goes_on)
        l->has_given_up = true;
    rl_slab_reader_destroy(t.reader);
    free(t.values.bytes);
    return NULL;
}

/* `slots` says where each number is in the stock, as rl_flow_select takes it. */
static bool sort_columns(loading *l, rl_positions *slots, rl_arena *arena, bool keeps_residues) {
    const rl_stored_source *s = l->source;
    for (size_t i = 0; i < s->columns.count; i++) {
        rl_type type = s->supply.types.items[i];
        if (!keeps_residues && s->columns.items[i].reading == RL_READ_RESIDUE &&
            is_among(l, l->values, s->fields[i])) {
            RL_PUSH(arena, slots, RL_ZEROS);
            RL_PUSH(arena, &l->residues, i);
        } else if (type == RL_TYPE_NUMBER) {
            RL_PUSH(arena, slots, l->values.count);
            RL_PUSH(arena, &l->values, i);
        } else if (type == RL_TYPE_TEXT && s->fields[i]->role == RL_FIELD_KEY) {
            RL_PUSH(arena, &l->keys, i);
        } else if (type != RL_TYPE_TIME || s->fields[i]->role != RL_FIELD_CLOCK) {
            return false;
        }
    }
    return l->keys.count <= RL_KEY_MOST_PARTS && l->values.count <= RL_STOCK_MOST_TOTALLED;
}

static const rl_flow *load(const rl_stored_source *source, int64_t offset_us, bool only_totals,
                           bool keeps_residues) {
    rl_workspace *workspace = rl_db_workspace(source->db);
    loading l = {source, .offset_us = offset_us};
    rl_positions slots = {0};
    if (!sort_columns(&l, &slots, &workspace->arena, keeps_residues))
        return NULL;
    l.stock = rl_stock_create(workspace, l.keys.count, l.values.count);
    if (only_totals)
        rl_stock_keep_only_totals(l.stock);
    rl_workspace_share(workspace, source->slabs.count > 1 ? source->supply.rows : 0, load_slabs,
                       &l);
    rl_db_report_progress(source->db, 0);
    if (!l.has_given_up && rl_stock_finish(l.stock))
        return only_totals ? rl_flow_create(l.stock)
                           : rl_flow_select(rl_flow_create(l.stock), slots);
    rl_stock_abandon(l.stock);
    return l.needs_residues ? load(source, offset_us, only_totals, true) : NULL;
}

const rl_flow *rl_stored_hold(const rl_stored_source *source, int64_t offset_us, bool only_totals) {
    return load(source, offset_us, only_totals, only_totals);
}
