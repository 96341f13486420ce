#include "parquet/write/encoding.h"

#include "parquet/write/thrift.h"

#include <string.h>

enum { GROUP = 8, MINIBLOCK = 32, MINIBLOCKS = 4, BLOCK = MINIBLOCK * MINIBLOCKS };

/* Each number less `base`, and then zeros up to `padded`, which is a multiple of 8. */
static uint8_t *pack(uint8_t *out, const uint64_t *numbers, size_t count, size_t padded,
                     uint64_t base, unsigned width) {
    uint8_t *end = out + padded * width / 8;
    uint64_t word = 0;
    unsigned filled = 0;
    for (size_t i = 0; width && i < padded; i++) {
        uint64_t number = i < count ? numbers[i] - base : 0;
        word |= number << filled;
        filled += width;
        if (filled >= 64) {
            memcpy(out, &word, sizeof word);
            out += sizeof word;
            filled -= 64;
            word = filled ? number >> (width - filled) : 0;
        }
    }
    memcpy(out, &word, sizeof word);
    return end;
}

static uint8_t *put_packed(uint8_t *out, const uint64_t *numbers, size_t count, unsigned width) {
    size_t groups = (count + GROUP - 1) / GROUP;
    return count
               ? pack(rl_put_varint(out, groups << 1 | 1), numbers, count, groups * GROUP, 0, width)
               : out;
}

/* Packed numbers come in whole groups, so a run can start only between two. */
uint8_t *rl_encode_runs(uint8_t *out, const uint64_t *numbers, size_t count, unsigned width,
                        size_t shortest_run) {
    size_t written = 0;
    for (size_t at = 0; at < count;) {
        size_t run = 1;
        while (at + run < count && numbers[at + run] == numbers[at])
            run++;
        if (run < shortest_run && run < count) {
            at += run > GROUP ? run - run % GROUP : GROUP;
            continue;
        }
        out = rl_put_varint(put_packed(out, numbers + written, at - written, width), run << 1);
        memcpy(out, &numbers[at], sizeof *numbers);
        out += (width + 7) / 8;
        written = at += run;
    }
    return put_packed(out, numbers + written, count - written, width);
}

typedef struct extent {
    int64_t least, greatest;
} extent;

static unsigned width_of(extent e, int64_t base, bool in_whole_bytes) {
    unsigned width = e.least < base ? 64 : rl_bits_in((uint64_t)e.greatest - (uint64_t)base);
    return in_whole_bytes ? (width + 7) & ~7U : width;
}

/* In whole bytes, equal differences should give equal bytes in every block. So the base is 0, or
 * else one of a few that leave as much room above zero as below. */
static int64_t base_under(extent e, bool in_whole_bytes) {
    if (!in_whole_bytes)
        return e.least;
    int64_t base = e.least >= 0 ? 0 : INT8_MIN;
    while (base > e.least)
        base *= 256;
    return base;
}

/* Sums wrap around, so the base need not be the least difference. Where one series ends and the
 * next begins, only that miniblock then has to be wide. */
static int64_t best_base(const extent *extents, size_t count, bool in_whole_bytes) {
    int64_t best = 0;
    unsigned fewest_bits = UINT32_MAX;
    for (size_t i = 0; i < count; i++) {
        int64_t base = base_under(extents[i], in_whole_bytes);
        unsigned bits = 0;
        for (size_t j = 0; j < count; j++)
            bits += width_of(extents[j], base, in_whole_bytes);
        best = bits < fewest_bits ? base : best;
        fewest_bits = bits < fewest_bits ? bits : fewest_bits;
    }
    return best;
}

/* `numbers[-1]` is the one before. */
static uint8_t *put_block(uint8_t *out, const uint64_t *numbers, size_t count,
                          bool in_whole_bytes) {
    uint64_t deltas[BLOCK];
    extent extents[MINIBLOCKS];
    size_t used = (count + MINIBLOCK - 1) / MINIBLOCK;
    for (size_t m = 0; m < used; m++) {
        extent e = {INT64_MAX, INT64_MIN};
        for (size_t i = m * MINIBLOCK; i < count && i < (m + 1) * MINIBLOCK; i++) {
            deltas[i] = numbers[i] - (numbers - 1)[i];
            e.least = (int64_t)deltas[i] < e.least ? (int64_t)deltas[i] : e.least;
            e.greatest = (int64_t)deltas[i] > e.greatest ? (int64_t)deltas[i] : e.greatest;
        }
        extents[m] = e;
    }
    int64_t base = best_base(extents, used, in_whole_bytes);
    uint8_t *widths = memset(rl_put_zigzag(out, base), 0, MINIBLOCKS);
    out = widths + MINIBLOCKS;
    for (size_t m = 0; m < used; m++) {
        widths[m] = (uint8_t)width_of(extents[m], base, in_whole_bytes);
        out = pack(out, deltas + m * MINIBLOCK, count - m * MINIBLOCK, MINIBLOCK, (uint64_t)base,
                   widths[m]);
    }
    return out;
}

uint8_t *rl_encode_deltas(uint8_t *out, const uint64_t *numbers, size_t count,
                          bool in_whole_bytes) {
    out = rl_put_varint(rl_put_varint(rl_put_varint(out, BLOCK), MINIBLOCKS), count);
    out = rl_put_zigzag(out, (int64_t)numbers[0]);
    for (size_t at = 1; at < count; at += BLOCK)
        out = put_block(out, numbers + at, count - at < BLOCK ? count - at : BLOCK, in_whole_bytes);
    return out;
}
