#include "source/parquet_samples.h"

#include "parquet/pages.h"
#include "source/cell.h"
#include "source/parquet_groups.h"
#include "source/stored.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_COMBINATIONS = 1 << 20,
    MOST_TOTALLED_SERIES = 1 << 16, /* DuckDB adds up more with less memory */
};

typedef struct loading {
    rl_db *db;
    int64_t offset_us;
    rl_parquet_groups all;
    bool skips_times;
    rl_stock *stock;
    atomic_size_t claimed;
    atomic_bool has_given_up;
} loading;

/* One thread's. Each column's page is cut down to the rows that have not been taken. */
typedef struct loader {
    loading *shared;
    const rl_parquet_group *group;
    rl_parquet_pages *readers[RL_MOST_PAGED_COLUMNS];
    rl_parquet_page pages[RL_MOST_PAGED_COLUMNS];
    uint64_t zeros[RL_VECTOR_ROWS]; /* in place of times that are skipped */
    /* For each combination of the key's codes, its series' number plus one, or else 0. */
    uint32_t *known;
    size_t known_count, known_capacity; /* a count of 0 if there are too many to remember */
} loader;

static void convert_times(rl_parquet_page *page, double per_second) {
    uint64_t *times = page->values;
    for (size_t i = 0; per_second > 1e6 && i < page->rows; i++)
        times[i] /= 1000;
    for (size_t i = 0, scale = (size_t)(1e6 / per_second); scale > 1 && i < page->rows; i++)
        times[i] *= scale;
}

static double residue_of(int64_t whole) {
    double rounded = (double)whole;
    return (double)(rounded < 0x1p63 ? whole - (int64_t)rounded : whole - INT64_MAX - 1);
}

/* False if one is infinite. */
static bool convert_values(rl_parquet_page *page, rl_parquet_type type, rl_reading reading) {
    static const uint64_t SIGN = UINT64_C(1) << 63;
    rl_word *words = (rl_word *)page->values;
    size_t rows = page->rows;
    bool is_any_infinite = false;
    if (reading == RL_READ_RESIDUE)
        for (size_t i = 0; i < rows; i++)
            words[i].real = rl_parquet_is_whole(type) ? residue_of(words[i].whole) : 0;
    else if (rl_parquet_is_whole(type))
        for (size_t i = 0; i < rows; i++)
            words[i].real = (double)words[i].whole;
    else
        for (size_t i = 0; i < rows; i++)
            is_any_infinite |=
                (page->values[i] & ~SIGN) == (uint64_t)(rl_word){.real = INFINITY}.whole;
    for (size_t i = 0; reading == RL_READ_NUMBER && page->is_present && i < rows; i++)
        words[i].real = page->is_present[i] ? words[i].real : NAN;
    return !is_any_infinite;
}

static bool turn_page(loader *t, size_t column) {
    rl_parquet_page *page = &t->pages[column];
    if (column == 0 && t->shared->skips_times) {
        *page = (rl_parquet_page){RL_VECTOR_ROWS, .values = t->zeros};
        return true;
    }
    if (!rl_parquet_pages_next(page, t->readers[column]))
        return false;
    if (column >= t->shared->all.first_key)
        return true;
    if (column > 0)
        return convert_values(page, t->group->chunks[column].type,
                              t->group->columns[column]->reading);
    convert_times(page, t->group->per_second);
    for (size_t i = 0, offset = (uint64_t)t->shared->offset_us; offset && i < page->rows; i++)
        page->values[i] += offset;
    for (size_t i = 0; page->is_present && i < page->rows; i++)
        page->values[i] = page->is_present[i] ? page->values[i] : (uint64_t)RL_NO_TIME;
    return true;
}

/* Codes mean nothing once any of the key's dictionaries has changed. */
static bool forget_series(loader *t) {
    const loading *l = t->shared;
    size_t count = 1;
    for (size_t i = l->all.first_key; i < l->all.column_count && count <= MOST_COMBINATIONS; i++)
        count *= t->pages[i].text_count + 1;
    t->known_count = count <= MOST_COMBINATIONS ? count : 0;
    if (!rl_workspace_grow(l->stock->workspace, (void *)&t->known, &t->known_capacity,
                           t->known_count, sizeof *t->known))
        return false;
    memset(t->known, 0, t->known_count * sizeof *t->known);
    return true;
}

static bool number_series(uint32_t *out, const loader *t, size_t row) {
    const loading *l = t->shared;
    rl_key_part key[RL_MOST_PAGED_COLUMNS];
    for (size_t i = l->all.first_key; i < l->all.column_count; i++) {
        const rl_parquet_page *page = &t->pages[i];
        rl_cell name = {.missing = true};
        if (page->values[row] < page->text_count &&
            rl_cell_read(&name, &(rl_dataset_reader){0}, t->group->columns[i],
                         page->texts[page->values[row]], NULL) != RL_OK)
            return false;
        key[i - l->all.first_key] = name.missing ? RL_KEY_NULL : rl_key_part_of(name.text);
    }
    return rl_stock_number(out, l->stock, key) &&
           (!l->stock->only_totals || *out < MOST_TOTALLED_SERIES);
}

