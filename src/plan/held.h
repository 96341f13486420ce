/* A step's rows as the kernels make them.
 *
 * Every step is a relation in SQL. One whose work the kernels can do says so with a `hold`
 * function, which adds that work to its input's flow. A summary at the end of such a chain then
 * never reads the relations: it folds the flow, in one pass over samples that were scanned once.
 *
 * Wherever something cannot be done this way `flow` is NULL, which every function here passes on,
 * and SQL takes over from the last step that had one. */
#ifndef RL_PLAN_HELD_H
#define RL_PLAN_HELD_H

#include "kernel/fold.h"
#include "plan/stage.h"

struct rl_held {
    const rl_flow *flow;
    rl_strings key, values; /* the columns in its key's parts and its slots; NULL for none */
    bool of_steps;          /* with _start and _end, rather than _time */

    /* These are left for the fold to do, so the flow is no longer the rows themselves. */
    bool is_clipped; /* steps, to the plan's range */
    rl_overlay *overlay;
    rl_positions on;
    rl_strings taken;
    bool is_portioned, takes_share, is_amount, takes_seconds;
    size_t tilt_slot;
    int64_t tick_us;
    bool is_averaged; /* in each tick, and each of the flow's keys has one series */
    const rl_ruler *ruler;
    bool is_ruled_in_range; /* a tick outside the plan's range has the nearest bucket within */
};

/* Whether the fold is to move or cut the rows in time, so that they can no longer be joined. */
static inline bool rl_held_is_placed(rl_held rows) {
    return rows.tick_us || rows.ruler;
}

/* What is known of a step. */
typedef struct rl_holding {
    bool is_written; /* the engine sets it; a step that was not run has no flow */
    bool is_known;
    rl_held rows;
    rl_overlay *overlay; /* a join's */
    bool is_emitted;     /* the kernels have its rows, so its relation is not worth keeping */

    /* Of spans, once a read that keeps near them has asked: */
    bool has_extent;
    int64_t from_us, to_us;
    const char *members_of; /* a column, or NULL */
    rl_strings members;
} rl_holding;

/* What an engine with kernels supplies. These too do nothing after a failure. */
struct rl_kernels {
    rl_workspace *workspace;
    rl_holding *steps;
    /* A read's dataset, with its cells as c0, c1... and its clock's offset applied. */
    rl_held (*dataset)(rl_plan_stage *stage, const rl_step *read);
    /* The same where it has just been added up, as plan/stored_totals.h allows: with a slot for
     * each RL_TOTAL_ of each of `values`. */
    rl_held (*totals)(rl_plan_stage *stage, const rl_step *read);
    /* Scans `from` once. The others are SQL for its columns. */
    const rl_flow *(*load)(rl_plan_stage *stage, const char *from, const char *time,
                           rl_strings values, rl_strings key);
    /* Whether the consumer took the whole result. */
    bool (*feed)(rl_plan_stage *stage, const char *query, rl_consumer *consumer, void *context);
};

rl_held rl_held_of(rl_plan_stage *stage, const rl_step *step);
/* The step's first input, if nothing is left for the fold to do. */
rl_held rl_held_input(rl_plan_stage *stage, const rl_step *step);
/* The _value of `input` as a curve for each `key`, loading it from SQL if need be. A counter's
 * has its _residue too. */
rl_held rl_held_curve(rl_plan_stage *stage, const rl_step *input, rl_strings key, bool is_counter);

/* These change `rows`, and take its flow away if it lacks a column. */
size_t rl_held_slot(rl_held *rows, const char *column);
/* Likewise, but a new column gets the next slot, which the next operation must fill. */
size_t rl_held_slot_for(rl_plan_stage *stage, rl_held *rows, const char *column);
rl_positions rl_held_parts(rl_plan_stage *stage, rl_held *rows, rl_strings columns);
/* Gives `op` the plan's range, and adds it. */
void rl_held_then(rl_plan_stage *stage, rl_held *rows, rl_op op);
/* Does the step's work on the keys in SQL, once for each series. The step's columns come from `r`,
 * unless `computed` has them as for rl_output, and `rest` follows FROM ... r. */
void rl_held_rekey(rl_plan_stage *stage, rl_held *rows, const rl_step *step, rl_strings computed,
                   const char *rest);

/* The rest give SQL. */

/* A flow's rows, for after FROM. `time` names a sample's. */
const char *rl_held_rows(rl_plan_stage *stage, rl_held rows, const char *time);
/* A kernel's results under these names, likewise. They may be NULL. */
const char *rl_held_results(rl_plan_stage *stage, const rl_results *results, rl_strings names);
/* A row for each series: its key, _series and _rows, which counts those that it is made from. */
const char *rl_held_series(rl_plan_stage *stage, rl_held rows);
/* A query for the step's rows, or NULL if it has no flow. */
const char *rl_held_query(rl_plan_stage *stage, const rl_step *step);
/* A relation that has each of the step's combinations of `columns`, perhaps less often. */
const char *rl_members_of(rl_plan_stage *stage, const rl_step *step, rl_strings columns);

#endif
