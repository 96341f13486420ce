#include "kernel/flow.h"

#include "kernel/cursor.h"

#include <errno.h>
#include <stdlib.h>

static rl_workspace *workspace_of(const rl_flow *flow) {
    return flow->stock->workspace;
}

static rl_flow *copy_of(const rl_flow *flow) {
    rl_flow *copy = RL_NEW(&workspace_of(flow)->arena, rl_flow);
    *copy = *flow;
    return copy;
}

size_t rl_flow_group_rows(const rl_flow *flow, size_t group) {
    size_t rows = 0;
    for (size_t i = flow->first_member[group]; i < flow->first_member[group + 1]; i++)
        rows += rl_stock_series_rows(flow->stock, flow->members[i]);
    return rows;
}

/* The longest goes first, so that no thread is left to finish a hot key alone. */
static const rl_flow *with_series(rl_flow *flow, rl_flow_series *series, size_t count) {
    size_t most_rows = 0;
    flow->source_rows = 0;
    for (size_t i = 0; i < count; i++) {
        size_t rows = rl_flow_group_rows(flow, series[i].group);
        flow->source_rows += rows;
        if (rows > most_rows) {
            rl_flow_series longest = series[i];
            series[i] = series[0];
            series[0] = longest;
            most_rows = rows;
        }
    }
    flow->series = series;
    flow->series_count = count;
    return flow;
}

/* A series for each key, made of the group with the same number. */
static const rl_flow *with_groups(rl_flow *flow, const rl_key_index *keys, const uint32_t *members,
                                  const size_t *first_member) {
    rl_flow_series *series = rl_workspace_array(workspace_of(flow), keys->count, sizeof *series);
    if (!series)
        return NULL;
    for (uint32_t i = 0; i < keys->count; i++)
        series[i] = (rl_flow_series){i, i};
    flow->keys = keys;
    flow->members = members;
    flow->first_member = first_member;
    flow->group_count = keys->count;
    return with_series(flow, series, keys->count);
}

const rl_flow *rl_flow_create(const rl_stock *stock) {
    rl_workspace *workspace = stock->workspace;
    size_t count = stock->keys.count;
    uint32_t *members = rl_workspace_array(workspace, count, sizeof *members);
    size_t *first_member = rl_workspace_array(workspace, count + 1, sizeof *first_member);
    if (!members || !first_member)
        return NULL;
    for (uint32_t i = 0; i < count; i++) {
        members[i] = i;
        first_member[i + 1] = i + 1;
    }
    rl_flow *flow = copy_of(&(rl_flow){.stock = stock, .slot_count = stock->width - 1});
    for (size_t i = 0; i < flow->slot_count; i++)
        RL_PUSH(&workspace->arena, &flow->columns, i);
    return with_groups(flow, &stock->keys, members, first_member);
}

const rl_flow *rl_flow_select(const rl_flow *flow, rl_positions slots) {
    if (!flow)
        return NULL;
    rl_flow *selected = copy_of(flow);
    selected->columns = (rl_positions){0};
    RL_EACH (slot, slots)
        RL_PUSH(&workspace_of(flow)->arena, &selected->columns,
                *slot == RL_ZEROS ? RL_ZEROS : flow->columns.items[*slot]);
    selected->slot_count = slots.count;
    return selected;
}

const rl_flow *rl_flow_then(const rl_flow *flow, rl_op op) {
    if (!flow)
        return NULL;
    rl_arena *arena = &workspace_of(flow)->arena;
    rl_op *added = RL_NEW(arena, rl_op);
    *added = op;
    added->source_rows = flow->source_rows;

    rl_flow *longer = copy_of(flow);
    longer->ops.items = NULL;
    longer->ops.count = 0;
    RL_EACH (earlier, flow->ops)
        RL_PUSH(arena, &longer->ops, *earlier);
    RL_PUSH(arena, &longer->ops, added);
    if (op.kind == RL_OP_INTEGRAL && op.second == flow->slot_count)
        longer->slot_count++;
    if (op.kind >= RL_OP_PRESENT && op.slot == flow->slot_count)
        longer->slot_count++;
    return longer;
}

static void pick_key(rl_key_part *out, const rl_flow *flow, size_t series, rl_positions parts) {
    rl_key_pick(out, rl_key_index_get(flow->keys, flow->series[series].key), parts);
}

const rl_flow *rl_flow_interpolate(const rl_flow *flow, rl_op op, rl_positions on) {
    if (!flow || !op.other)
        return NULL;
    rl_workspace *workspace = workspace_of(flow);
    const rl_flow *other = op.other;
    uint32_t *partners = rl_workspace_array(workspace, flow->group_count, sizeof *partners);
    uint32_t *by_key = rl_workspace_array(workspace, other->keys->count, sizeof *by_key);
    if (!partners || !by_key)
        return NULL;
    for (size_t i = 0; i < other->series_count; i++)
        by_key[other->series[i].key] = other->series[i].group;
    for (size_t i = 0; i < flow->series_count; i++) {
        rl_key_part key[RL_KEY_MOST_PARTS];
        pick_key(key, flow, i, on);
        size_t number = rl_key_index_find(other->keys, key);
        partners[flow->series[i].group] = number == RL_KEY_ABSENT ? UINT32_MAX : by_key[number];
    }
    op.partners = partners;
    return rl_flow_then(flow, op);
}

/* New keys */

static void release_index(void *index) {
    rl_key_index_release(index);
}

struct rl_rekeying {
    const rl_flow *flow;
    rl_key_index *keys;
    rl_flow_series *series;
    size_t count;
};

