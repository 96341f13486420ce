/* Opening a slab reads only the keys and the times, and works out the place of each of its pieces'
 * rows in the result. Versions of one row share a place, so reading the pieces oldest first leaves
 * each cell's last value there. */
#include "store/slab_pieces.h"

#include <stdlib.h>

/* A row that is wanted. */
typedef struct entry {
    int64_t clock;
    uint32_t row; /* among those of all the pieces */
    uint32_t series;
} entry;

/* What decides between versions of a span. */
typedef struct edges {
    int64_t start; /* or RL_NO_CLOCK */
    bool has_ended;
} edges;

typedef struct met_series {
    const uint32_t *keys;
    bool is_wanted;
    size_t entries, next; /* `next` is its place among the sorted ones */
} met_series;

enum { ENTRIES, SORTED, EDGES, PLACES, CLOCKS, TYPES, WORDS, KEYS, ROOMS };

struct rl_slab_reader {
    rl_room rooms[ROOMS];
    rl_piece_reader pieces;

    rl_arena arena; /* the rest is for one slab */
    const rl_slab *slab;
    rl_slab_rows rows;
    rl_index tuples; /* of the series' keys */
    RL_ARRAY(met_series) met;
    bool is_one_layer; /* of samples */
    int64_t *clocks;
    entry *entries;
    size_t entry_count;
    edges *edges;      /* for each row of the pieces, if they are spans */
    uint32_t *places;  /* for each */
    bool *is_used;     /* for each piece */
    bool is_as_stored; /* every row's place is its own */
    rl_slab_cells cells;
};

rl_slab_reader *rl_slab_reader_create(void) {
    rl_slab_reader *reader = calloc(1, sizeof *reader);
    if (reader && (reader->pieces.pages = rl_parquet_pages_create()))
        return reader;
    free(reader);
    return NULL;
}

void rl_slab_reader_destroy(rl_slab_reader *reader) {
    if (!reader)
        return;
    for (size_t i = 0; i < ROOMS; i++)
        free(reader->rooms[i].bytes);
    rl_piece_reader_release(&reader->pieces);
    rl_arena_release(&reader->arena);
    free(reader);
}

/* Choosing rows */

static rl_slice text_of(const rl_slab_reader *r, uint32_t number) {
    return r->rows.texts.names.items[number];
}

static bool is_wanted(const rl_slab_reader *r, const uint32_t *keys) {
    const rl_slab *slab = r->slab;
    rl_slice lead = text_of(r, r->rows.keys.count ? keys[0] : 0);
    if (rl_slice_compare(lead, slab->from) < 0 ||
        (slab->to.length && rl_slice_compare(lead, slab->to) >= 0))
        return false;
    RL_EACH (test, slab->lookup->tests)
        for (size_t k = 0; k < r->rows.keys.count; k++)
            if (r->rows.keys.items[k] == test->key &&
                rl_index_find(test->members, text_of(r, keys[k])) == test->members->names.count)
                return false;
    return true;
}

static uint32_t number_series(rl_slab_reader *r, const uint32_t *keys) {
    rl_slice tuple = {(const char *)keys, r->rows.keys.count * sizeof *keys};
    size_t number = rl_index_add(&r->tuples, &r->arena, tuple);
    if (number == r->met.count) {
        const uint32_t *kept = (const void *)r->tuples.names.items[number].data;
        RL_PUSH(&r->arena, &r->met, {kept, .is_wanted = is_wanted(r, kept)});
    }
    return (uint32_t)number;
}

/* Into `r->cells`, by row. `field` may be NULL. */
static rl_status read_own(rl_slab_reader *r, const rl_stored_piece *piece,
                          const rl_store_field *field, rl_error *err) {
    memset(r->cells.types, RL_STORED_NOTHING, piece->rows);
    return field ? rl_piece_read(r->cells, &r->pieces, piece, field->id, NULL, err) : RL_OK;
}

static int64_t time_at(const rl_slab_reader *r, size_t row) {
    return r->cells.types[row] == RL_STORED_TIME ? (int64_t)r->cells.words[row] : RL_NO_CLOCK;
}

