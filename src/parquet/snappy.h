/* Snappy's raw format, which is what most Parquet is compressed in. Columns of numbers make
 * elements of a few bytes, and Debian's libsnappy, which calls memmove for each, is much slower. */
#ifndef RL_PARQUET_SNAPPY_H
#define RL_PARQUET_SNAPPY_H

#include "base/text.h"

/* Whether `in` unpacks to just `size` bytes. Both are followed by RL_PARQUET_PADDING more. */
bool rl_snappy_unpack(char *out, size_t size, rl_slice in);

#endif
