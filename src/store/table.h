/* What a store's tables are made of. */
#ifndef RL_STORE_TABLE_H
#define RL_STORE_TABLE_H

#include "base/calendar.h"
#include "base/time.h"

/* What a plan gives as the format of a dataset in a store. */
#define RL_STORE_FORMAT_NAME "store"

/* The numbers in both enumerations are stored. */

/* Each cell has a type of its own, so a writer that changes its mind alters nothing. */
typedef enum rl_cell_type {
    RL_STORED_NOTHING,
    RL_STORED_REAL,
    RL_STORED_INTEGER,
    RL_STORED_UNSIGNED,
    RL_STORED_TIME,
    RL_STORED_TEXT,
    RL_STORED_TYPES,
} rl_cell_type;

/* Rows with the same keys and clock are one row, in which each later cell replaces an earlier. In a
 * table of spans, which has an end, they must also have the same start, and a whole row replaces
 * another: one that has ended outranks one that has not, and any start outranks none. */
typedef enum rl_field_role {
    RL_FIELD_VALUE,
    RL_FIELD_KEY,   /* text */
    RL_FIELD_CLOCK, /* a time, whose day in UTC is the row's partition */
    RL_FIELD_START,
    RL_FIELD_END,
    RL_FIELD_ROLES,
} rl_field_role;

/* The clock, and the day, of a row that has no time. */
#define RL_NO_CLOCK INT64_MIN
#define RL_NO_DAY INT32_MIN
#define RL_DAY_US (RL_DAY_S * RL_SECOND_US)

static inline int32_t rl_day_of(int64_t clock_us) {
    return clock_us == RL_NO_CLOCK ? RL_NO_DAY : (int32_t)rl_floor_divide(clock_us, RL_DAY_US);
}

typedef struct rl_store_field {
    const char *name; /* as its writers have it */
    rl_field_role role;
    bool is_stand_in; /* see rl_found_field */
    /* As a catalog would say it; "null" if it is not to be asked for; NULL if nobody has said. */
    const char *meaning;

    /* The store sets the rest. */
    const char *column; /* the name, with a '_' for each other field that had it first */
    uint32_t id;
    unsigned types; /* a bit for each that has been written; the writer sets them too */
} rl_store_field;

typedef struct rl_store_table {
    const char *name;
    /* An imported dataset's keys that say how to take its rows, as YAML. NULL for collectors'. */
    const char *options;
    RL_ARRAY(rl_store_field) fields; /* in order of their ids */

    uint32_t id;
    uint32_t lead;       /* the key that rows are sorted by first; 0 until there is one */
    int64_t interval_us; /* as measured on the sealed rows; 0 if they are too few */
    int64_t keep_us;     /* 0 for the store's default, and less for ever */
} rl_store_table;

/* Each gives NULL if there is none. */
const rl_store_field *rl_table_field(const rl_store_table *table, const char *column);
const rl_store_field *rl_table_role(const rl_store_table *table, rl_field_role role);

#endif
