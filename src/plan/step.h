/* A plan from the inside: steps, each of which makes one relation from earlier ones.
 *
 * A step is a JSON object, whether the planner made it or a user edited it, and both pass the same
 * checks. A relation's columns are named after their dimensions, or have one of these roles:
 *
 *   _time            an instant; every time is BIGINT microseconds
 *   _start, _end     a span, or a step between two samples; NULL in a row that has none
 *   _from, _to       the part of that which the row still stands for, once something has cut it
 *   _bucket, _bucket_end
 *   _value           in its dimension's units; a counter's reading is _value + _residue
 *   _tilt            a step's amount accrues at a pace that runs evenly from _value - _tilt at its
 *                    start to _value + _tilt at its end
 *   _share           the part of an amount that falls to this row; _weight is a claim on one
 *   _row             which source row this is, where samples' keys and times cannot tell
 *   _rows            how many rows a summary rests on
 *   _a, _b, ...      a formula's operands, with _a_tilt and so on
 *   _list_node       a cell that lists nodes, until it is exploded */
#ifndef RL_PLAN_STEP_H
#define RL_PLAN_STEP_H

#include "base/time.h"
#include "cache/settings.h"
#include "format/settings.h"
#include "plan/json.h"
#include "plan/plan.h"

/* Stands for no end, and its negative for no start. Differences of times still fit 64 bits. */
#define RL_FOREVER (INT64_C(1) << 61)

enum { RL_PLAN_VERSION = 1 };

typedef struct rl_step rl_step;
typedef struct rl_plan_stage rl_plan_stage;
typedef struct rl_held rl_held;

typedef enum rl_parameter_type {
    RL_PARAMETER_FLAG,
    RL_PARAMETER_NUMBER,
    RL_PARAMETER_TEXT,
    RL_PARAMETER_TEXTS,
    RL_PARAMETER_COLUMN,  /* of the first input */
    RL_PARAMETER_COLUMNS, /* of the first input */
    RL_PARAMETER_TAKEN,   /* columns of the second input */
    RL_PARAMETER_KEYS,    /* columns of every input */
    RL_PARAMETER_CLOCK,   /* a dataset whose interval the step needs */
    RL_PARAMETER_CLOCKS,
    RL_PARAMETER_LIST,   /* `derive` checks what is inside */
    RL_PARAMETER_OBJECT, /* likewise */
} rl_parameter_type;

typedef struct rl_parameter {
    const char *name;
    rl_parameter_type type;
    bool required;
} rl_parameter;

/* What it costs to read a step's relation twice, which decides whether the engine keeps it. */
typedef enum rl_effort {
    RL_EFFORT_HEAVY,    /* kept if it is read twice */
    RL_EFFORT_LIGHT,    /* works row by row, so is as cheap as its inputs */
    RL_EFFORT_PREPARED, /* reads only what it prepared while it was written, so is always cheap */
    RL_EFFORT_SMALL,    /* gives few rows, so is always kept */
} rl_effort;

/* What a user wrote for a step to run. */
typedef struct rl_users_part {
    const char *words;   /* "SQL rule heat" */
    const char *dataset; /* whose declaration has it; NULL if the question does */
} rl_users_part;

/* A new derivation is a file in steps/ that defines `rl_step_<file name>`. */
typedef struct rl_step_kind {
    const char *op;
    size_t least_inputs, most_inputs;
    const rl_parameter *parameters; /* ends with a NULL name */
    rl_effort effort;
    unsigned rereads;        /* a bit for each input that its SQL reads more than once */
    unsigned rereads_in_sql; /* the same, where the kernels read it just once */
    /* Finishes checking the step, and sets its columns, which start as the first input's. */
    bool (*derive)(rl_step *step, rl_plan *plan, rl_error *err);
    /* A phrase, such as "explode the list of node". */
    const char *(*describe)(rl_arena *arena, const rl_step *step);
    /* For a step that runs a user's own SQL or pattern, which is blamed if it fails. Else NULL. */
    rl_users_part (*users_part)(rl_arena *arena, const rl_step *step);
    /* A query that gives the step's columns. */
    const char *(*write)(rl_plan_stage *stage, const rl_step *step);
    /* The same rows in the kernels, if they can make them: see plan/held.h. May be NULL. */
    rl_held (*hold)(rl_plan_stage *stage, const rl_step *step);
    unsigned orders; /* a bit for each input whose samples it takes in order of time */
    /* Adds the notes on what the step lost or assumed, after the run. May be NULL. */
    void (*review)(rl_plan_stage *stage, const rl_step *step);
    bool reviews_itself; /* the review reads the step's own rows */
} rl_step_kind;

enum { RL_FIRST_INPUT = 1U << 0, RL_SECOND_INPUT = 1U << 1, RL_EVERY_INPUT = 1U << 2 };