static rl_status read_edges(edges *out, rl_slab_reader *r, const rl_stored_piece *piece,
                            rl_error *err) {
    const rl_store_table *table = r->slab->lookup->table;
    rl_status status = read_own(r, piece, rl_table_role(table, RL_FIELD_START), err);
    for (size_t row = 0; row < piece->rows; row++)
        out[row].start = time_at(r, row);
    if (status == RL_OK)
        status = read_own(r, piece, rl_table_role(table, RL_FIELD_END), err);
    for (size_t row = 0; row < piece->rows; row++)
        out[row].has_ended = r->cells.types[row];
    return status;
}

/* Row after row. */
static rl_status read_keys(uint32_t *out, rl_slab_reader *r, const rl_stored_piece *piece,
                           rl_error *err) {
    size_t width = r->rows.keys.count;
    rl_status status = RL_OK;
    for (size_t k = 0; k < width && status == RL_OK; k++) {
        status = read_own(r, piece, r->rows.keys.items[k], err);
        const uint8_t *restrict types = r->cells.types;
        const uint64_t *restrict words = r->cells.words;
        for (size_t row = 0, rows = piece->rows; row < rows; row++)
            out[row * width + k] = (uint32_t)words[row] & -(uint32_t)(types[row] == RL_STORED_TEXT);
    }
    return status;
}

/* The end of the rows from `row` on that have the same keys. */
static size_t end_of_run(const uint32_t *keys, size_t width, size_t row, size_t rows) {
    enum { STRIDE = 32 };
    size_t at = (row + 1) * width;
    while (at + STRIDE <= rows * width && keys[at] == keys[at - width] &&
           memcmp(keys + at, keys + at - width, STRIDE * sizeof *keys) == 0)
        at += STRIDE;
    while (at < rows * width && keys[at] == keys[at - width])
        at++;
    return width ? at / width : rows;
}

/* The clocks that are wanted. One that is not of the slab's day is nonsense. */
static void bound_clocks(int64_t *from_us, int64_t *to_us, const rl_slab_reader *r) {
    const rl_slab *slab = r->slab;
    bool is_timeless = slab->day == RL_NO_DAY;
    *from_us = is_timeless ? RL_NO_CLOCK : slab->day * RL_DAY_US;
    *to_us = *from_us + (is_timeless ? 1 : RL_DAY_US);
    if (is_timeless || r->edges)
        return;
    *from_us = slab->lookup->from_us > *from_us ? slab->lookup->from_us : *from_us;
    *to_us = slab->lookup->to_us < *to_us ? slab->lookup->to_us : *to_us;
}

/* With the clocks in `r->cells`. */
static void add_entries(rl_slab_reader *r, const uint32_t *keys, size_t rows, size_t first) {
    int64_t from_us;
    int64_t to_us;
    bound_clocks(&from_us, &to_us, r);
    size_t width = r->rows.keys.count;
    for (size_t row = 0, end; row < rows; row = end) {
        end = end_of_run(keys, width, row, rows);
        uint32_t series = number_series(r, keys + row * width);
        size_t count = r->entry_count;
        for (size_t i = r->met.items[series].is_wanted ? row : end; i < end; i++) {
            int64_t clock = time_at(r, i);
            r->entries[count] = (entry){clock, (uint32_t)(first + i), series};
            count += clock >= from_us && clock < to_us;
        }
        r->met.items[series].entries += count - r->entry_count;
        r->entry_count = count;
    }
}

