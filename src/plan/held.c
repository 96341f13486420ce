#include "plan/held.h"

static size_t position_in(rl_strings names, const char *name) {
    size_t i = 0;
    while (i < names.count && !rl_equal(names.items[i], name))
        i++;
    return i;
}

/* A copy of `names`, without those that the step has dropped. */
static rl_strings still_there(rl_plan_stage *stage, const rl_step *step, rl_strings names) {
    rl_strings kept = {0};
    RL_EACH (name, names)
        RL_PUSH(stage->arena, &kept, *name && rl_step_has(step, *name) ? *name : NULL);
    return kept;
}

/* An edited plan may drop its times, or give their names to other columns. */
static bool has_usual_roles(const rl_step *step, rl_held rows) {
    rl_strings roles =
        RL_STRINGS("_time", "_start", "_end", "_from", "_to", "_share", "_rows", "_bucket");
    RL_EACH (role, roles)
        if (rl_strings_has(rows.key, *role) || rl_strings_has(rows.values, *role) ||
            rl_strings_has(rows.taken, *role))
            return false;
    return rl_step_has(step, "_time") != rows.of_steps &&
           rl_step_has(step, "_start") == rows.of_steps &&
           rl_step_has(step, "_end") == rows.of_steps;
}

static rl_held if_plain(rl_held rows) {
    return rows.is_clipped || rows.overlay || rows.is_portioned || rl_held_is_placed(rows)
               ? (rl_held){0}
               : rows;
}

static bool has_all_columns(const rl_step *step, rl_held rows) {
    RL_EACH (column, step->columns)
        if (!rl_strings_has(rows.key, *column) && !rl_strings_has(rows.values, *column) &&
            !rl_strings_has(RL_STRINGS("_time", "_start", "_end"), *column))
            return false;
    return true;
}

rl_held rl_held_of(rl_plan_stage *stage, const rl_step *step) {
    rl_holding *holding = stage->kernels ? &stage->kernels->steps[step->index] : NULL;
    if (!holding || !holding->is_written || !step->kind->hold)
        return (rl_held){0};
    if (!holding->is_known) {
        rl_held rows = step->kind->hold(stage, step);
        rows.key = still_there(stage, step, rows.key);
        rows.values = still_there(stage, step, rows.values);
        bool is_whole = !if_plain(rows).flow || has_all_columns(step, rows);
        holding->rows = rows.flow && is_whole && has_usual_roles(step, rows) ? rows : (rl_held){0};
        holding->is_known = true;
    }
    return holding->rows;
}

rl_held rl_held_input(rl_plan_stage *stage, const rl_step *step) {
    return if_plain(rl_held_of(stage, step->inputs.items[0]));
}

size_t rl_held_slot(rl_held *rows, const char *column) {
    size_t slot = position_in(rows->values, column);
    if (slot == rows->values.count)
        rows->flow = NULL;
    return slot;
}

size_t rl_held_slot_for(rl_plan_stage *stage, rl_held *rows, const char *column) {
    size_t slot = position_in(rows->values, column);
    if (rl_strings_has(rows->key, column))
        rows->flow = NULL;
    if (slot == rows->values.count)
        rows->values = rl_strings_concat(stage->arena, rows->values, RL_STRINGS(column));
    return slot;
}

rl_positions rl_held_parts(rl_plan_stage *stage, rl_held *rows, rl_strings columns) {
    rl_positions parts = {0};
    RL_EACH (column, columns) {
        size_t part = position_in(rows->key, *column);
        if (part == rows->key.count || parts.count == RL_KEY_MOST_PARTS)
            rows->flow = NULL;
        RL_PUSH(stage->arena, &parts, part);
    }
    return parts;
}

void rl_held_then(rl_plan_stage *stage, rl_held *rows, rl_op op) {
    op.from = stage->plan->from_us;
    op.to = stage->plan->to_us;
    rows->flow = rl_flow_then(rows->flow, op);
}

static rl_held load(rl_plan_stage *stage, const rl_step *input, rl_strings key, bool is_counter) {
    rl_held rows = {0};
    RL_PUSH(stage->arena, &rows.values, "_value");
    if (is_counter)
        RL_PUSH(stage->arena, &rows.values, "_residue");
    rows.flow = stage->kernels->load(stage, rl_relation(stage, input), "_time", rows.values,
                                     rl_names(stage, key));
    rows.flow =
        rl_flow_then(rows.flow, (rl_op){RL_OP_CLIP, .from = RL_NO_TIME + 1, .to = INT64_MAX});
    return rows;
}

