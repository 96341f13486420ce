/* A part of a plain CSV file, split into fields. A plain file has no quotes below its header and
 * ends its lines with LF or CR LF, so each thread can find its own lines. For src/db only. */
#ifndef RL_DB_CSV_BLOCK_H
#define RL_DB_CSV_BLOCK_H

#include "base/text.h"

#include <stdint.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    RL_BLOCK_BYTES = 512 * 1024,
    RL_BLOCK_STRIDE = 64, /* bytes searched at once; so many can be read after any field */
};

typedef struct rl_csv_block {
    const char *at, *end; /* the lines that are left, each with its LF */
    const char *stride;   /* where `marks` start */
    uint64_t marks;       /* a bit for each delimiter or LF that has not been passed */
    char delimiter;
    char *buffer;
} rl_csv_block;

typedef struct rl_csv_part {
    const char *path;
    int64_t file_size, start; /* in bytes; `start` is a multiple of RL_BLOCK_BYTES */
    int64_t header_lines;
} rl_csv_part;

/* Reads the lines that begin in the part. False if they cannot be read, are not plain UTF-8, or
 * reach more than a block's length beyond it. `block` is zero at first, but for its delimiter. */
RL_MUST_CHECK bool rl_csv_block_read(rl_csv_block *block, const rl_csv_part *part);
void rl_csv_block_release(rl_csv_block *block);

static inline uint64_t rl_csv_marks(const char *stride, char delimiter) {
    uint64_t marks = 0;
#ifdef __SSE2__
    for (int i = 0; i < RL_BLOCK_STRIDE; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(stride + i));
        __m128i found = _mm_or_si128(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(delimiter)),
                                     _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')));
        marks |= (uint64_t)(unsigned)_mm_movemask_epi8(found) << i;
    }
#else
    for (int i = 0; i < RL_BLOCK_STRIDE; i++)
        marks |= (uint64_t)((stride[i] == delimiter) | (stride[i] == '\n')) << i;
#endif
    return marks;
}

/* Takes the next field, and says whether it ends its line. There must be a line left. */
static inline bool rl_csv_block_take(rl_slice *out, rl_csv_block *block) {
    while (!block->marks) {
        block->stride += RL_BLOCK_STRIDE;
        block->marks = rl_csv_marks(block->stride, block->delimiter);
    }
    const char *mark = block->stride + __builtin_ctzll(block->marks);
    block->marks &= block->marks - 1;
    *out = (rl_slice){block->at, (size_t)(mark - block->at)};
    block->at = mark + 1;
    if (*mark != '\n')
        return false;
    out->length -= out->length && mark[-1] == '\r';
    return true;
}

#endif
