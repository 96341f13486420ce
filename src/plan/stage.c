#include "plan/stage.h"

#include <inttypes.h>

const char *rl_name(rl_plan_stage *stage, const char *name) {
    return stage->dialect->name(stage->arena, name);
}

rl_strings rl_names(rl_plan_stage *stage, rl_strings names) {
    rl_strings quoted = {0};
    RL_EACH (name, names)
        RL_PUSH(stage->arena, &quoted, rl_name(stage, *name));
    return quoted;
}

const char *rl_string(rl_plan_stage *stage, const char *text) {
    return stage->dialect->string(stage->arena, text);
}

const char *rl_number(rl_plan_stage *stage, double number) {
    return stage->dialect->number(stage->arena, number);
}

const char *rl_integer(rl_plan_stage *stage, int64_t integer) {
    return rl_sql(stage, integer < 0 ? "(%" PRId64 ")" : "%" PRId64, integer);
}

const char *rl_matches(rl_plan_stage *stage, const char *text, const char *glob) {
    return rl_say(stage, RL_SQL_MATCHES, text, stage->dialect->glob(stage->arena, glob));
}

const char *rl_replace_all(rl_plan_stage *stage, const char *text, const char *pattern,
                           const char *replacement) {
    return rl_say(stage, RL_SQL_REPLACE_ALL, text, stage->dialect->pattern(stage->arena, pattern),
                  stage->dialect->replacement(stage->arena, replacement));
}

/* By position, since ids that a user chose may differ only by case, which SQL ignores. */
const char *rl_relation(rl_plan_stage *stage, const rl_step *step) {
    return rl_sql(stage, "s%zu", step->index + 1);
}

const char *rl_input(rl_plan_stage *stage, const rl_step *step, size_t index) {
    return rl_relation(stage, step->inputs.items[index]);
}

const char *rl_helper(rl_plan_stage *stage, const rl_step *step, const char *role) {
    return rl_sql(stage, "%s_%s", rl_relation(stage, step), role);
}

const char *rl_keep(rl_plan_stage *stage, const rl_step *step, const char *role,
                    const char *query) {
    const char *name = rl_helper(stage, step, role);
    stage->engine->keep(stage, name, query, RL_SQL_CREATE_TABLE);
    return name;
}

static const char *list(rl_plan_stage *stage, const char *prefix, rl_strings columns) {
    rl_strings names = {0};
    RL_EACH (column, columns)
        RL_PUSH(stage->arena, &names, rl_sql(stage, "%s%s", prefix, rl_name(stage, *column)));
    return rl_join(stage->arena, names, ", ");
}

const char *rl_leading(rl_plan_stage *stage, const char *prefix, rl_strings columns) {
    return columns.count ? rl_sql(stage, "%s, ", list(stage, prefix, columns)) : "";
}

const char *rl_group_by(rl_plan_stage *stage, rl_strings columns) {
    return columns.count ? rl_sql(stage, " GROUP BY %s", list(stage, "", columns)) : "";
}

const char *rl_partition_by(rl_plan_stage *stage, rl_strings columns) {
    return columns.count ? rl_sql(stage, "PARTITION BY %s", list(stage, "", columns)) : "";
}

const char *rl_same(rl_plan_stage *stage, const char *left, const char *right, rl_strings keys) {
    rl_strings terms = {0};
    RL_EACH (key, keys) {
        const char *name = rl_name(stage, *key);
        RL_PUSH(stage->arena, &terms,
                rl_sql(stage, "%s.%s IS NOT DISTINCT FROM %s.%s", left, name, right, name));
    }
    return terms.count ? rl_join(stage->arena, terms, " AND ") : "TRUE";
}

const char *rl_present(rl_plan_stage *stage, const char *prefix, rl_strings columns) {
    rl_strings terms = {0};
    RL_EACH (column, columns)
        RL_PUSH(stage->arena, &terms,
                rl_sql(stage, "%s%s IS NOT NULL", prefix, rl_name(stage, *column)));
    return terms.count ? rl_join(stage->arena, terms, " AND ") : "TRUE";
}

