/* Reads rows of a field, whatever pieces it is in. */
#ifndef RL_DETECT_READER_H
#define RL_DETECT_READER_H

#include "field/field.h"

enum { RL_READER_RECENT = 8, RL_READER_LEAST_POINTS = 16 };

typedef struct rl_row_reader {
    const rl_field *field;
    void *spare; /* room for the longest row, and at least RL_READER_LEAST_POINTS */
    const rl_piece *recent[RL_READER_RECENT]; /* the last used first; zero to begin with */
    uintptr_t coming; /* where most of the row after the last is, if the same piece has it */
    int64_t lacking[RL_AXES];
} rl_row_reader;

const void *rl_row_reader_assemble(rl_row_reader *reader, const int64_t at[RL_AXES], int64_t count);

/* `count` values from `at` along the first axis, round which they wrap. RL_READER_LEAST_POINTS can
 * be read even if there are fewer. Valid until the next call. NULL if the point `lacking` is. */
static inline const void *rl_row_reader_get(rl_row_reader *reader, const int64_t at[RL_AXES],
                                            int64_t count) {
    const rl_piece *piece = reader->recent[0];
    if (!piece || count < RL_READER_LEAST_POINTS)
        return rl_row_reader_assemble(reader, at, count);
    const int64_t *low = piece->box.low, *high = piece->box.high;
    if (at[0] < low[0] || at[0] + count > high[0] || at[1] < low[1] || at[1] >= high[1] ||
        at[2] < low[2] || at[2] >= high[2])
        return rl_row_reader_assemble(reader, at, count);
    size_t size = rl_field_type_size(reader->field->grid.type);
    int64_t stride = high[0] - low[0];
    int64_t index =
        ((at[2] - low[2]) * (high[1] - low[1]) + at[1] - low[1]) * stride + at[0] - low[0];
    reader->coming = (uintptr_t)piece->values + (size_t)(index + stride) * size;
    return (const char *)piece->values + (size_t)index * size;
}

/* Into 0 up to `length`, from no more than a few lengths away. */
static inline int64_t rl_wrapped(int64_t index, int64_t length) {
    while (index < 0)
        index += length;
    while (index >= length)
        index -= length;
    return index;
}

#endif