static bool number_rows(uint32_t *numbers, const loader *t, size_t rows) {
    const loading *l = t->shared;
    memset(numbers, 0, rows * sizeof *numbers);
    for (size_t i = l->all.first_key; i < l->all.column_count; i++) {
        const uint64_t *codes = t->pages[i].values;
        uint32_t base = (uint32_t)t->pages[i].text_count + 1;
        for (size_t row = 0; row < rows; row++)
            numbers[row] = numbers[row] * base + (uint32_t)codes[row];
    }
    uint32_t *known = t->known_count ? t->known : NULL;
    for (size_t row = 0; row < rows; row++) {
        uint32_t combination = numbers[row];
        if (known && known[combination])
            numbers[row] = known[combination] - 1;
        else if (!number_series(&numbers[row], t, row))
            return false;
        else if (known)
            known[combination] = numbers[row] + 1;
    }
    return true;
}

/* Moves those of the next rows that can matter to the front, and gives their number. */
static size_t choose_rows(const loader *t, size_t rows) {
    const loading *l = t->shared;
    size_t kept = 0;
    for (size_t row = 0; row < rows; row++) {
        uint64_t time = t->pages[0].values[row];
        int64_t stored = (int64_t)(time - (uint64_t)l->offset_us);
        if ((int64_t)time != RL_NO_TIME && (stored < l->all.from_us || stored >= l->all.to_us))
            continue;
        for (size_t i = 0; kept < row && i < l->all.column_count; i++)
            t->pages[i].values[kept] = t->pages[i].values[row];
        kept++;
    }
    return kept;
}

static bool take_rows(loader *t, size_t rows) {
    const loading *l = t->shared;
    size_t kept =
        l->all.from_us > INT64_MIN || l->all.to_us < INT64_MAX ? choose_rows(t, rows) : rows;
    uint32_t numbers[RL_VECTOR_ROWS];
    rl_vector columns[RL_MOST_PAGED_COLUMNS];
    for (size_t i = 0; i < l->all.first_key; i++)
        columns[i] = (rl_vector){i ? RL_VECTOR_REAL : RL_VECTOR_WHOLE, t->pages[i].values, NULL};
    if (!number_rows(numbers, t, kept) || !rl_stock_add_numbered(l->stock, numbers, columns, kept))
        return false;
    for (size_t i = 0; i < l->all.column_count; i++) {
        t->pages[i].values += rows;
        t->pages[i].rows -= rows;
    }
    return true;
}

static bool load_group(loader *t, int file) {
    loading *l = t->shared;
    for (size_t i = 0; i < l->all.column_count; i++) {
        rl_parquet_pages_begin(t->readers[i], file, &t->group->chunks[i]);
        t->pages[i].rows = 0;
    }
    bool are_codes_new = true;
    for (size_t left = (size_t)t->group->chunks[0].rows, rows; left > 0; left -= rows) {
        rows = RL_VECTOR_ROWS;
        for (size_t i = 0; i < l->all.column_count; i++) {
            bool is_used_up = t->pages[i].rows == 0;
            if (is_used_up && !turn_page(t, i))
                return false;
            are_codes_new |= is_used_up && t->pages[i].has_new_texts;
            rows = t->pages[i].rows < rows ? t->pages[i].rows : rows;
        }
        if ((are_codes_new && !forget_series(t)) || !take_rows(t, rows) || l->has_given_up ||
            !rl_workspace_goes_on(l->stock->workspace))
            return false;
        are_codes_new = false;
    }
    return true;
}

static void *load_groups(void *context) {
    loading *l = context;
    loader t = {.shared = l};
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < l->all.column_count; i++)
        goes_on = (t.readers[i] = rl_parquet_pages_create());
    for (size_t number; goes_on && (number = l->claimed++) < l->all.groups.count;) {
        rl_db_report_progress(l->db, (double)number / (double)l->all.groups.count);
        t.group = &l->all.groups.items[number];
        int file = open(t.group->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        goes_on = file >= 0 && load_group(&t, file);
        if (file >= 0)
            close(file);
    }
    if (!goes_on)
        l->has_given_up = true;
    for (size_t i = 0; i < l->all.column_count; i++)
        rl_parquet_pages_destroy(t.readers[i]);
    free(t.known);
    return NULL;
}

static const rl_flow *load(loading *l, bool only_totals) {
    const rl_parquet_groups *all = &l->all;
    rl_workspace *workspace = rl_db_workspace(l->db);
    l->stock = rl_stock_create(workspace, all->column_count - all->first_key, all->first_key - 1);
    if (only_totals)
        rl_stock_keep_only_totals(l->stock);
    rl_workspace_share(workspace, all->rows, load_groups, l);
    rl_db_report_progress(l->db, 0);
    if (l->has_given_up || !rl_stock_finish(l->stock)) {
        rl_stock_abandon(l->stock);
        return NULL;
    }
    const rl_flow *flow = rl_flow_create(l->stock);
    return only_totals ? flow : rl_flow_select(flow, all->slots);
}

const rl_flow *rl_source_hold(const rl_source *source, rl_db *db, int64_t offset_us,
                              bool only_totals) {
    if (source->stored)
        return rl_stored_hold(source->stored, offset_us, only_totals);
    loading l = {db, .offset_us = offset_us};
    rl_arena arena = {0};
    bool is_usual = rl_parquet_groups_list(&l.all, &arena, &source->plain, db);
    l.skips_times = only_totals && !l.all.may_lack_time && !source->plain.is_bounded;
    const rl_flow *flow = is_usual ? load(&l, only_totals) : NULL;
    rl_arena_release(&arena);
    return flow;
}
