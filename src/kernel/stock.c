#include "kernel/stock.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    FIRST_BLOCK_ROWS = 4,
    MOST_BLOCK_WORDS = 1024,
    MOST_RUN_WORDS = 1 << 19, /* so that sorting one needs little memory, however hot its key */
    LEAST_ALLOWANCE = 1 << 21,
    PREFETCH_BYTES = 64,
};

/* The run that one thread is adding to, for one series. */
typedef struct piece {
    rl_word *next, *end; /* the room that is left in the last block */
    int64_t latest;
    bool is_disordered;
    rl_block *first, *last;
    size_t words; /* in all the blocks, were the last one full */
} piece;

/* Where one thread puts its rows, with no lock. */
typedef struct sink {
    rl_stock *stock;
    rl_key_index keys;
    piece *pieces; /* by the number of their key */
    size_t piece_count, piece_capacity;
    rl_row_run *runs; /* the spilled ones first */
    size_t run_count, run_capacity, spilled_count;
    rl_block_pool pool;
    rl_spill_file file;
    rl_word *scratch;
    size_t scratch_capacity;
    size_t untimed_rows;
    atomic_bool is_claimed;
} sink;

static void release_bookkeeping(sink *s) {
    rl_key_index_release(&s->keys);
    free(s->pieces);
    free(s->runs);
    free(s->scratch);
    *s = (sink){.pool = s->pool, .file = s->file};
}

void rl_stock_abandon(rl_stock *stock) {
    for (rl_thread_block *block = stock->sinks.first; block; block = block->next) {
        sink *s = block->memory;
        release_bookkeeping(s);
        rl_block_pool_release(&s->pool);
        rl_spill_file_close(&s->file);
    }
    rl_per_thread_release(&stock->sinks);
    rl_key_index_release(&stock->keys);
}

static void release(void *stock) {
    rl_stock_abandon(stock);
}

static void set_width(rl_stock *stock, size_t width) {
    stock->width = width;
    stock->block_words = MOST_BLOCK_WORDS / width * width;
}

/* Half of what is left, so that there is always some for the next. */
rl_stock *rl_stock_create(rl_workspace *workspace, size_t key_width, size_t value_count) {
    rl_stock *stock = rl_workspace_object(workspace, sizeof *stock, release);
    size_t allowance = rl_workspace_memory_left(workspace) / 2 / workspace->threads;
    *stock = (rl_stock){.workspace = workspace,
                        .columns = 1 + value_count,

                        .allowance = allowance > LEAST_ALLOWANCE ? allowance : LEAST_ALLOWANCE,
                        .keys.width = key_width};
    set_width(stock, stock->columns);
    return stock;
}

void rl_stock_keep_only_totals(rl_stock *stock) {
    stock->only_totals = true;
    set_width(stock, 1 + (stock->columns - 1) * RL_TOTAL_SLOTS);
}

static bool sort_run(sink *s, const rl_row_run *run) {
    size_t width = s->stock->width;
    if (!rl_workspace_grow(s->stock->workspace, (void *)&s->scratch, &s->scratch_capacity,
                           2 * run->words, sizeof *s->scratch))
        return false;
    rl_row_run_gather(s->scratch, run);
    rl_sort_rows(s->scratch, s->scratch + run->words, run->words / width, width);
    rl_row_run_scatter(run, s->scratch);
    return rl_workspace_goes_on(s->stock->workspace);
}

/* Makes a run of the piece, which starts afresh. */
static bool seal(sink *s, piece *p) {
    if (!p->first)
        return true;
    if (!rl_workspace_grow(s->stock->workspace, (void *)&s->runs, &s->run_capacity, s->run_count,
                           sizeof *s->runs))
        return false;
    size_t unused = (size_t)(p->end - p->next);
    p->last->words -= unused;
    rl_row_run *run = &s->runs[s->run_count++];
    *run = (rl_row_run){p->first, p->words - unused, .series = (uint32_t)(p - s->pieces)};
    bool is_disordered = p->is_disordered;
    *p = (piece){.latest = INT64_MIN};
    return !is_disordered || sort_run(s, run);
}

static bool seal_all(sink *s) {
    for (size_t i = 0; i < s->piece_count; i++)
        if (!seal(s, &s->pieces[i]))
            return false;
    return true;
}

static bool spill(sink *s) {
    if (!seal_all(s) ||
        !rl_spill_file_add(&s->file, s->stock->workspace, s->runs + s->spilled_count,
                           s->run_count - s->spilled_count))
        return false;
    s->spilled_count = s->run_count;
    rl_block_pool_release(&s->pool);
    return true;
}

