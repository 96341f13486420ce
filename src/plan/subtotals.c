#include "plan/subtotals.h"

#include "plan/held.h"
#include "plan/join.h"
#include "plan/stored_totals.h"

typedef struct method {
    const char *summary;
    const char *parts[2]; /* the aggregates that it needs for each key */
} method;

static const method *method_of(const rl_step *step) {
    static const method methods[] = {
        {"mean", {"sum", "count"}}, {"sum", {"sum"}}, {"count", {"count"}},
        {"min", {"min"}},           {"max", {"max"}},
    };
    if (!rl_step_is(step, "summary") || rl_step_text(step, "of") || rl_step_text(step, "into"))
        return NULL;
    for (size_t i = 0; i < RL_COUNT_OF(methods); i++)
        if (rl_equal(methods[i].summary, rl_step_text(step, "summary")))
            return &methods[i];
    return NULL;
}

/* Subtotals by time would be as many as the samples. */
static bool names_only_keys(const rl_step *step, const char *parameter) {
    RL_EACH_JSON (column, json_object_get(step->json, parameter))
        if (*json_string_value(column) == '_')
            return false;
    return true;
}

bool rl_combines_totals(const rl_step *step) {
    return method_of(step) && names_only_keys(step, "by");
}

bool rl_has_subtotals(const rl_plan *plan, const rl_step *join) {
    if (!rl_step_is(join, "natural_join") || rl_step_has(join, "_rows") ||
        !rl_step_has(join->inputs.items[0], "_time") ||
        !rl_step_has(join->inputs.items[0], "_value") || !names_only_keys(join, "on"))
        return false;
    bool is_taken = false;
    RL_EACH_TAKER (step, plan, join) {
        if (!rl_combines_totals(step))
            return false;
        is_taken = true;
    }
    return is_taken;
}

const char *rl_subtotals_of(rl_plan_stage *stage, const rl_step *join) {
    return rl_has_subtotals(stage->plan, join) && !rl_held_input(stage, join).flow
               ? rl_helper(stage, join, "subtotals")
               : NULL;
}

static const char *aggregate(rl_plan_stage *stage, const char *part, bool of_totals) {
    return of_totals
               ? rl_sql(stage, "%1$s(_%2$s) AS _%2$s", rl_equal(part, "count") ? "sum" : part, part)
               : rl_sql(stage, "%1$s(_value) AS _%1$s", part);
}

void rl_keep_subtotals(rl_plan_stage *stage, const rl_step *join, const char *members) {
    if (!rl_subtotals_of(stage, join))
        return;
    rl_arena *arena = stage->arena;
    rl_strings on = rl_step_list(arena, join, "on");
    rl_strings keys = rl_step_list(arena, join, "on");
    const char *totals = rl_stored_totals(stage, join->inputs.items[0]);
    rl_strings aggregates = {0};
    RL_EACH_TAKER (step, stage->plan, join) {
        rl_strings by = rl_step_list(arena, step, "by");
        RL_EACH (key, by)
            if (rl_step_has(join->inputs.items[0], *key))
                rl_strings_add(arena, &keys, *key);
        const method *how = method_of(step);
        for (size_t i = 0; i < RL_COUNT_OF(how->parts) && how->parts[i]; i++)
            rl_strings_add(arena, &aggregates, aggregate(stage, how->parts[i], totals != NULL));
    }
    rl_keep(stage, join, "subtotals",
            rl_sql(stage,
                   "SELECT %sr.*\n"
                   "FROM (SELECT %s%s, %s AS _rows FROM %s%s HAVING count(*) > 0) r\n"
                   "%s (%s) m ON %s",
                   rl_leading(stage, "m.", rl_step_list(arena, join, "take")),
                   rl_leading(stage, "", keys), rl_join(arena, aggregates, ", "),
                   totals ? "sum(_rows)" : "count(*)", totals ? totals : rl_input(stage, join, 0),
                   rl_group_by(stage, keys), rl_join_keyword(join), members,
                   rl_same(stage, "r", "m", on)));
}
