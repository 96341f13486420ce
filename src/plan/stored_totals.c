#include "plan/stored_totals.h"

#include "plan/held.h"
#include "plan/read.h"
#include "plan/subtotals.h"

static bool is_plain_read(const rl_plan *plan, const rl_step *step) {
    if (!rl_step_is(step, "read") || step->inputs.count || rl_plan_has_range(plan) ||
        !rl_step_has(step, "_time") || !rl_step_has(step, "_value") ||
        json_object_get(step->json, "namesakes") || json_object_get(step->json, "unique"))
        return false;
    RL_EACH (column, step->columns) {
        const char *reading = rl_read_cell(step, *column).reading;
        if (rl_equal(*column, "_time")    ? !rl_equal(reading, "time")
            : rl_equal(*column, "_value") ? !rl_equal(reading, "number")
                                          : **column == '_' || !rl_equal(reading, "name"))
            return false;
    }
    return true;
}

static bool only_wants_values(const rl_step *step) {
    const json_t *present = json_object_get(step->json, "present");
    return rl_step_is(step, "filter") && !json_object_get(step->json, "tests") &&
           json_array_size(present) == 1 &&
           rl_equal(json_string_value(json_array_get(present, 0)), "_value");
}

/* The read whose rows these are, but for those with no value; or NULL. */
static const rl_step *read_behind(const rl_plan *plan, const rl_step *rows) {
    if (rl_step_is(rows, "clip"))
        rows = rows->inputs.items[0];
    return only_wants_values(rows) && is_plain_read(plan, rows->inputs.items[0])
               ? rows->inputs.items[0]
               : NULL;
}

static bool only_leads_to_totals(const rl_plan *plan, const rl_step *rows) {
    bool is_taken = false;
    RL_EACH_TAKER (step, plan, rows) {
        is_taken = true;
        bool joins_totals = rl_has_subtotals(plan, step) && step->inputs.items[1] != rows &&
                            !rl_step_flag(step, "review");
        bool is_totalled = joins_totals || rl_combines_totals(step)
                               ? read_behind(plan, rows) != NULL
                               : read_behind(plan, step) && only_leads_to_totals(plan, step);
        if (!is_totalled)
            return false;
    }
    return is_taken;
}

bool rl_is_only_totalled(const rl_plan *plan, const rl_step *read) {
    return is_plain_read(plan, read) && only_leads_to_totals(plan, read);
}

const char *rl_stored_totals(rl_plan_stage *stage, const rl_step *rows) {
    const rl_step *read = stage->kernels ? read_behind(stage->plan, rows) : NULL;
    rl_held totals = read ? stage->kernels->totals(stage, read) : (rl_held){0};
    if (!totals.flow)
        return NULL;
    size_t first = RL_TOTAL_SLOTS * rl_held_slot(&totals, rl_read_cell_name(stage, read, "_value"));
    size_t slots[] = {first + RL_TOTAL_COUNT, first + RL_TOTAL_SUM, first + RL_TOTAL_MIN,
                      first + RL_TOTAL_MAX};
    totals.flow = rl_flow_select(totals.flow, (rl_positions){slots, RL_COUNT_OF(slots)});
    totals.values = RL_STRINGS("_count", "_sum", "_min", "_max");
    rl_text names = {.arena = stage->arena};
    RL_EACH (column, read->columns)
        if (**column != '_')
            rl_text_add(&names, "%s AS %s, ", rl_read_cell_name(stage, read, *column),
                        rl_name(stage, *column));
    return rl_sql(stage,
                  "(SELECT %s_count AS _rows, _count, _sum, _min, _max FROM %s WHERE _count > 0)",
                  rl_text_get(&names), rl_held_rows(stage, totals, NULL));
}