rl_held rl_held_curve(rl_plan_stage *stage, const rl_step *input, rl_strings key, bool is_counter) {
    if (!stage->kernels)
        return (rl_held){0};
    rl_held rows = if_plain(rl_held_of(stage, input));
    rl_positions parts = rl_held_parts(stage, &rows, key);
    rl_held_slot(&rows, "_value");
    rl_held_slot(&rows, is_counter ? "_residue" : "_value");
    rows.flow = rl_flow_regroup(rows.flow, parts);
    if (!rows.flow)
        rows = load(stage, input, key, is_counter);
    rows.key = key;
    rl_op op = {is_counter ? RL_OP_LARGEST : RL_OP_MEAN, .slot = rl_held_slot(&rows, "_value"),
                .second = is_counter ? rl_held_slot(&rows, "_residue") : 0};
    rl_held_then(stage, &rows, op);

    /* The other slots no longer go with the times. */
    rl_strings values = {RL_NEW_ARRAY(stage->arena, const char *, rows.values.count),
                         rows.values.count};
    if (is_counter)
        values.items[op.second] = "_residue";
    values.items[op.slot] = "_value";
    rows.values = values;
    return rows;
}

static const char *call(rl_plan_stage *stage, rl_phrase function, rl_offer_kind kind,
                        const void *object, rl_strings names) {
    size_t number = rl_workspace_offer(stage->kernels->workspace, kind, object);
    rl_strings columns = {0};
    for (size_t i = 0; i < names.count; i++)
        if (names.items[i])
            RL_PUSH(stage->arena, &columns,
                    rl_sql(stage, "_c%zu AS %s", i, rl_name(stage, names.items[i])));
    return rl_sql(stage, "(SELECT %s FROM %s)", rl_join(stage->arena, columns, ", "),
                  rl_say(stage, function, rl_sql(stage, "%zu", number)));
}

const char *rl_held_rows(rl_plan_stage *stage, rl_held rows, const char *time) {
    rl_strings times = rows.of_steps ? RL_STRINGS("_start", "_end") : RL_STRINGS(NULL, time);
    return call(stage, RL_SQL_FLOW, RL_OFFER_FLOW, rows.flow,
                rl_strings_concat(stage->arena, rl_strings_concat(stage->arena, rows.key, times),
                                  rows.values));
}

const char *rl_held_results(rl_plan_stage *stage, const rl_results *results, rl_strings names) {
    return call(stage, RL_SQL_RESULTS, RL_OFFER_RESULTS, results, names);
}

static const char *list(rl_plan_stage *stage, rl_held rows, bool skips_empty) {
    return rl_held_results(
        stage, rl_flow_list(rows.flow, skips_empty),
        rl_strings_concat(stage->arena, rows.key, RL_STRINGS("_series", "_rows")));
}

const char *rl_held_series(rl_plan_stage *stage, rl_held rows) {
    return list(stage, rows, false);
}

const char *rl_held_query(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_of(stage, step);
    if (!rows.flow)
        return NULL;
    stage->kernels->steps[step->index].is_emitted = true;
    return rl_sql(stage, "SELECT %s FROM %s", rl_output(stage, step, "", (rl_strings){0}),
                  rl_held_rows(stage, rows, "_time"));
}

const char *rl_members_of(rl_plan_stage *stage, const rl_step *step, rl_strings columns) {
    rl_held rows = if_plain(rl_held_of(stage, step));
    rl_held_parts(stage, &rows, columns);
    return rows.flow ? list(stage, rows, true) : rl_relation(stage, step);
}

void rl_held_rekey(rl_plan_stage *stage, rl_held *rows, const rl_step *step, rl_strings computed,
                   const char *rest) {
    rl_step keys = {0};
    RL_EACH (column, step->columns)
        if (rl_strings_has(rows->key, *column) || rl_strings_has(computed, *column))
            RL_PUSH(stage->arena, &keys.columns, *column);
    rl_rekeying *rekeying = keys.columns.count <= RL_KEY_MOST_PARTS
                                ? rl_rekeying_create(rows->flow, keys.columns.count)
                                : NULL;
    bool is_fed =
        rekeying && stage->kernels->feed(stage,
                                         rl_sql(stage, "SELECT r._series, %s FROM %s r %s",
                                                rl_output(stage, &keys, "r.", computed),
                                                rl_held_series(stage, *rows), rest),
                                         rl_rekeying_add, rekeying);
    rows->flow = is_fed ? rl_rekeying_finish(rekeying) : NULL;
    rows->key = keys.columns;
}
