#include "source/cell.h"
#include "source/stored.h"
#include "store/intake.h"

#include <inttypes.h>
#include <math.h>

static double real_in(uint64_t word) {
    double number;
    memcpy(&number, &word, sizeof number);
    return number;
}

static rl_slice spelling(rl_arena *arena, const rl_slab_rows *rows, rl_cell_type type,
                         uint64_t word) {
    char text[RL_TIME_TEXT_SIZE];
    switch (type) {
    case RL_STORED_TEXT:
        return rows->texts.names.items[word];
    case RL_STORED_INTEGER:
        return rl_slice_of(rl_format(arena, "%" PRId64, (int64_t)word));
    case RL_STORED_UNSIGNED:
        return rl_slice_of(rl_format(arena, "%" PRIu64, word));
    case RL_STORED_REAL:
        return rl_slice_of(rl_format(arena, "%s", rl_number_format(text, real_in(word))));
    default:
        return rl_slice_of(rl_format(arena, "%s", rl_time_format(text, (int64_t)word, NULL)));
    }
}

/* What rounding to a double takes from it, as rl_number_residue has it. */
static double residue_of(rl_cell_type type, uint64_t word) {
    bool is_negative = type == RL_STORED_INTEGER && (int64_t)word < 0;
    uint64_t size = is_negative ? -word : word;
    double rounded = (double)size;
    int64_t rest = (int64_t)(rounded < 0x1p64 ? size - (uint64_t)rounded : size);
    return type == RL_STORED_REAL ? 0 : (double)(is_negative ? -rest : rest);
}

static inline bool is_number(rl_cell_type type) {
    return type >= RL_STORED_REAL && type <= RL_STORED_UNSIGNED;
}

static inline double number_in(rl_reading reading, rl_cell_type type, uint64_t word) {
    return reading == RL_READ_RESIDUE  ? residue_of(type, word)
           : type == RL_STORED_REAL    ? real_in(word)
           : type == RL_STORED_INTEGER ? (double)(int64_t)word
                                       : (double)word;
}

rl_cell rl_stored_cell(rl_arena *arena, const rl_source_column *column, const rl_slab_rows *rows,
                       rl_slab_cells cells, size_t row) {
    rl_cell_type type = cells.types[row];
    uint64_t word = type ? cells.words[row] : 0;
    rl_reading reading = column->reading;
    if (is_number(type) && (reading == RL_READ_NUMBER || reading == RL_READ_RESIDUE))
        return (rl_cell){.number = number_in(reading, type, word)};
    if (type == RL_STORED_TIME && (reading == RL_READ_TIME || reading == RL_READ_EDGE))
        return (rl_cell){.integer = (int64_t)word};
    rl_cell cell;
    if (!type || rl_cell_read(&cell, &(rl_dataset_reader){0}, column,
                              spelling(arena, rows, type, word), NULL) != RL_OK)
        return (rl_cell){.missing = true};
    return cell;
}

/* The usual case: all are integers that a double holds. False if they are not. */
static bool small_integers(double *restrict out, rl_reading reading, rl_slab_cells cells,
                           size_t count) {
    static const uint64_t HALF_RANGE = UINT64_C(1) << 51;
    static const double SHIFT = 0x1.8p52; /* whose last bit is worth 1 */
    uint64_t beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond |= cells.words[i] + HALF_RANGE;
    if (beyond >> 52)
        return false;
    if (reading == RL_READ_RESIDUE)
        memset(out, 0, count * sizeof *out);
    for (size_t i = 0; reading != RL_READ_RESIDUE && i < count; i++)
        out[i] = real_in(cells.words[i] + rl_stored_real(SHIFT).word) - SHIFT;
    return true;
}

void rl_stored_numbers(double *out, const rl_source_column *column, const rl_slab_rows *rows,
                       rl_slab_cells cells) {
    size_t count = rows->count;
    rl_cell_type shared = count && memcmp(cells.types, cells.types + 1, count - 1) == 0
                              ? *cells.types
                              : RL_STORED_NOTHING;
    if (shared == RL_STORED_INTEGER && small_integers(out, column->reading, cells, count))
        return;
    if (shared == RL_STORED_REAL && column->reading == RL_READ_NUMBER) {
        memcpy(out, cells.words, count * sizeof *out);
        return;
    }
    rl_arena scratch = {0};
    for (size_t row = 0; row < rows->count; row++) {
        if (is_number(cells.types[row])) {
            out[row] = number_in(column->reading, cells.types[row], cells.words[row]);
        } else {
            rl_cell cell = rl_stored_cell(&scratch, column, rows, cells, row);
            out[row] = cell.missing ? NAN : cell.number;
        }
    }
    rl_arena_release(&scratch);
}
