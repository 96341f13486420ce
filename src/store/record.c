/* Turning an intake's rows into the columns of a record: see store/block.h. */
#include "log/log.h"
#include "store/block.h"
#include "store/intake_parts.h"

#include <stdlib.h>

typedef struct column {
    rl_block_entry entry;
    size_t position; /* of its field in the intake's table */
    size_t filled;
} column;

typedef struct layout {
    rl_block_head head;
    RL_ARRAY(column) columns;
} layout;

static int by_field(const void *a, const void *b) {
    uint32_t first = ((const column *)a)->entry.field;
    uint32_t second = ((const column *)b)->entry.field;
    return (first > second) - (first < second);
}

/* `numbers` has a 0 for each field, and is left so. */
static void find_columns(layout *out, rl_arena *arena, const rl_intake_block *block,
                         uint32_t *numbers) {
    const rl_store_field *fields = block->table->description.fields.items;
    RL_EACH (cell, block->cells) {
        if (!numbers[cell->field]) {
            RL_PUSH(arena, &out->columns,
                    {{fields[cell->field].id, .type = cell->type}, .position = cell->field});
            numbers[cell->field] = (uint32_t)out->columns.count;
        }
        rl_block_entry *entry = &out->columns.items[numbers[cell->field] - 1].entry;
        entry->count++;
        entry->type = entry->type == cell->type ? entry->type : RL_STORED_NOTHING;
    }
    bool is_sorted = true;
    RL_EACH (each, out->columns) {
        numbers[each->position] = 0;
        is_sorted &= each == out->columns.items || by_field(each - 1, each) < 0;
    }
    if (!is_sorted)
        qsort(out->columns.items, out->columns.count, sizeof(column), by_field);
}

static size_t lay_out(layout *out, rl_arena *arena, const rl_intake_block *block,
                      uint32_t *numbers) {
    const rl_store_table *table = &block->table->description;
    find_columns(out, arena, block, numbers);
    size_t bytes = sizeof out->head + out->columns.count * sizeof(rl_block_entry);
    RL_EACH (each, out->columns) {
        each->entry.offset = (uint32_t)bytes;
        bytes += each->entry.count * rl_block_cell_bytes(&each->entry, block->rows);
    }
    bool is_open = block->ended_rows < block->rows && rl_table_role(table, RL_FIELD_END);
    out->head =
        (rl_block_head){.bytes = (uint32_t)bytes,
                        .table = table->id,
                        .day = block->day,
                        .rows = block->rows,
                        .columns = (uint32_t)out->columns.count,
                        .values = block->values,
                        .from_us = block->day == RL_NO_DAY ? INT64_MIN : block->from_us,
                        .to_us = block->day == RL_NO_DAY || is_open ? INT64_MAX : block->to_us};
    return bytes;
}

static void put_cell(char *start, column *c, uint32_t rows, const rl_intake_cell *cell) {
    char *at = start + c->entry.offset;
    if (c->entry.count < rows) {
        memcpy(at + c->filled * sizeof cell->row, &cell->row, sizeof cell->row);
        at += c->entry.count * sizeof cell->row;
    }
    if (!c->entry.type) {
        at[c->filled] = (char)cell->type;
        at += c->entry.count;
    }
    memcpy(at + c->filled++ * sizeof cell->word, &cell->word, sizeof cell->word);
}

static char *put_block(char *start, const layout *l, const rl_intake_block *block,
                       uint32_t *numbers) {
    char *entries = mempcpy(start, &l->head, sizeof l->head);
    RL_EACH (each, l->columns) {
        numbers[each->position] = (uint32_t)(each - l->columns.items);
        entries = mempcpy(entries, &each->entry, sizeof each->entry);
    }
    RL_EACH (cell, block->cells)
        put_cell(start, &l->columns.items[numbers[cell->field]], block->rows, cell);
    return start + l->head.bytes;
}

rl_slice rl_intake_record(const rl_intake *intake) {
    rl_arena scratch = {0};
    size_t most_fields = 0;
    RL_EACH (table, intake->tables)
        most_fields = (*table)->fields.count > most_fields ? (*table)->fields.count : most_fields;
    uint32_t *numbers = RL_NEW_ARRAY(&scratch, uint32_t, most_fields);
    layout *layouts = RL_NEW_ARRAY(&scratch, layout, intake->blocks.count);
    uint32_t text_length = (uint32_t)intake->text.count;
    size_t bytes = sizeof text_length + intake->text.count;
    for (size_t i = 0; i < intake->blocks.count; i++)
        bytes += lay_out(&layouts[i], &scratch, intake->blocks.items[i], numbers);

    char *record = intake->has_failed || bytes > RL_LOG_MOST_RECORD_BYTES ? NULL : malloc(bytes);
    if (record) {
        char *at = mempcpy(record, &text_length, sizeof text_length);
        at = text_length ? mempcpy(at, intake->text.items, text_length) : at;
        for (size_t i = 0; i < intake->blocks.count; i++)
            at = put_block(at, &layouts[i], intake->blocks.items[i], numbers);
    }
    rl_arena_release(&scratch);
    return (rl_slice){record, bytes};
}
