/* Samples come at a nearly even pace, so their times say nearly where they belong: one pass deals
 * them into buckets of one or two, and only a crowded bucket needs dealing again. */
#include "kernel/sort.h"

#include <string.h>

enum { FEW_ROWS = 16, MOST_BUCKET_BITS = 13 };

static inline void copy_row(rl_word *to, const rl_word *from, size_t width) {
    to[0] = from[0];
    for (size_t i = 1; i < width; i++)
        to[i] = from[i];
}

/* Puts the rows of `from` into `to`, in order. Quick where each is already near its place. */
static void insert_rows(rl_word *to, const rl_word *from, size_t count, size_t width) {
    for (size_t i = 0; i < count; i++, from += width) {
        rl_word *place = to + i * width;
        for (; place > to && (place - width)->whole > from->whole; place -= width)
            copy_row(place, place - width, width);
        copy_row(place, from, width);
    }
}

static unsigned bit_length(uint64_t number) {
    return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

typedef struct buckets {
    uint64_t first_time; /* unsigned, since two times can be further apart than an int64_t holds */
    unsigned shift;
    size_t count;
} buckets;

static size_t bucket_of(buckets b, const rl_word *row) {
    return ((uint64_t)row->whole - b.first_time) >> b.shift;
}

static buckets choose_buckets(const rl_word *rows, size_t count, size_t width) {
    int64_t first = INT64_MAX;
    int64_t last = INT64_MIN;
    for (size_t i = 0; i < count; i++) {
        int64_t time = rows[i * width].whole;
        first = time < first ? time : first;
        last = time > last ? time : last;
    }
    uint64_t extent = (uint64_t)last - (uint64_t)first;
    unsigned bits = bit_length(count) < MOST_BUCKET_BITS ? bit_length(count) : MOST_BUCKET_BITS;
    unsigned shift = bit_length(extent) > bits ? bit_length(extent) - bits : 0;
    return (buckets){(uint64_t)first, shift, (extent >> shift) + 1};
}

/* Each level settles at least five bits of the time, so this goes at most 13 deep. */
void rl_sort_rows(rl_word *rows, rl_word *spare, size_t count, size_t width) {
    if (count < 2)
        return;
    buckets b = choose_buckets(rows, count, width);
    uint32_t next[(1 << MOST_BUCKET_BITS) + 1];
    memset(next, 0, (b.count + 1) * sizeof *next);
    for (size_t i = 0; i < count; i++)
        next[bucket_of(b, rows + i * width) + 1]++;
    for (size_t i = 0; i < b.count; i++)
        next[i + 1] += next[i];
    for (const rl_word *row = rows; row < rows + count * width; row += width)
        copy_row(spare + next[bucket_of(b, row)]++ * width, row, width);

    for (size_t i = 0, start = 0; b.shift > 0 && i < b.count; start = next[i++])
        if (next[i] - start > FEW_ROWS)
            rl_sort_rows(spare + start * width, rows, next[i] - start, width);
    insert_rows(rows, spare, count, width);
}
