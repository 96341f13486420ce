#include "kernel/merge.h"

#include <stdlib.h>

enum { BUFFER_WORDS = 4096 };

typedef struct rl_run_reader {
    const rl_word *next, *end; /* the rows at hand */
    const rl_row_run *run;
    const rl_block *block; /* that follows them in memory */
    rl_word *buffer;
    size_t words_read; /* from disk */
} reader;

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t buffer_words(const rl_stock *stock, const rl_row_run *run) {
    return run->blocks ? 0 : smaller(run->words, BUFFER_WORDS / stock->width * stock->width);
}

/* False at the run's end. */
static bool refill(reader *r, const rl_stock *stock) {
    if (r->block) {
        r->next = r->block->rows;
        r->end = r->next + r->block->words;
        r->block = r->block->next;
        return true;
    }
    size_t words = smaller(buffer_words(stock, r->run), r->run->words - r->words_read);
    if (!words || !rl_row_run_read(r->buffer, stock->workspace, r->run, r->words_read, words))
        return false;
    r->words_read += words;
    r->next = r->buffer;
    r->end = r->buffer + words;
    return true;
}

/* The child of `parent` that has the earliest row; none is at or past the count. */
static size_t earliest_child(const rl_merge *merge, size_t parent) {
    size_t child = 2 * parent + 1;
    const reader *heap = merge->heap;
    return child +
           (child + 1 < merge->count && heap[child + 1].next->whole < heap[child].next->whole);
}

static void sift_down(rl_merge *merge, size_t parent) {
    reader *heap = merge->heap;
    for (size_t child; (child = earliest_child(merge, parent)) < merge->count &&
                       heap[child].next->whole < heap[parent].next->whole;
         parent = child) {
        reader held = heap[parent];
        heap[parent] = heap[child];
        heap[child] = held;
    }
}

static bool make_room(rl_merge *merge, const uint32_t *series, size_t count) {
    const rl_stock *stock = merge->stock;
    size_t runs = 0;
    size_t words = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = stock->first_run[series[i]]; j < stock->first_run[series[i] + 1]; j++) {
            runs++;
            words += buffer_words(stock, &stock->runs[j]);
        }
    return rl_workspace_grow(stock->workspace, (void *)&merge->heap, &merge->capacity, runs,
                             sizeof *merge->heap) &&
           rl_workspace_grow(stock->workspace, (void *)&merge->buffers, &merge->buffer_capacity,
                             words, sizeof *merge->buffers);
}

void rl_merge_open(rl_merge *merge, const uint32_t *series, size_t count) {
    const rl_stock *stock = merge->stock;
    merge->count = 0;
    if (!make_room(merge, series, count))
        return;
    rl_word *buffer = merge->buffers;
    for (size_t i = 0; i < count; i++)
        for (size_t j = stock->first_run[series[i]]; j < stock->first_run[series[i] + 1]; j++) {
            const rl_row_run *run = &stock->runs[j];
            reader *r = &merge->heap[merge->count];
            *r = (reader){.run = run, .block = run->blocks, .buffer = buffer};
            buffer += buffer_words(stock, run);
            merge->count += refill(r, stock);
        }
    for (size_t i = merge->count / 2; i-- > 0;)
        sift_down(merge, i);
}

const rl_word *rl_merge_peek(rl_merge *merge) {
    reader *first = merge->heap;
    if (merge->count && first->next == first->end && !refill(first, merge->stock))
        *first = merge->heap[--merge->count];
    if (!merge->count)
        return NULL;
    sift_down(merge, 0);
    return first->next;
}

/* The runs of a file in time order overlap little, so rows mostly go a whole block at a time. */
size_t rl_merge_next(const rl_word **rows, rl_merge *merge, size_t limit) {
    if (!rl_merge_peek(merge))
        return 0;
    reader *first = merge->heap;

    size_t width = merge->stock->width;
    size_t rival = earliest_child(merge, 0);
    int64_t bound = rival < merge->count ? merge->heap[rival].next->whole : INT64_MAX;
    size_t count = 1;
    if ((first->end - width)->whole <= bound)
        count = smaller((size_t)(first->end - first->next) / width, limit);
    else
        while (count < limit && first->next[count * width].whole <= bound)
            count++;
    *rows = first->next;
    first->next += count * width;
    return count;
}

void rl_merge_release(rl_merge *merge) {
    free(merge->heap);
    free(merge->buffers);
}
