/* Rows on their way into a store. One thread at a time fills an intake:
 *
 *     rl_intake_table *table = rl_intake_table_named(intake, name);
 *     size_t watts = rl_intake_field(table, rl_slice_of("watts"), RL_FIELD_VALUE);
 *     rl_intake_begin_row(table, clock, time_us);
 *     rl_intake_set(table, watts, rl_stored_real(250));
 *
 * If memory runs out the rest does nothing, and writing the intake fails. */
#ifndef RL_STORE_INTAKE_H
#define RL_STORE_INTAKE_H

#include "base/index.h"
#include "store/store.h"
#include "store/table.h"

#include <string.h>

/* A write has rows of at most this many tables and days, counting each pair. */
enum { RL_MOST_BLOCKS = 10000 };

typedef struct rl_stored_value {
    rl_cell_type type;
    uint64_t word;
    rl_slice text; /* in place of the word: UTF-8 without NUL. Empty text is no value */
} rl_stored_value;

static inline rl_stored_value rl_stored_real(double number) {
    rl_stored_value value = {.type = RL_STORED_REAL};
    memcpy(&value.word, &number, sizeof number);
    return value;
}

static inline rl_stored_value rl_stored_text(rl_slice text) {
    return (rl_stored_value){text.length ? RL_STORED_TEXT : RL_STORED_NOTHING, .text = text};
}

/* Digits with an optional '-', if they fit 64 bits. */
bool rl_stored_whole(rl_stored_value *out, rl_slice text);

typedef struct rl_intake_table rl_intake_table;

rl_intake *rl_intake_create(void);
void rl_intake_destroy(rl_intake *intake);
/* Forgets the rows, but not the tables or their fields. */
void rl_intake_clear(rl_intake *intake);

typedef struct rl_intake_size {
    size_t rows, values, bytes, blocks;
} rl_intake_size;

rl_intake_size rl_intake_size_of(const rl_intake *intake);

rl_intake_table *rl_intake_table_named(rl_intake *intake, rl_slice name);
/* For setting its options and its fields' meanings, which are borrowed. */
rl_store_table *rl_intake_description(rl_intake_table *table);
/* The field's position among those, new or not. Quickest if rows repeat their order of fields. */
size_t rl_intake_field(rl_intake_table *table, rl_slice name, rl_field_role role);

/* `clock` is the position of that field, unless the time is RL_NO_CLOCK. A row must get a cell. */
void rl_intake_begin_row(rl_intake_table *table, size_t clock, int64_t time_us);
/* Copies the value. A second one for a field of the row replaces the first. */
void rl_intake_set(rl_intake_table *table, size_t field, rl_stored_value value);

#endif
