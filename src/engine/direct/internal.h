#ifndef RL_ENGINE_DIRECT_INTERNAL_H
#define RL_ENGINE_DIRECT_INTERNAL_H

#include "engine/session.h"
#include "kernel/buckets.h"

/* One input of the plan's line_up, from the bottom up. */
typedef struct rl_direct_value {
    const rl_step *samples; /* which the kernels can hold */
    const rl_step *gate;    /* a span_join that only lets some through; or NULL */
    int64_t width_us;       /* as for an rl_bucketing */
    const rl_step *summary;
    rl_steps conversions; /* the last first */
    bool is_matched;      /* it would have to say what it leaves out for lacking a key */
    rl_strings keys;      /* the summary's column for each of the line_up's keys but time */

    const rl_bucket_totals *totals;
} rl_direct_value;

typedef enum rl_direct_role { RL_BY_HAND, RL_OF_SPANS, RL_OF_SAMPLES } rl_direct_role;

typedef struct rl_direct_shape {
    const rl_step *answer, *line_up;
    rl_strings keys;      /* of the line_up, but time */
    const char *time_key; /* or NULL */
    RL_ARRAY(rl_direct_value) values;
    rl_direct_role *roles; /* for each step */
} rl_direct_shape;

/* shape.c */
bool rl_direct_recognise(rl_direct_shape *out, rl_arena *arena, const rl_plan *plan);

/* spans.c */

/* A step's rows. `texts` has one for each of its columns, and NULL for the two times. */
typedef struct rl_span_row {
    int64_t start, end; /* equal if it has no span */
    const char **texts;
} rl_span_row;

typedef RL_ARRAY(rl_span_row) rl_span_rows;

/* `all` has the rows of each earlier step of spans. Reads that keep near these can then be opened.
 * False if it cannot be done. */
bool rl_direct_spans(rl_span_rows *all, rl_session *session, const rl_step *step);

typedef struct rl_direct_gate {
    const rl_gate_spans *spans; /* as for an rl_bucketing; NULL if it cannot be done */
    atomic_bool *is_reached;    /* for each label, such as a job, that is in range */
    size_t label_count;
} rl_direct_gate;

rl_direct_gate rl_direct_gate_of(rl_plan_stage *stage, const rl_step *join, rl_held samples,
                                 rl_span_rows spans);

/* table.c. Gives the answer its rows, from the values' totals. False if it cannot be done. */
bool rl_direct_table(rl_session *session, const rl_direct_shape *shape);

#endif