/* Blocks double in size, so that a million short series waste little. */
static bool add_block(sink *s, piece *p, size_t rows_wanted) {
    size_t width = s->stock->width;
    if (p->words >= MOST_RUN_WORDS && !seal(s, p))
        return false;
    size_t words = p->words > rows_wanted * width ? p->words : rows_wanted * width;
    rl_block *block =
        rl_block_pool_take(&s->pool, words < s->stock->block_words ? words : s->stock->block_words);
    if (!block)
        return rl_workspace_fail(s->stock->workspace, ENOMEM);
    *(p->last ? &p->last->next : &p->first) = block;
    p->last = block;
    p->next = block->rows;
    p->end = block->rows + block->words;
    p->words += block->words;
    return true;
}

static bool add_pieces(sink *s) {
    if (!rl_workspace_grow(s->stock->workspace, (void *)&s->pieces, &s->piece_capacity,
                           s->keys.count, sizeof *s->pieces))
        return false;
    while (s->piece_count < s->keys.count)
        s->pieces[s->piece_count++] = (piece){.latest = INT64_MIN};
    return true;
}

__attribute__((always_inline)) static inline bool deal_rows_of(size_t width, sink *s,
                                                               const uint32_t *numbers,
                                                               const rl_vector *columns,
                                                               size_t rows) {
    piece *pieces = s->pieces;
    size_t untimed_rows = 0;
    for (size_t row = 0; row < rows; row++) {
        piece *p = &pieces[numbers[row]];
        if (p->next == p->end && !add_block(s, p, FIRST_BLOCK_ROWS))
            return false;
        rl_word *words = p->next;
        int64_t time = rl_vector_whole(&columns[0], row, RL_NO_TIME);
        untimed_rows += time == RL_NO_TIME;
        p->is_disordered |= time < p->latest;
        p->latest = time;
        p->next = words + width;
        words[0].whole = time;
        for (size_t i = 1; i < width; i++)
            words[i].real = rl_vector_real(&columns[i], row, NAN);
        /* There are more series than the processor can follow by itself. */
        __builtin_prefetch((const char *)words + PREFETCH_BYTES, 1);
    }
    s->untimed_rows += untimed_rows;
    return true;
}

static bool begin_totals(sink *s, piece *p) {
    if (!add_block(s, p, FIRST_BLOCK_ROWS))
        return false;
    (p->next++)->whole = 0;
    for (size_t i = 1; i < s->stock->columns; i++, p->next += RL_TOTAL_SLOTS) {
        p->next[RL_TOTAL_COUNT].real = p->next[RL_TOTAL_SUM].real = 0;
        p->next[RL_TOTAL_MIN].real = INFINITY;
        p->next[RL_TOTAL_MAX].real = -INFINITY;
    }
    return true;
}

static inline void add_to_totals(rl_word *totals, double value) {
    double least = totals[RL_TOTAL_MIN].real;
    double most = totals[RL_TOTAL_MAX].real;
    totals[RL_TOTAL_COUNT].real += 1;
    totals[RL_TOTAL_SUM].real += value;
    totals[RL_TOTAL_MIN].real = value < least ? value : least;
    totals[RL_TOTAL_MAX].real = value > most ? value : most;
}

static bool total_rows(sink *s, const uint32_t *numbers, const rl_vector *columns, size_t rows) {
    size_t count = s->stock->columns;
    for (size_t row = 0; row < rows; row++) {
        piece *p = &s->pieces[numbers[row]];
        if (!p->first && !begin_totals(s, p))
            return false;
        bool is_untimed = rl_vector_whole(&columns[0], row, RL_NO_TIME) == RL_NO_TIME;
        if (is_untimed)
            s->untimed_rows++;
        for (size_t i = 1; !is_untimed && i < count; i++) {
            double value = rl_vector_real(&columns[i], row, NAN);
            if (!isnan(value))
                add_to_totals(p->first->rows + 1 + (i - 1) * RL_TOTAL_SLOTS, value);
        }
    }
    return true;
}

static bool deal_rows(sink *s, const uint32_t *numbers, const rl_vector *columns, size_t rows) {
    return s->stock->only_totals  ? total_rows(s, numbers, columns, rows)
           : s->stock->width == 2 ? deal_rows_of(2, s, numbers, columns, rows)
           : s->stock->width == 3 ? deal_rows_of(3, s, numbers, columns, rows)
                                  : deal_rows_of(s->stock->width, s, numbers, columns, rows);
}

/* NULL after failing. */
static sink *own_sink(rl_stock *stock) {
    sink *s = rl_per_thread_get(&stock->sinks, sizeof *s);
    if (!s) {
        rl_workspace_fail(stock->workspace, ENOMEM);
        return NULL;
    }
    s->stock = stock;
    s->keys.width = stock->keys.width;
    return s;
}

bool rl_stock_number(uint32_t *out, rl_stock *stock, const rl_key_part *key) {
    sink *s = own_sink(stock);
    size_t number = s ? rl_key_index_add(&s->keys, key) : RL_KEY_ABSENT;
    *out = (uint32_t)number;
    return number != RL_KEY_ABSENT || rl_workspace_fail(stock->workspace, ENOMEM);
}

