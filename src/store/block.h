/* A record of the log: one write, as blocks of columns. A block has one table's rows of one day.
 *
 *     record   u32 length of the text, the text, the blocks
 *     block    rl_block_head, an rl_block_entry for each column by ascending field, the columns
 *     column   u32 rows, unless it has all; u8 types, unless the entry has one; u64 words
 *
 * A text's word is its offset in the record's text, shifted up 32 bits, and its length. Nothing is
 * aligned. */
#ifndef RL_STORE_BLOCK_H
#define RL_STORE_BLOCK_H

#include "store/table.h"

#include <string.h>

typedef struct rl_block_head {
    uint32_t bytes; /* of the whole block */
    uint32_t table;
    int32_t day;
    uint32_t rows, columns, values;
    int64_t from_us, to_us; /* of all its times, both included */
} rl_block_head;

typedef struct rl_block_entry {
    uint32_t field;
    uint32_t offset; /* from the start of the block */
    uint32_t count;
    uint32_t type; /* of every cell, or RL_STORED_NOTHING if they differ */
} rl_block_entry;

static inline size_t rl_block_cell_bytes(const rl_block_entry *entry, uint32_t rows) {
    return (entry->count < rows ? sizeof(uint32_t) : 0) + !entry->type + sizeof(uint64_t);
}

/* These borrow from the record. */
typedef struct rl_log_block {
    rl_block_head head;
    const char *bytes;
    rl_slice text;
} rl_log_block;

typedef struct rl_block_column {
    size_t count;
    const char *rows, *types, *words; /* the first two may be NULL */
    uint8_t type;
    uint32_t row_count;
    rl_slice text;
} rl_block_column;

/* The record's block after `*block`, which is zero at first. False at the end, or at nonsense. */
bool rl_block_next(rl_log_block *block, rl_slice record);
/* It has no cells if the block lacks the field. */
rl_block_column rl_block_column_of(const rl_log_block *block, uint32_t field);

typedef struct rl_block_cell {
    uint32_t row;
    uint8_t type; /* RL_STORED_NOTHING if the cell is nonsense */
    uint64_t word;
} rl_block_cell;

static inline rl_block_cell rl_block_cell_at(const rl_block_column *column, size_t position) {
    rl_block_cell cell = {.row = (uint32_t)position,
                          .type = column->types ? (uint8_t)column->types[position] : column->type};
    if (column->rows)
        memcpy(&cell.row, column->rows + position * sizeof cell.row, sizeof cell.row);
    memcpy(&cell.word, column->words + position * sizeof cell.word, sizeof cell.word);
    bool is_sense = cell.row < column->row_count && cell.type < RL_STORED_TYPES &&
                    (cell.type != RL_STORED_TEXT ||
                     (cell.word >> 32) + (uint32_t)cell.word <= column->text.length);
    return is_sense ? cell : (rl_block_cell){0};
}

static inline rl_slice rl_block_text(const rl_block_column *column, rl_block_cell cell) {
    return (rl_slice){column->text.data + (cell.word >> 32), (uint32_t)cell.word};
}

#endif
