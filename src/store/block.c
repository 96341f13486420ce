#include "store/block.h"

/* Far beyond the years that a time may have, but short of overflowing one. */
enum { FARTHEST_DAY = 4000000 };

static bool is_day(int32_t day) {
    return day == RL_NO_DAY || (day > -FARTHEST_DAY && day < FARTHEST_DAY);
}

bool rl_block_next(rl_log_block *block, rl_slice record) {
    uint32_t text_length = 0;
    if (record.length < sizeof text_length)
        return false;
    memcpy(&text_length, record.data, sizeof text_length);
    size_t at = block->bytes ? (size_t)(block->bytes - record.data) + block->head.bytes
                             : sizeof text_length + text_length;
    if (at + sizeof block->head > record.length)
        return false;
    block->text = (rl_slice){record.data + sizeof text_length, text_length};
    block->bytes = record.data + at;
    const rl_block_head *head = memcpy(&block->head, block->bytes, sizeof block->head);
    return head->bytes <= record.length - at && head->rows && is_day(head->day) &&
           head->rows <= head->bytes / sizeof(uint64_t) &&
           sizeof *head + head->columns * sizeof(rl_block_entry) <= head->bytes;
}

static rl_block_entry entry_at(const rl_log_block *block, size_t position) {
    rl_block_entry entry;
    memcpy(&entry, block->bytes + sizeof block->head + position * sizeof entry, sizeof entry);
    return entry;
}

/* Fields are numbered from 1, so in a block that has them all the first guess is right. */
static rl_block_entry find_entry(const rl_log_block *block, uint32_t field) {
    size_t low = 0;
    size_t high = field < block->head.columns ? field : block->head.columns;
    for (size_t guess = high - 1; low < high; guess = (low + high) / 2) {
        rl_block_entry entry = entry_at(block, guess);
        if (entry.field == field)
            return entry;
        low = entry.field < field ? guess + 1 : low;
        high = entry.field > field ? guess : high;
    }
    return (rl_block_entry){0};
}

rl_block_column rl_block_column_of(const rl_log_block *block, uint32_t field) {
    rl_block_entry entry = find_entry(block, field);
    uint32_t rows = block->head.rows;
    if (entry.count > rows || entry.type >= RL_STORED_TYPES ||
        entry.offset + entry.count * rl_block_cell_bytes(&entry, rows) > block->head.bytes)
        return (rl_block_column){0};
    const char *start = block->bytes + entry.offset;
    const char *types = start + (entry.count < rows ? entry.count * sizeof(uint32_t) : 0);
    return (rl_block_column){.count = entry.count,
                             .rows = entry.count < rows ? start : NULL,
                             .types = entry.type ? NULL : types,
                             .words = types + (entry.type ? 0 : entry.count),
                             .type = (uint8_t)entry.type,
                             .row_count = rows,
                             .text = block->text};
}
