/* The operations of a flow. Each works in place on a batch of one series' rows, in time order. */
#ifndef RL_KERNEL_OP_H
#define RL_KERNEL_OP_H

#include "kernel/calculation.h"
#include "kernel/series.h"

typedef struct rl_flow rl_flow;
typedef struct rl_flow_cursor rl_flow_cursor;

/* A row is a sample at `times`, or a step from `starts` to `times`. Its values lie in numbered
 * slots, with NaN for one that is missing. */
typedef struct rl_batch {
    size_t count;

    bool ends_time; /* no later batch has a row at the time of its last */
    int64_t *starts, *times;
    double **slots;
    size_t slot_count;
} rl_batch;

typedef enum rl_op_kind {
    RL_OP_CLIP,      /* keeps the samples in the range */
    RL_OP_TOUCH,     /* keeps the steps that reach into it */
    RL_OP_PRESENT,   /* keeps the rows that have `slot` */
    RL_OP_FINITE,    /* keeps those where it is finite, and tallies the others as lost */
    RL_OP_CALCULATE, /* into `slot` */
    RL_OP_RATE,      /* divides `slot` by the step's seconds */

    /* The rest relate a row to its neighbours. */

    /* Makes the samples at one time that have `slot` into one: their mean or, for a counter whose
     * residue is in `second`, the largest. */
    RL_OP_MEAN,
    RL_OP_LARGEST,
    /* These turn a curve into the steps between its samples, and tally each of `window` or more as
     * lost. Into `slot` goes the later value, a counter's increase, or the integral over seconds,
     * with its tilt in `second`. */
    RL_OP_LATER,
    RL_OP_INCREASE,
    RL_OP_INTEGRAL,
    /* Into `slot` goes the value in `second` of the curve `other`, and rows that it has none for
     * within `window` are tallied as lost. */
    RL_OP_INTERPOLATE,
} rl_op_kind;

/* What an operation met in its range. */
typedef struct rl_op_tally {
    double rows, lost_rows;
    double time, lost_time;
    double resets, wraps;
} rl_op_tally;

typedef struct rl_op {
    rl_op_kind kind;
    size_t slot, second;
    int64_t from, to; /* the range */
    int64_t window;
    rl_count modulus;
    rl_calculation calculation;
    const rl_flow *other;

    /* Set by kernel/flow.c. */
    const uint32_t *partners; /* for each group of the flow, that of `other` or UINT32_MAX */
    size_t source_rows;       /* of the flow, when the operation was added */
    bool is_tallied;
    rl_op_tally tally;
} rl_op;

/* What one thread remembers of an operation. */
typedef struct rl_op_state {
    rl_op_tally tally;
    double *stack;         /* for a calculation */
    rl_flow_cursor *other; /* open on the partner, if `ahead` is not NULL */

    /* These start afresh with each series. */
    struct rl_op_memory {
        size_t count; /* of samples in `last`; 0 if there is none */
        int64_t time;
        rl_count last;
        const rl_batch *ahead;
        size_t position;
    } memory;
} rl_op_state;

/* May add one row, which it held back from the batch before. */
void rl_op_apply(const rl_op *op, rl_op_state *state, rl_batch *batch);

static inline bool rl_op_is_row_wise(const rl_op *op) {
    return op->kind < RL_OP_MEAN;
}

#endif