bool rl_stock_add_numbered(rl_stock *stock, const uint32_t *numbers, const rl_vector *columns,
                           size_t rows) {
    sink *s = own_sink(stock);
    return s && add_pieces(s) && deal_rows(s, numbers, columns, rows) &&
           (s->pool.total_bytes <= stock->allowance || spill(s));
}

bool rl_stock_add_series(rl_stock *stock, uint32_t number, const int64_t *times,
                         const double *values, size_t stride, size_t rows) {
    sink *s = own_sink(stock);
    if (!s || !add_pieces(s))
        return false;
    piece *p = &s->pieces[number];
    size_t width = stock->width;
    for (size_t done = 0, count; done < rows; done += count) {
        if (p->next == p->end && !add_block(s, p, rows - done))
            return false;
        count = (size_t)(p->end - p->next) / width;
        count = count < rows - done ? count : rows - done;
        rl_word *words = p->next;
        for (size_t row = 0; row < count; row++)
            words[row * width].whole = times[done + row];
        for (size_t i = 1; i < width; i++)
            for (size_t row = 0; row < count; row++)
                words[row * width + i].real = values[(i - 1) * stride + done + row];
        p->is_disordered |= times[done] < p->latest;
        p->latest = times[done + count - 1];
        p->next += count * width;
    }
    return s->pool.total_bytes <= stock->allowance || spill(s);
}

bool rl_stock_add(rl_stock *stock, const rl_vector *columns, size_t rows) {
    sink *s = own_sink(stock);
    uint32_t numbers[RL_VECTOR_ROWS];
    if (!s || !rl_key_index_add_rows(numbers, &s->keys, columns + stock->columns, rows))
        return rl_workspace_fail(stock->workspace, ENOMEM);
    return rl_stock_add_numbered(stock, numbers, columns, rows);
}

/* A sink that has spilled once spills the rest too, which leaves its memory to others. */
static void *seal_sinks(void *context) {
    rl_stock *stock = context;
    for (rl_thread_block *block = stock->sinks.first; block; block = block->next) {
        sink *s = block->memory;
        if (!atomic_exchange(&s->is_claimed, true))
            (s->file.is_open ? spill : seal_all)(s);
    }
    return NULL;
}

/* Gives each run the stock's number for its series, in place of the sink's. */
static bool renumber(rl_stock *stock, sink *s) {
    for (rl_row_run *run = s->runs; run < s->runs + s->run_count; run++) {
        size_t number = rl_key_index_add(&stock->keys, rl_key_index_get(&s->keys, run->series));
        if (number == RL_KEY_ABSENT)
            return rl_workspace_fail(stock->workspace, ENOMEM);
        run->series = (uint32_t)number;
        stock->rows += run->words / stock->width;
    }
    return true;
}

/* A counting sort by series, which leaves `first_run` at the start of each. */
static bool list_runs(rl_stock *stock, size_t run_count) {
    size_t *first = rl_workspace_array(stock->workspace, stock->keys.count + 2, sizeof *first);
    stock->runs = rl_workspace_array(stock->workspace, run_count, sizeof *stock->runs);
    if (!first || !stock->runs)
        return false;
    for (rl_thread_block *block = stock->sinks.first; block; block = block->next) {
        const sink *s = block->memory;
        for (size_t i = 0; i < s->run_count; i++)
            first[s->runs[i].series + 2]++;
    }
    for (size_t i = 0; i < stock->keys.count; i++)
        first[i + 2] += first[i + 1];
    for (rl_thread_block *block = stock->sinks.first; block; block = block->next) {
        sink *s = block->memory;
        for (size_t i = 0; i < s->run_count; i++)
            stock->runs[first[s->runs[i].series + 1]++] = s->runs[i];
        release_bookkeeping(s);
    }
    stock->first_run = first;
    return true;
}

bool rl_stock_finish(rl_stock *stock) {
    rl_workspace *workspace = stock->workspace;
    size_t bytes = 0;
    for (rl_thread_block *block = stock->sinks.first; block; block = block->next)
        bytes += ((sink *)block->memory)->pool.total_bytes;
    rl_workspace_share(workspace, bytes / sizeof(rl_word) / stock->width, seal_sinks, stock);

    size_t run_count = 0;
    for (rl_thread_block *block = stock->sinks.first; block; block = block->next) {
        sink *s = block->memory;
        if (!rl_workspace_goes_on(workspace) || !renumber(stock, s))
            return false;
        run_count += s->run_count;
        stock->untimed_rows += s->untimed_rows;
        workspace->memory_used += s->pool.total_bytes;
    }
    return list_runs(stock, run_count);
}

size_t rl_stock_series_rows(const rl_stock *stock, size_t series) {
    size_t words = 0;
    for (size_t i = stock->first_run[series]; i < stock->first_run[series + 1]; i++)
        words += stock->runs[i].words;
    return words / stock->width;
}