static size_t first_from(const int64_t *clocks, size_t low, size_t high, int64_t time_us) {
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (clocks[middle] < time_us)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* In place of entries, for the pieces of one layer: their rows are in order, and none is repeated.
 */
static void place_in_order(rl_slab_reader *r, const uint32_t *keys, size_t rows, size_t first) {
    const int64_t *clocks = (const int64_t *)r->cells.words;
    size_t width = r->rows.keys.count;
    memset(r->places + first, 0xFF, rows * sizeof *r->places);
    for (size_t row = 0, end; row < rows; row = end) {
        end = end_of_run(keys, width, row, rows);
        uint32_t number = number_series(r, keys + row * width);
        met_series *series = &r->met.items[number];
        size_t from = first_from(clocks, row, end, r->slab->lookup->from_us);
        size_t count = first_from(clocks, from, end, r->slab->lookup->to_us) - from;
        if (!series->is_wanted || !count)
            continue;
        if (!series->entries++)
            RL_PUSH(&r->arena, &r->rows.series, {series->keys, .first_row = r->rows.count});
        r->rows.series.items[r->rows.series.count - 1].rows += count;
        memcpy(r->clocks + r->rows.count, clocks + from, count * sizeof *clocks);
        for (size_t i = 0, place = r->rows.count; i < count; i++)
            r->places[first + from + i] = (uint32_t)(place + i);
        r->entry_count = r->rows.count += count;
    }
}

/* A piece with damage in what tells its rows apart is left out. */
static rl_status choose_rows(rl_slab_reader *r, const rl_stored_piece *piece, size_t first,
                             rl_error *err) {
    uint32_t *keys = rl_room_for(&r->rooms[KEYS], piece->rows * r->rows.keys.count, sizeof *keys);
    if (!keys)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    r->pieces.has_met_damage = false;
    rl_status status = read_keys(keys, r, piece, err);
    if (status == RL_OK && r->edges)
        status = read_edges(r->edges + first, r, piece, err);
    if (status == RL_OK)
        status = read_own(r, piece, rl_table_role(r->slab->lookup->table, RL_FIELD_CLOCK), err);
    if (status == RL_OK && !r->pieces.has_met_damage)
        (r->is_one_layer ? place_in_order : add_entries)(r, keys, piece->rows, first);
    return status;
}

/* Ordering them */

static int by_keys(const void *a, const void *b, void *context) {
    const rl_slab_reader *r = context;
    const uint32_t *first = (*(met_series *const *)a)->keys;
    const uint32_t *second = (*(met_series *const *)b)->keys;
    for (size_t k = 0; k < r->rows.keys.count; k++)
        if (first[k] != second[k])
            return rl_slice_compare(text_of(r, first[k]), text_of(r, second[k]));
    return 0;
}

static int by_rank(const void *a, const void *b, void *context) {
    const entry *first = a;
    const entry *second = b;
    const edges *all = context;
    if (first->clock != second->clock)
        return first->clock < second->clock ? -1 : 1;
    if (all && all[first->row].start != all[second->row].start)
        return all[first->row].start < all[second->row].start ? -1 : 1;
    if (all && all[first->row].has_ended != all[second->row].has_ended)
        return all[first->row].has_ended ? 1 : -1;
    return (first->row > second->row) - (first->row < second->row);
}

/* Brings each series' entries together, the series in order. */
static bool sort_by_series(rl_slab_reader *r) {
    RL_ARRAY(met_series *) order = {0};
    RL_EACH (series, r->met)
        if (series->entries)
            RL_PUSH(&r->arena, &order, series);
    if (order.count)
        qsort_r(order.items, order.count, sizeof(met_series *), by_keys, r);
    size_t next = 0;
    bool is_sorted = true;
    RL_EACH (series, order) {
        RL_PUSH(&r->arena, &r->rows.series, {(*series)->keys, next, (*series)->entries});
        (*series)->next = next;
        for (size_t end = next + (*series)->entries; next < end; next++)
            is_sorted &= &r->met.items[r->entries[next].series] == *series;
    }
    entry *sorted = is_sorted ? r->entries : rl_room_for(&r->rooms[SORTED], next, sizeof *sorted);
    for (size_t i = 0; sorted && !is_sorted && i < r->entry_count; i++)
        sorted[r->met.items[r->entries[i].series].next++] = r->entries[i];
    return (r->entries = sorted);
}

static bool is_replaced(const edges *all, const entry *span, const entry *next) {
    int64_t start = all[span->row].start;
    return next->clock == span->clock && (start == RL_NO_CLOCK || start == all[next->row].start);
}

/* The series' rows are those of its entries until this is done. */
static void place_series(rl_slab_reader *r, rl_slab_series *series) {
    entry *entries = r->entries + series->first_row;
    size_t count = series->rows;
    bool is_sorted = true;
    for (size_t i = 1; i < count; i++)
        is_sorted &= entries[i - 1].clock < entries[i].clock;
    if (!is_sorted)
        qsort_r(entries, count, sizeof *entries, by_rank, r->edges);

    size_t rows = series->first_row = r->rows.count;
    bool is_as_stored = true;
    for (size_t i = 0; i < count; i++) {
        if (r->edges && i + 1 < count && is_replaced(r->edges, &entries[i], &entries[i + 1]))
            continue;
        rows += r->edges || !i || entries[i].clock != entries[i - 1].clock;
        r->clocks[rows - 1] = entries[i].clock;
        r->places[entries[i].row] = (uint32_t)rows - 1;
        is_as_stored &= entries[i].row == rows - 1;
    }
    r->is_as_stored &= is_as_stored;
    series->rows = rows - series->first_row;
    r->rows.count = rows;
}

static bool place_rows(rl_slab_reader *r) {
    size_t total = r->slab->piece_rows;
    r->is_as_stored = r->rows.count == total;
    if (r->is_one_layer)
        return true;
    if (!sort_by_series(r))
        return false;
    memset(r->places, 0xFF, total * sizeof *r->places);
    r->is_as_stored = true;
    RL_EACH (series, r->rows.series)
        place_series(r, series);
    r->is_as_stored &= r->rows.count == total;
    return true;
}

static bool begin(rl_slab_reader *r, const rl_slab *slab) {
    const rl_store_table *table = slab->lookup->table;
    size_t total = slab->piece_rows;
    rl_arena_release(&r->arena);
    memset(&r->arena, 0, sizeof *r - offsetof(rl_slab_reader, arena));
    r->slab = slab;
    r->pieces.snapshot = slab->lookup->snapshot;
    r->pieces.arena = &r->arena;
    r->pieces.texts = &r->rows.texts;
    rl_index_add(&r->rows.texts, &r->arena, rl_slice_of(""));
    for (int wants_lead = 1; wants_lead >= 0; wants_lead--)
        RL_EACH (field, table->fields)
            if (field->role == RL_FIELD_KEY && (field->id == table->lead) == wants_lead)
                RL_PUSH(&r->arena, &r->rows.keys, field);
    r->is_used = RL_NEW_ARRAY(&r->arena, bool, slab->pieces.count);
    r->is_one_layer = slab->day != RL_NO_DAY && !rl_table_role(table, RL_FIELD_END);
    RL_EACH (piece, slab->pieces)
        r->is_one_layer = r->is_one_layer && piece->segment &&
                          piece->segment->sequence == slab->pieces.items->segment->sequence;
    return total < RL_NOWHERE &&
           (r->rows.clocks = r->clocks =
                rl_room_for(&r->rooms[CLOCKS], total, sizeof *r->clocks)) &&
           (r->is_one_layer ||
            (r->entries = rl_room_for(&r->rooms[ENTRIES], total, sizeof *r->entries))) &&
           (r->places = rl_room_for(&r->rooms[PLACES], total, sizeof *r->places)) &&
           (r->cells.types = rl_room_for(&r->rooms[TYPES], total, sizeof *r->cells.types)) &&
           (r->cells.words = rl_room_for(&r->rooms[WORDS], total, sizeof *r->cells.words)) &&
           (!rl_table_role(table, RL_FIELD_END) ||
            (r->edges = rl_room_for(&r->rooms[EDGES], total, sizeof *r->edges)));
}

rl_status rl_slab_open(const rl_slab_rows **out, rl_slab_reader *reader, const rl_slab *slab,
                       rl_error *err) {
    *out = &reader->rows;
    if (!begin(reader, slab))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    for (size_t i = 0, first = 0; i < slab->pieces.count; first += slab->pieces.items[i++].rows) {
        size_t before = reader->entry_count;
        rl_status status = choose_rows(reader, &slab->pieces.items[i], first, err);
        if (status != RL_OK)
            return status;
        reader->is_used[i] = reader->entry_count > before;
    }
    return place_rows(reader) ? RL_OK : rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
}

rl_status rl_slab_column(rl_slab_cells *out, rl_slab_reader *reader, const rl_store_field *field,
                         rl_error *err) {
    const rl_pieces pieces = reader->slab->pieces;
    *out = reader->cells;
    memset(out->types, RL_STORED_NOTHING, reader->rows.count);
    rl_status status = RL_OK;
    for (size_t i = 0, first = 0; status == RL_OK && i < pieces.count;
         first += pieces.items[i++].rows) {
        size_t skipped = reader->is_as_stored ? first : 0;
        if (reader->is_used[i])
            status = rl_piece_read((rl_slab_cells){out->types + skipped, out->words + skipped},
                                   &reader->pieces, &pieces.items[i], field->id,
                                   reader->is_as_stored ? NULL : reader->places + first, err);
    }
    return status;
}
