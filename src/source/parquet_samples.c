#include "source/parquet_samples.h"

#include "parquet/pages.h"
#include "source/cell.h"
#include "source/proof.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_COLUMNS = 16, /* since each thread holds a page of each */
    MOST_COMBINATIONS = 1 << 20,
};

/* Planning. Columns are in the stock's order: the time, the values, the key. */

typedef struct row_group {
    const char *path;
    const rl_source_column *columns[MOST_COLUMNS];
    const rl_parquet_chunk *chunks;
    double per_second;
} row_group;

typedef struct loading {
    rl_db *db;
    rl_stock *stock;
    size_t column_count, first_key;
    bool has_residues; /* else all are proven 0, and neither read nor stored */
    int64_t from_us, to_us, offset_us;
    RL_ARRAY(row_group) groups;
    size_t rows;
    atomic_size_t claimed;
    atomic_bool has_given_up;
} loading;

enum { ROLE_TIME, ROLE_VALUE, ROLE_KEY };

static int role_of(const rl_source_column *column) {
    return column->reading == RL_READ_TIME   ? ROLE_TIME
           : column->reading <= RL_READ_LIST ? ROLE_KEY
                                             : ROLE_VALUE;
}

static bool is_left_out(const loading *l, const rl_source_column *column) {
    return column->reading == RL_READ_RESIDUE && !l->has_residues;
}

static bool is_whole(rl_parquet_type type) {
    return type == RL_PARQUET_INT32 || type == RL_PARQUET_INT64;
}

static bool suits(const rl_parquet_column *stored, int role, bool has_zone) {
    bool is_as_stored = stored->meaning == RL_PARQUET_AS_STORED;
    if (role == ROLE_KEY)
        return stored->type == RL_PARQUET_BYTES &&
               (is_as_stored || stored->meaning == RL_PARQUET_TEXT);
    if (role == ROLE_VALUE)
        return is_as_stored && (is_whole(stored->type) || stored->type == RL_PARQUET_FLOAT ||
                                stored->type == RL_PARQUET_DOUBLE);
    return is_whole(stored->type) && (is_as_stored || stored->meaning == RL_PARQUET_INSTANT ||
                                      (stored->meaning == RL_PARQUET_LOCAL_TIME && !has_zone));
}

static bool add_group(loading *l, rl_arena *arena, row_group group) {
    for (size_t i = 0; i < l->column_count; i++)
        if (group.chunks[i].rows < 0 || group.chunks[i].rows != group.chunks[0].rows)
            return false;
    if (!rl_are_proven_outside(group.chunks[0].statistics, group.per_second, 1, l->from_us,
                               l->to_us)) {
        RL_PUSH(arena, &l->groups, group);
        l->rows += (size_t)group.chunks[0].rows;
    }
    return true;
}

static bool add_groups(loading *l, rl_arena *arena, const rl_parquet_footer *footer,
                       const rl_plain_file *file, bool has_zone) {
    row_group group = {.path = file->path};
    const rl_parquet_column *stored[MOST_COLUMNS];
    size_t count = 0;
    for (int role = ROLE_TIME; role <= ROLE_KEY; role++) {
        l->first_key = count;
        RL_EACH (column, file->columns) {
            if (role_of(column) != role || is_left_out(l, column))
                continue;
            stored[count] = rl_parquet_footer_column(footer, column->name);
            if (!stored[count] || !suits(stored[count], role, has_zone))
                return false;
            group.columns[count++] = column;
        }
    }
    l->column_count = count;
    group.per_second = count ? rl_proven_per_second(stored[0], group.columns[0]->epoch_unit) : 0;
    bool is_usual = group.per_second >= 1;
    rl_parquet_chunks chunks = rl_parquet_footer_chunks(arena, footer, stored, count);
    for (size_t i = 0; is_usual && i < chunks.count; i += count) {
        group.chunks = chunks.items + i;
        is_usual = add_group(l, arena, group);
    }
    return is_usual;
}

static bool may_have_residues(const rl_parquet_footer *footer, const rl_plain_file *file) {
    RL_EACH (column, file->columns) {
        const rl_parquet_column *stored = rl_parquet_footer_column(footer, column->name);
        bool is_exact =
            stored && suits(stored, ROLE_VALUE, false) &&
            (stored->type != RL_PARQUET_INT64 ||
             (stored->statistics.least > -0x1p53 && stored->statistics.greatest < 0x1p53));
        if (column->reading == RL_READ_RESIDUE && !is_exact)
            return true;
    }
    return false;
}

static bool add_file(loading *l, rl_arena *arena, const rl_plain_file *file, bool has_zone) {
    rl_arena scratch = {0};
    rl_parquet_footer footer;
    bool is_usual = file->columns.count <= MOST_COLUMNS &&
                    rl_parquet_footer_read(&footer, &scratch, file->path) &&
                    (l->has_residues || !may_have_residues(&footer, file)) &&
                    add_groups(l, arena, &footer, file, has_zone);
    rl_arena_release(&scratch);
    return is_usual && !rl_db_cancelled(l->db);
}

static bool add_files(loading *l, rl_arena *arena, const rl_plain_parquet *plain) {
    l->groups.items = NULL;
    l->groups.count = l->rows = 0;
    RL_EACH (file, plain->files)
        if (!add_file(l, arena, file, plain->has_zone))
            return false;
    return plain->files.count > 0;
}

/* Loading */

