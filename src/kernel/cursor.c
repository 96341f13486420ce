#include "kernel/cursor.h"

#include "kernel/merge.h"

#include <stdlib.h>
#include <string.h>

struct rl_flow_cursor {
    const rl_flow *flow;
    atomic_size_t *claimed;
    rl_merge merge;
    bool has_more;
    rl_batch batch;
    rl_word *columns; /* all of the batch's */
    rl_op_state states[];
};

static bool prepare_batch(rl_flow_cursor *cursor) {
    const rl_flow *flow = cursor->flow;
    rl_workspace *workspace = flow->stock->workspace;
    size_t capacity = RL_BATCH_ROWS + flow->ops.count;
    rl_word *columns =
        rl_workspace_calloc(workspace, (2 + flow->slot_count) * capacity, sizeof *columns);
    double **slots = (double **)rl_workspace_calloc(workspace, flow->slot_count, sizeof *slots);
    cursor->columns = columns;
    cursor->batch = (rl_batch){.slots = slots, .slot_count = flow->slot_count};
    if (!columns || !slots)
        return false;
    cursor->batch.starts = (int64_t *)columns;
    cursor->batch.times = (int64_t *)(columns + capacity);
    for (size_t i = 0; i < flow->slot_count; i++)
        slots[i] = (double *)(columns + (2 + i) * capacity);
    return true;
}

static bool prepare_op(rl_op_state *state, rl_workspace *workspace, const rl_op *op) {
    if (op->kind == RL_OP_CALCULATE)
        return (state->stack = rl_workspace_calloc(
                    workspace, rl_calculation_stack_size(op->calculation), sizeof *state->stack));
    return !op->other || (state->other = rl_flow_cursor_create(op->other, NULL));
}

rl_flow_cursor *rl_flow_cursor_create(const rl_flow *flow, atomic_size_t *claimed) {
    rl_workspace *workspace = flow->stock->workspace;
    rl_flow_cursor *cursor =
        rl_workspace_calloc(workspace, 1, sizeof *cursor + flow->ops.count * sizeof(rl_op_state));
    if (!cursor)
        return NULL;
    cursor->flow = flow;
    cursor->claimed = claimed;
    cursor->merge.stock = flow->stock;
    bool ok = prepare_batch(cursor);
    for (size_t i = 0; ok && i < flow->ops.count; i++)
        ok = prepare_op(&cursor->states[i], workspace, flow->ops.items[i]);
    if (ok)
        return cursor;
    rl_flow_cursor_destroy(cursor);
    return NULL;
}

void rl_flow_cursor_destroy(rl_flow_cursor *cursor) {
    if (!cursor)
        return;
    for (size_t i = 0; i < cursor->flow->ops.count; i++) {
        free(cursor->states[i].stack);
        rl_flow_cursor_destroy(cursor->states[i].other);
    }
    rl_merge_release(&cursor->merge);
    free((void *)cursor->batch.slots);
    free(cursor->columns);
    free(cursor);
}

const rl_flow *rl_flow_cursor_flow(const rl_flow_cursor *cursor) {
    return cursor->flow;
}

static void open_group(rl_flow_cursor *cursor, size_t group) {
    const rl_flow *flow = cursor->flow;
    const size_t *first = &flow->first_member[group];
    rl_merge_open(&cursor->merge, flow->members + first[0], first[1] - first[0]);
    cursor->has_more = true;
    for (size_t i = 0; i < flow->ops.count; i++) {
        const rl_op *op = flow->ops.items[i];
        rl_op_state *state = &cursor->states[i];
        state->memory = (struct rl_op_memory){0};
        if (op->other && op->partners[group] != UINT32_MAX) {
            open_group(state->other, op->partners[group]);
            state->memory.ahead = rl_flow_cursor_next(state->other);
        }
    }
}

