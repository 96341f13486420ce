/* The inside of an intake, for the store. */
#ifndef RL_STORE_INTAKE_PARTS_H
#define RL_STORE_INTAKE_PARTS_H

#include "store/intake.h"
#include "store/schema.h"

/* Memory from malloc, which grows with the rows. */
#define RL_PILE(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

typedef struct rl_intake_cell {
    uint64_t word;
    uint32_t row;
    uint32_t field : 24, type : 8;
} rl_intake_cell;

typedef struct rl_intake_block {
    rl_intake_table *table;
    int32_t day;
    uint32_t rows, values, ended_rows;
    int64_t from_us, to_us;
    RL_PILE(rl_intake_cell) cells;
} rl_intake_block;

typedef struct rl_field_state {
    rl_slice name;
    uint64_t name_hash;
    size_t next;       /* the field that was asked for after this one */
    uint64_t last_row; /* the serial number of the last row that had it... */
    size_t last_cell;  /* ...and its cell there */
} rl_field_state;

struct rl_intake_table {
    rl_store_table description;
    rl_intake *intake;
    uint64_t name_hash;
    RL_ARRAY(rl_field_state) states; /* one for each field */
    size_t last_asked;
    struct {
        rl_index names;
        RL_ARRAY(size_t) positions;
    } roles[RL_FIELD_ROLES];
    RL_ARRAY(rl_intake_block *) blocks;
    rl_intake_block *block; /* of the row being filled; NULL if it is being dropped */
};

struct rl_intake {
    rl_arena arena;
    rl_index names;
    rl_store_tables tables; /* each is the start of an rl_intake_table */
    bool has_failed;
    uint64_t row_serial;

    rl_arena block_arena;
    RL_ARRAY(rl_intake_block *) blocks;
    RL_PILE(char) text;
    RL_PILE(uint64_t) series; /* a hash of each row's table and keys */
    rl_intake_size size;
};

/* The record for the log, once the tables and fields have their ids. The caller frees it. It has
 * no data if memory ran out or it would be too long. */
rl_slice rl_intake_record(const rl_intake *intake);

#endif