const char *rl_output(rl_plan_stage *stage, const rl_step *step, const char *prefix,
                      rl_strings computed) {
    rl_strings items = {0};
    RL_EACH (column, step->columns) {
        const char *name = rl_name(stage, *column);
        const char *item = rl_sql(stage, "%s%s", prefix, name);
        for (size_t i = 0; i + 1 < computed.count; i += 2)
            if (rl_equal(computed.items[i], *column))
                item = rl_sql(stage, "%s AS %s", computed.items[i + 1], name);
        RL_PUSH(stage->arena, &items, item);
    }
    return items.count ? rl_join(stage->arena, items, ", ") : "1 AS _one";
}

const char *rl_map(rl_plan_stage *stage, const rl_step *step, rl_strings computed) {
    return rl_sql(stage, "SELECT %s FROM %s r", rl_output(stage, step, "r.", computed),
                  rl_input(stage, step, 0));
}

/* As a balanced tree, since engines limit how deep a chain of unions may be. */
const char *rl_union_all(rl_plan_stage *stage, rl_strings queries) {
    enum { LONGEST_CHAIN = 16 };
    if (queries.count <= LONGEST_CHAIN)
        return rl_join(stage->arena, queries, "\nUNION ALL ");
    size_t half = queries.count / 2;
    return rl_sql(stage, "(%s)\nUNION ALL (%s)",
                  rl_union_all(stage, (rl_strings){queries.items, half}),
                  rl_union_all(stage, (rl_strings){queries.items + half, queries.count - half}));
}

bool rl_has_stretch(const rl_step *step) {
    return rl_step_has(step, "_from") || rl_step_has(step, "_start");
}

bool rl_has_time(const rl_step *rows) {
    return rl_step_has(rows, "_time") || rl_has_stretch(rows);
}

rl_stretch rl_stretch_of(rl_plan_stage *stage, const rl_step *step, const char *prefix) {
    if (rl_step_has(step, "_from"))
        return (rl_stretch){rl_sql(stage, "%s_from", prefix), rl_sql(stage, "%s_to", prefix)};
    if (rl_step_has(step, "_start"))
        return (rl_stretch){rl_sql(stage, "%s_start", prefix), rl_sql(stage, "%s_end", prefix)};
    return (rl_stretch){rl_integer(stage, -RL_FOREVER), rl_integer(stage, RL_FOREVER)};
}

const char *rl_last_instant(rl_plan_stage *stage, rl_stretch stretch) {
    return rl_sql(stage, "greatest(%s - 1, %s)", stretch.to, stretch.from);
}

rl_amount rl_amount_within(rl_plan_stage *stage, const rl_step *step, const char *prefix,
                           rl_stretch part) {
    const char *length = rl_sql(stage, "nullif(CAST(%1$s_end - %1$s_start AS DOUBLE), 0)", prefix);
    const char *fraction =
        rl_sql(stage, "coalesce((%s - %s) / %s, 1e0)", part.to, part.from, length);
    if (!rl_step_has(step, "_tilt"))
        return (rl_amount){rl_sql(stage, "%s_value * %s", prefix, fraction), "0e0"};
    /* The pace at the part's middle, which runs from -1 at the step's start to 1 at its end. */
    const char *middle = rl_sql(stage, "((%2$s - %1$s_start) - (%1$s_end - %3$s)) / %4$s", prefix,
                                part.from, part.to, length);
    return (rl_amount){
        rl_sql(stage, "(%1$s_value + %1$s_tilt * %2$s) * %3$s", prefix, middle, fraction),
        rl_sql(stage, "%1$s_tilt * %2$s * %2$s", prefix, fraction)};
}

int64_t rl_window_us(rl_plan_stage *stage, const char *clock) {
    if (!clock)
        return 1;
    if (stage->plan->max_gap_us)
        return stage->plan->max_gap_us;
    /* Rounded up, since a step is compared with it by `<`. */
    int64_t interval_us =
        stage->engine->interval_us(stage, rl_plan_find_dataset(stage->plan, clock));
    return interval_us ? (5 * interval_us + 1) / 2 : 1;
}

int64_t rl_windows_us(rl_plan_stage *stage, rl_strings clocks) {
    int64_t sum_us = 0;
    RL_EACH (clock, clocks)
        sum_us += sum_us < RL_FOREVER ? rl_window_us(stage, *clock) : 0;
    return sum_us;
}
