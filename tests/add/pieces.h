/* Lists and tables written as one string. */
#ifndef RL_TESTS_ADD_PIECES_H
#define RL_TESTS_ADD_PIECES_H

#include "add/guess/sample.h"

static inline rl_strings pieces_of(rl_arena *arena, rl_slice text, char separator) {
    rl_strings pieces = {0};
    while (text.data)
        RL_PUSH(arena, &pieces, rl_copy(arena, rl_slice_cut(&text, separator)));
    return pieces;
}

/* Lines of cells between bars, under a header. Short rows are filled with empty cells. */
static inline rl_sample sample_of(rl_arena *arena, rl_slice text) {
    rl_sample sample = {.names = pieces_of(arena, rl_slice_cut(&text, '\n'), '|')};
    while (text.data) {
        rl_strings row = pieces_of(arena, rl_slice_cut(&text, '\n'), '|');
        for (size_t i = 0; i < sample.names.count; i++)
            RL_PUSH(arena, &sample.cells, i < row.count ? row.items[i] : "");
    }
    return sample;
}

#endif