/* Ends with NULL. The build generates it. */
extern const rl_step_kind *const rl_step_kinds[];

struct rl_step {
    const char *id;
    size_t index;
    const rl_step_kind *kind;
    json_t *json;
    RL_ARRAY(const rl_step *) inputs;
    rl_strings columns;
    const char *subject; /* the dataset that its rows come from, for messages */
};

/* A column of a file, and how a step reads it: "number", "time", "list"... */
typedef struct rl_plan_cell {
    const char *column, *reading;
} rl_plan_cell;

bool rl_same_cell(rl_plan_cell a, rl_plan_cell b);
bool rl_is_text_cell(rl_plan_cell cell);

typedef struct rl_plan_dataset {
    const char *name;
    json_t *json;
    rl_settings settings;
    int64_t clock_offset_us;
    const rl_step *made_by;       /* for a SQL rule, in place of files */
    RL_ARRAY(rl_plan_cell) cells; /* that any step needs */
    bool is_clock;                /* some step needs its interval */
    bool has_every_time;          /* the engine has found that no row lacks its time */
    bool has_interval;
    int64_t interval_us; /* 0 if no series has two samples */

    RL_ARRAY(rl_plan_cell) catalog_cells; /* that other questions may need; none if saved */
} rl_plan_dataset;

typedef RL_ARRAY(const rl_step *) rl_steps;

struct rl_plan {
    rl_arena arena;
    json_t *json;
    json_t *by_id;      /* each step's index */
    const char *folder; /* where relative paths start, or NULL */
    RL_ARRAY(rl_plan_dataset *) datasets;
    rl_steps steps; /* the last is the answer */
    const rl_zone *zone;
    int64_t now_us;
    int64_t from_us, to_us; /* RL_FOREVER from zero where not given */
    int64_t max_gap_us;     /* 0 if not given */

    rl_cache_settings cache; /* the catalog's, which a saved plan does not have */
};

/* These three take `json`. A plan starts from its settings, with no datasets or steps. */
RL_MUST_CHECK rl_status rl_plan_begin(rl_plan **out, json_t *json, rl_error *err);
rl_plan_dataset *rl_plan_add_dataset(rl_plan *plan, const char *name, json_t *json, rl_error *err);
const rl_step *rl_plan_add_step(rl_plan *plan, json_t *json, rl_error *err);

/* NULL if there is none. */
rl_plan_dataset *rl_plan_find_dataset(const rl_plan *plan, const char *name);
/* The position of a cell among the dataset's, or their count if it is not there. */
size_t rl_plan_find_cell(const rl_plan_dataset *dataset, rl_plan_cell cell);
void rl_plan_need_cell(rl_plan *plan, rl_plan_dataset *dataset, rl_plan_cell cell);
/* Makes sure that the intervals of these datasets are known or can be measured. */
bool rl_plan_need_clocks(rl_plan *plan, rl_strings names, rl_error *err);
void rl_plan_set_interval(rl_plan_dataset *dataset, int64_t interval_us);
/* Whether --from or --to was given. */
bool rl_plan_has_range(const rl_plan *plan);

/* Checks `object` against `parameters`. With a step, names of columns and clocks are checked too.
 */
bool rl_check_parameters(const json_t *object, const rl_parameter *parameters, const rl_step *step,
                         rl_plan *plan, rl_error *err);

const rl_step *rl_last_step(const rl_plan *plan);
/* The first step after `after` that has `input` among its inputs; or NULL. */
const rl_step *rl_next_taker(const rl_plan *plan, const rl_step *input, const rl_step *after);
/* Declares `taker` as each such step in turn. */
#define RL_EACH_TAKER(taker, plan, input) /* NOLINTNEXTLINE(bugprone-macro-parentheses): a name */ \
    for (const rl_step *taker = (input); ((taker) = rl_next_taker(plan, input, taker));)

bool rl_step_is(const rl_step *step, const char *op);
bool rl_step_has(const rl_step *step, const char *column);
const char *rl_step_text(const rl_step *step, const char *parameter);
bool rl_step_flag(const rl_step *step, const char *parameter);
rl_strings rl_step_list(rl_arena *arena, const rl_step *step, const char *parameter);
/* "a, b and c", or `none`. Roles are left out. */
const char *rl_step_words(rl_arena *arena, const rl_step *step, const char *parameter,
                          const char *none);

/* For `derive`. The first two give false after setting `err`. */
RL_PRINTF(2, 3) bool rl_step_fault(rl_error *err, const char *format, ...);
bool rl_step_needs(const rl_step *input, rl_strings columns, rl_error *err);
void rl_step_add(rl_step *step, rl_plan *plan, rl_strings columns);
void rl_step_drop(rl_step *step, rl_plan *plan, rl_strings columns);

#endif