rl_rekeying *rl_rekeying_create(const rl_flow *flow, size_t key_width) {
    if (!flow)
        return NULL;
    rl_workspace *workspace = workspace_of(flow);
    rl_rekeying *rekeying = RL_NEW(&workspace->arena, rl_rekeying);
    *rekeying = (rl_rekeying){
        flow, rl_workspace_object(workspace, sizeof(rl_key_index), release_index),
        rl_workspace_array(workspace, flow->series_count, sizeof *rekeying->series), 0};
    rekeying->keys->width = key_width;
    return rekeying->series ? rekeying : NULL;
}

bool rl_rekeying_add(void *rekeying, const rl_vector *columns, size_t rows) {
    rl_rekeying *r = rekeying;
    uint32_t keys[RL_VECTOR_ROWS];
    if (!rl_key_index_add_rows(keys, r->keys, columns + 1, rows))
        return rl_workspace_fail(workspace_of(r->flow), ENOMEM);
    for (size_t row = 0; row < rows; row++) {
        size_t series = (size_t)rl_vector_whole(&columns[0], row, -1);
        if (series >= r->flow->series_count || r->count == r->flow->series_count)
            return rl_workspace_fail(workspace_of(r->flow), EINVAL);
        r->series[r->count++] = (rl_flow_series){keys[row], r->flow->series[series].group};
    }
    return true;
}

const rl_flow *rl_rekeying_finish(rl_rekeying *rekeying) {
    if (!rekeying)
        return NULL;
    rl_flow *flow = copy_of(rekeying->flow);
    flow->keys = rekeying->keys;
    return with_series(flow, rekeying->series, rekeying->count);
}

/* Each key's group takes in the members of all its series. */
static const rl_flow *merge_series(const rl_flow *flow) {
    rl_workspace *workspace = workspace_of(flow);
    const size_t *old_first = flow->first_member;
    size_t *first = rl_workspace_array(workspace, flow->keys->count + 2, sizeof *first);
    uint32_t *members =
        rl_workspace_array(workspace, old_first[flow->group_count], sizeof *members);
    if (!first || !members)
        return NULL;
    const rl_flow_series *end = flow->series + flow->series_count;
    for (const rl_flow_series *s = flow->series; s < end; s++)
        first[s->key + 2] += old_first[s->group + 1] - old_first[s->group];
    for (size_t i = 0; i < flow->keys->count; i++)
        first[i + 2] += first[i + 1];
    for (const rl_flow_series *s = flow->series; s < end; s++)
        for (size_t i = old_first[s->group]; i < old_first[s->group + 1]; i++)
            members[first[s->key + 1]++] = flow->members[i];
    return with_groups(copy_of(flow), flow->keys, members, first);
}

const rl_flow *rl_flow_regroup(const rl_flow *flow, rl_positions key) {
    rl_rekeying *r = rl_rekeying_create(flow, key.count);
    if (!r)
        return NULL;
    for (; r->count < flow->series_count; r->count++) {
        rl_key_part parts[RL_KEY_MOST_PARTS];
        pick_key(parts, flow, r->count, key);
        size_t number = rl_key_index_add(r->keys, parts);
        if (number == RL_KEY_ABSENT) {
            rl_workspace_fail(workspace_of(flow), ENOMEM);
            return NULL;
        }
        r->series[r->count] = (rl_flow_series){(uint32_t)number, flow->series[r->count].group};
    }
    const rl_flow *rekeyed = rl_rekeying_finish(r);
    if (r->keys->count == r->count)
        return rekeyed;
    RL_EACH (op, flow->ops)
        if (!rl_op_is_row_wise(*op))
            return NULL;
    return merge_series(rekeyed);
}

/* Passes */

typedef struct listed {
    int64_t number, source_rows;
    uint32_t key;
    bool has_rows;
} listed;

static void find_rows(void *context, rl_flow_cursor *cursor) {
    listed *rows = context;
    for (const rl_flow_series *series; (series = rl_flow_cursor_advance(cursor));)
        rows[series - rl_flow_cursor_flow(cursor)->series].has_rows = rl_flow_cursor_next(cursor);
}

const rl_results *rl_flow_list(const rl_flow *flow, bool skips_empty) {
    listed *rows =
        flow ? rl_workspace_array(workspace_of(flow), flow->series_count, sizeof *rows) : NULL;
    if (!rows)
        return NULL;
    if (skips_empty)
        rl_flow_pass(flow, RL_PASS_PARTLY, find_rows, rows);
    rl_arena *arena = &workspace_of(flow)->arena;
    rl_results *list = RL_NEW(arena, rl_results);
    *list = (rl_results){.rows = rows, .row_size = sizeof *rows};
    for (size_t i = 0; i < flow->series_count; i++)
        if (!skips_empty || rows[i].has_rows)
            rows[list->row_count++] =
                (listed){(int64_t)i, (int64_t)rl_flow_group_rows(flow, flow->series[i].group),
                         flow->series[i].key, true};
    rl_results_add_key(arena, list, offsetof(listed, key), flow->keys, NULL);
    rl_results_add(arena, list, offsetof(listed, number), RL_VECTOR_WHOLE);
    rl_results_add(arena, list, offsetof(listed, source_rows), RL_VECTOR_WHOLE);
    return list;
}

static void read_everything(void *context, rl_flow_cursor *cursor) {
    (void)context;
    while (rl_flow_cursor_advance(cursor))
        while (rl_flow_cursor_next(cursor))
            continue;
}

rl_op_tally rl_flow_tally(const rl_flow *flow) {
    if (!flow)
        return (rl_op_tally){0};
    const rl_op *last = flow->ops.items[flow->ops.count - 1];
    if (!last->is_tallied)
        rl_flow_pass(flow, RL_PASS_WHOLLY, read_everything, NULL);
    return last->tally;
}
