/* A flow is a recipe for rows: some series of a stock, and operations to put each through.
 *
 * Making one reads no samples, and one never changes: each function here gives a new flow, which
 * lasts as long as the workspace. They give NULL for NULL, and after failing. */
#ifndef RL_KERNEL_FLOW_H
#define RL_KERNEL_FLOW_H

#include "kernel/op.h"
#include "kernel/results.h"
#include "kernel/stock.h"

#define RL_ZEROS SIZE_MAX

/* Several series may have one key. */
typedef struct rl_flow_series {
    uint32_t key, group;
} rl_flow_series;

struct rl_flow {
    const rl_stock *stock;
    /* For each of the first slots, which of the stock's values starts there; or RL_ZEROS. */
    rl_positions columns;
    /* A group is the stock's series, from `first_member` to the next group's, that are read as one.
     */
    const uint32_t *members;
    const size_t *first_member;
    size_t group_count;

    const rl_key_index *keys;
    const rl_flow_series *series;
    size_t series_count;
    size_t source_rows; /* in the stock, behind all the series */

    RL_ARRAY(rl_op *) ops;
    size_t slot_count;
};

/* Every row of a finished stock, with its values in the slots. */
const rl_flow *rl_flow_create(const rl_stock *stock);

/* With only these of its slots, which no operation has used yet. RL_ZEROS adds one of zeros. */
const rl_flow *rl_flow_select(const rl_flow *flow, rl_positions slots);
/* `op` may use slot number `slot_count`, which adds it. */
const rl_flow *rl_flow_then(const rl_flow *flow, rl_op op);
/* An RL_OP_INTERPOLATE, whose `other` has one series for each key: this flow's at `on`. */
const rl_flow *rl_flow_interpolate(const rl_flow *flow, rl_op op, rl_positions on);
/* With these parts of the key, and one series for each. NULL too if that takes merging series which
 * an operation has kept apart. */
const rl_flow *rl_flow_regroup(const rl_flow *flow, rl_positions key);

/* How many rows the stock has for a group. */
size_t rl_flow_group_rows(const rl_flow *flow, size_t group);
/* A row for each series, or each that gives any row: its key, its number and its source rows. */
const rl_results *rl_flow_list(const rl_flow *flow, bool skips_empty);

/* Choosing some series and giving them new keys. */
typedef struct rl_rekeying rl_rekeying;

rl_rekeying *rl_rekeying_create(const rl_flow *flow, size_t key_width);
/* An rl_consumer of rows with the number of a series, none twice, and its new key as text. */
bool rl_rekeying_add(void *rekeying, const rl_vector *columns, size_t rows);
const rl_flow *rl_rekeying_finish(rl_rekeying *rekeying);

/* What the last operation meets. It takes a pass, unless one has been made over all its series. */
rl_op_tally rl_flow_tally(const rl_flow *flow);

#endif