/* One thread's. Each column's page is cut down to the rows that have not been taken. */
typedef struct loader {
    loading *shared;
    const row_group *group;
    rl_parquet_pages *readers[MOST_COLUMNS];
    rl_parquet_page pages[MOST_COLUMNS];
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
            words[i].real = is_whole(type) ? residue_of(words[i].whole) : 0;
    else if (is_whole(type))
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
    if (!rl_parquet_pages_next(page, t->readers[column]))
        return false;
    if (column >= t->shared->first_key)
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
    for (size_t i = l->first_key; i < l->column_count && count <= MOST_COMBINATIONS; i++)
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
    rl_key_part key[MOST_COLUMNS];
    for (size_t i = l->first_key; i < l->column_count; i++) {
        const rl_parquet_page *page = &t->pages[i];
        rl_cell name = {.missing = true};
        if (page->values[row] < page->text_count &&
            rl_cell_read(&name, &(rl_reader){0}, t->group->columns[i],
                         page->texts[page->values[row]], NULL) != RL_OK)
            return false;
        key[i - l->first_key] = name.missing ? RL_KEY_NULL : rl_key_part_of(name.text);
    }
    return rl_stock_number(out, l->stock, key);
}

static bool number_rows(uint32_t *numbers, const loader *t, size_t rows) {
    const loading *l = t->shared;
    memset(numbers, 0, rows * sizeof *numbers);
    for (size_t i = l->first_key; i < l->column_count; i++) {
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
        if ((int64_t)time != RL_NO_TIME && (stored < l->from_us || stored >= l->to_us))
            continue;
        for (size_t i = 0; kept < row && i < l->column_count; i++)
            t->pages[i].values[kept] = t->pages[i].values[row];
        kept++;
    }
    return kept;
}

static bool take_rows(loader *t, size_t rows) {
    const loading *l = t->shared;
    size_t kept = l->from_us > INT64_MIN || l->to_us < INT64_MAX ? choose_rows(t, rows) : rows;
    uint32_t numbers[RL_VECTOR_ROWS];
    rl_vector columns[MOST_COLUMNS];
    for (size_t i = 0; i < l->first_key; i++)
        columns[i] = (rl_vector){i ? RL_VECTOR_REAL : RL_VECTOR_WHOLE, t->pages[i].values, NULL};
    if (!number_rows(numbers, t, kept) || !rl_stock_add_numbered(l->stock, numbers, columns, kept))
        return false;
    for (size_t i = 0; i < l->column_count; i++) {
        t->pages[i].values += rows;
        t->pages[i].rows -= rows;
    }
    return true;
}

static bool load_group(loader *t, int file) {
    loading *l = t->shared;
    for (size_t i = 0; i < l->column_count; i++) {
        rl_parquet_pages_begin(t->readers[i], file, &t->group->chunks[i]);
        t->pages[i].rows = 0;
    }
    bool are_codes_new = true;
    for (size_t left = (size_t)t->group->chunks[0].rows, rows; left > 0; left -= rows) {
        rows = RL_VECTOR_ROWS;
        for (size_t i = 0; i < l->column_count; i++) {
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
    for (size_t i = 0; goes_on && i < l->column_count; i++)
        goes_on = (t.readers[i] = rl_parquet_pages_create());
    for (size_t number; goes_on && (number = l->claimed++) < l->groups.count;) {
        rl_db_report_progress(l->db, (double)number / (double)l->groups.count);
        t.group = &l->groups.items[number];
        int file = open(t.group->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        goes_on = file >= 0 && load_group(&t, file);
        if (file >= 0)
            close(file);
    }
    if (!goes_on)
        l->has_given_up = true;
    for (size_t i = 0; i < l->column_count; i++)
        rl_parquet_pages_destroy(t.readers[i]);
    free(t.known);
    return NULL;
}

static const rl_flow *load(loading *l) {
    rl_workspace *workspace = rl_db_workspace(l->db);
    l->stock = rl_stock_create(workspace, l->column_count - l->first_key, l->first_key - 1);
    rl_workspace_share(workspace, l->rows, load_groups, l);
    rl_db_report_progress(l->db, 0);
    if (!l->has_given_up && rl_stock_finish(l->stock))
        return rl_flow_create(l->stock);
    rl_stock_abandon(l->stock);
    return NULL;
}

/* For each of the file's values, its place among those that are stored. */
static rl_positions slots_of(const loading *l, rl_arena *arena, const rl_plain_file *file) {
    rl_positions slots = {0};
    size_t stored = 0;
    RL_EACH (column, file->columns)
        if (role_of(column) == ROLE_VALUE)
            RL_PUSH(arena, &slots, is_left_out(l, column) ? RL_ZEROS : stored++);
    return slots;
}

const rl_flow *rl_source_hold(const rl_source *source, rl_db *db, int64_t offset_us) {
    const rl_plain_parquet *plain = &source->plain;
    loading l = {.db = db,
                 .from_us = plain->is_bounded ? plain->from_us : INT64_MIN,
                 .to_us = plain->is_bounded ? plain->to_us : INT64_MAX,
                 .offset_us = offset_us};
    rl_arena arena = {0};
    bool is_usual = add_files(&l, &arena, plain);
    l.has_residues = !is_usual;
    is_usual = is_usual || add_files(&l, &arena, plain);
    const rl_flow *flow =
        is_usual ? rl_flow_select(load(&l), slots_of(&l, &arena, plain->files.items)) : NULL;
    rl_arena_release(&arena);
    return flow;
}