const rl_flow_series *rl_flow_cursor_advance(rl_flow_cursor *cursor) {
    const rl_flow *flow = cursor->flow;
    size_t number = atomic_fetch_add_explicit(cursor->claimed, 1, memory_order_relaxed);
    if (number >= flow->series_count || !rl_workspace_goes_on(flow->stock->workspace))
        return NULL;
    open_group(cursor, flow->series[number].group);
    return &flow->series[number];
}

static void fill(rl_flow_cursor *cursor) {
    rl_positions columns = cursor->flow->columns;
    size_t width = cursor->flow->stock->width;
    rl_batch *batch = &cursor->batch;
    size_t filled = 0;
    const rl_word *rows;
    for (size_t count; filled < RL_BATCH_ROWS &&
                       (count = rl_merge_next(&rows, &cursor->merge, RL_BATCH_ROWS - filled));
         filled += count) {
        int64_t *times = batch->times + filled;
        for (size_t i = 0; i < count; i++)
            times[i] = rows[i * width].whole;
        for (size_t slot = 0; slot < columns.count; slot++) {
            double *values = batch->slots[slot] + filled;
            if (columns.items[slot] == RL_ZEROS) {
                memset(values, 0, count * sizeof *values);
                continue;
            }
            const rl_word *column = rows + 1 + columns.items[slot];
            for (size_t i = 0; i < count; i++)
                values[i] = column[i * width].real;
        }
    }
    batch->count = filled;
    const rl_word *next = rl_merge_peek(&cursor->merge);
    cursor->has_more = next != NULL;
    batch->ends_time = !next || next->whole != batch->times[filled - 1];
}

const rl_batch *rl_flow_cursor_next(rl_flow_cursor *cursor) {
    const rl_flow *flow = cursor->flow;
    while (cursor->has_more && rl_workspace_goes_on(flow->stock->workspace)) {
        fill(cursor);
        for (size_t i = 0; i < flow->ops.count; i++)
            rl_op_apply(flow->ops.items[i], &cursor->states[i], &cursor->batch);
        if (cursor->batch.count)
            return &cursor->batch;
    }
    return NULL;
}

typedef struct pass {
    const rl_flow *flow;
    rl_pass_extent extent;
    void (*work)(void *context, rl_flow_cursor *cursor);
    void *context;
    atomic_size_t claimed;
    pthread_mutex_t lock;
} pass;

/* Series that were left out after an operation are part of its tally too. */
static bool settles(const pass *p, const rl_op *op) {
    return p->extent == RL_PASS_WHOLLY && !op->is_tallied &&
           op->source_rows == p->flow->source_rows;
}

static void add_tally(rl_op_tally *sum, const rl_op_tally *part) {
    sum->rows += part->rows;
    sum->lost_rows += part->lost_rows;
    sum->time += part->time;
    sum->lost_time += part->lost_time;
    sum->resets += part->resets;
    sum->wraps += part->wraps;
}

static void *take_part(void *context) {
    pass *p = context;
    rl_flow_cursor *cursor = rl_flow_cursor_create(p->flow, &p->claimed);
    if (!cursor)
        return NULL;
    p->work(p->context, cursor);
    pthread_mutex_lock(&p->lock);
    for (size_t i = 0; i < p->flow->ops.count; i++)
        if (settles(p, p->flow->ops.items[i]))
            add_tally(&p->flow->ops.items[i]->tally, &cursor->states[i].tally);
    pthread_mutex_unlock(&p->lock);
    rl_flow_cursor_destroy(cursor);
    return NULL;
}

bool rl_flow_pass(const rl_flow *flow, rl_pass_extent extent,
                  void (*work)(void *context, rl_flow_cursor *cursor), void *context) {
    pass p = {flow, extent, work, context, 0, PTHREAD_MUTEX_INITIALIZER};
    rl_workspace_share(flow->stock->workspace, flow->source_rows, take_part, &p);
    pthread_mutex_destroy(&p.lock);
    RL_EACH (op, flow->ops)
        (*op)->is_tallied |= settles(&p, *op);
    return rl_workspace_goes_on(flow->stock->workspace);
}
