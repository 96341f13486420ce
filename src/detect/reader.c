#include "detect/reader.h"

#include <string.h>

static bool has_point(const rl_piece *piece, const int64_t at[RL_AXES]) {
    for (int axis = 0; axis < RL_AXES; axis++)
        if (at[axis] < piece->box.low[axis] || at[axis] >= piece->box.high[axis])
            return false;
    return true;
}

static const rl_piece *find_piece(rl_row_reader *reader, const int64_t at[RL_AXES]) {
    const rl_piece **recent = reader->recent;
    int rank = 0;
    while (rank < RL_READER_RECENT - 1 && recent[rank] && !has_point(recent[rank], at))
        rank++;
    const rl_piece *piece = recent[rank];
    for (size_t i = 0; !piece || !has_point(piece, at); i++) {
        if (i == reader->field->count)
            return NULL;
        piece = &reader->field->pieces[i];
    }
    for (; rank > 0; rank--)
        recent[rank] = recent[rank - 1];
    return recent[0] = piece;
}

const void *rl_row_reader_assemble(rl_row_reader *reader, const int64_t at[RL_AXES],
                                   int64_t count) {
    const rl_grid *grid = &reader->field->grid;
    size_t size = rl_field_type_size(grid->type);
    for (int64_t done = 0; done < count;) {
        const int64_t from[RL_AXES] = {rl_wrapped(at[0] + done, grid->shape[0]), at[1], at[2]};
        const rl_piece *piece = find_piece(reader, from);
        if (!piece) {
            memcpy(reader->lacking, from, sizeof from);
            return NULL;
        }
        int64_t run = piece->box.high[0] - from[0];
        if (run > count - done)
            run = count - done;
        const char *values =
            (const char *)piece->values + (size_t)rl_box_index(piece->box, from) * size;
        memcpy((char *)reader->spare + (size_t)done * size, values, (size_t)run * size);
        if (2 * run >= count)
            reader->coming =
                (uintptr_t)values + (size_t)(piece->box.high[0] - piece->box.low[0]) * size;
        done += run;
    }
    return reader->spare;
}
