/* Parquet's encodings of values. Each function decodes `count` of them from `bytes`, which are
 * followed by RL_PARQUET_PADDING readable ones, and gives false if those hold too few or are
 * damaged. A number of 4 bytes comes out in the low half of its word, with any bits above it. */
#ifndef RL_PARQUET_ENCODING_H
#define RL_PARQUET_ENCODING_H

#include "base/text.h"

#include <stdint.h>

enum { RL_PARQUET_PADDING = 32 };

/* `size` is that of a number, in bytes. */
bool rl_decode_plain(uint64_t *out, size_t count, rl_slice bytes, size_t size);
bool rl_decode_split(uint64_t *out, size_t count, rl_slice bytes, size_t size);
bool rl_decode_deltas(uint64_t *out, size_t count, rl_slice bytes);
/* Runs of one number, and of numbers packed in `width` bits. */
bool rl_decode_runs(uint64_t *out, size_t count, rl_slice bytes, unsigned width);
/* Whether the same, in one bit, starts with a run of at least `count` ones. */
bool rl_are_all_ones(size_t count, rl_slice bytes);
/* Each text follows its length, and is borrowed. */
bool rl_decode_texts(rl_slice *out, size_t count, rl_slice bytes);

#endif
