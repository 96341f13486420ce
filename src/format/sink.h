/* Where a reader puts its rows, as cells of text. The sink says which fields it wants, and makes
 * numbers and times of them; a reader skips the work for the rest.
 *
 *     size_t node = rl_sink_slot(sink, rl_slice_of("host"));     once, for each field of the file
 *     rl_sink_set(sink, node, cell);                             for each row...
 *     status = rl_sink_emit(sink, line, err);                    ...which clears the cells */
#ifndef RL_FORMAT_SINK_H
#define RL_FORMAT_SINK_H

#include "base/number.h"
#include "base/time.h"

/* The slot of a field that nobody wants. Setting it does nothing. */
#define RL_UNWANTED SIZE_MAX

/* What the sink will make of a cell: see docs/sources.md for the spellings that it takes. */
typedef enum rl_cell_kind { RL_CELL_TEXT, RL_CELL_NUMBER, RL_CELL_TIME } rl_cell_kind;

typedef struct rl_slot {
    const char *field;
    rl_cell_kind kind;
    bool is_found;    /* some reader has asked for it */
    bool is_in_name;  /* the name of the file supplies it, wherever a reader leaves it empty */
    rl_slice in_name; /* what it supplies */
    bool has_units;   /* the dataset says what a time that is a number counts */
    rl_slice cell;    /* empty if it is missing */
    char text[RL_TIME_TEXT_SIZE];
} rl_slot;

typedef struct rl_sink rl_sink;

typedef struct rl_sink_operations {
    /* Takes the cells in the slots. RL_ERR_INPUT is a fault of that row. */
    rl_status (*row)(rl_sink *sink, rl_error *err);
    /* See rl_sink_note. `cause` may be NULL. */
    void (*note)(rl_sink *sink, const char *what, int64_t line, const char *cause);
} rl_sink_operations;

struct rl_sink {
    const rl_sink_operations *operations;
    RL_ARRAY(rl_slot) slots; /* each field once */
    const char *path;        /* of the file being read */
    int64_t line;            /* of the row being taken */
    const rl_zone *zone;     /* the dataset's, for a reader that must add to a local time */
    bool skips_faults;       /* on_error: skip */
};

/* Declares that the file has this field, and gives its slot or RL_UNWANTED. */
size_t rl_sink_slot(rl_sink *sink, rl_slice field);

/* `cell` must last until the row is emitted. */
static inline void rl_sink_set(rl_sink *sink, size_t slot, rl_slice cell) {
    if (slot != RL_UNWANTED)
        sink->slots.items[slot].cell = cell;
}

/* For what a reader has worked out. A time is in microseconds since 1970 UTC. */
void rl_sink_set_integer(rl_sink *sink, size_t slot, int64_t integer);
void rl_sink_set_number(rl_sink *sink, size_t slot, double number);
void rl_sink_set_time(rl_sink *sink, size_t slot, int64_t time_us);

/* Gives the row that starts on `line`, which is 0 if the file has no lines. Anything but RL_OK ends
 * the reading, and that includes cancellation. */
RL_MUST_CHECK rl_status rl_sink_emit(rl_sink *sink, int64_t line, rl_error *err);
/* Drops a row that cannot be read, with the cause in `err`. Fails with that and its place, unless
 * the dataset skips such rows. */
RL_MUST_CHECK rl_status rl_sink_fault(rl_sink *sink, int64_t line, rl_error *err);
/* Counts something that was left out or assumed. `what` follows the count, with "{s}" for a
 * plural ending. */
void rl_sink_note(rl_sink *sink, int64_t line, const char *what);

/* The notes that several readers make. */
#define RL_NOTE_CUT_OFF "cut-off last line{s} skipped"
#define RL_NOTE_TITLE "line{s} above the header skipped"
#define RL_NOTE_COMMENT "comment line{s} skipped"

#endif
