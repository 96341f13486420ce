/* Parquet's encodings of values, written. Each function gives the end of what it wrote. */
#ifndef RL_PARQUET_WRITE_ENCODING_H
#define RL_PARQUET_WRITE_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The room that either needs. */
static inline size_t rl_encoding_room(size_t count) {
    return 9 * count + 1024;
}

static inline unsigned rl_bits_in(uint64_t number) {
    return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

/* Numbers packed in `width` bits, up to 32, but runs of at least `shortest_run` as one. */
uint8_t *rl_encode_runs(uint8_t *out, const uint64_t *numbers, size_t count, unsigned width,
                        size_t shortest_run);
/* The differences between numbers. In whole bytes they take more room, but a compressor can then
 * find what repeats. `count` is not 0. */
uint8_t *rl_encode_deltas(uint8_t *out, const uint64_t *numbers, size_t count, bool in_whole_bytes);

#endif
