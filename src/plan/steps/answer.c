/* The answer as its reader sees it: named and typed columns, sorted, and cut to a limit. */
#include "plan/stage.h"

static const rl_parameter parameters[] = {
    {"columns", RL_PARAMETER_LIST, true},
    {"sort", RL_PARAMETER_TEXTS, true}, /* columns' names, each after "+" or "-" */
    {"limit", RL_PARAMETER_NUMBER, false},
    {0},
};

static const rl_parameter column_parameters[] = {
    {"name", RL_PARAMETER_TEXT, true},
    {"from", RL_PARAMETER_COLUMN, true},
    {"type", RL_PARAMETER_TEXT, true}, /* text, number, count or time */
    {"units", RL_PARAMETER_TEXT, false},
    {"key", RL_PARAMETER_FLAG, false},
    {0},
};

static const json_t *find_column(const rl_step *step, const char *name) {
    RL_EACH_JSON (column, json_object_get(step->json, "columns"))
        if (rl_equal(rl_json_text(column, "name"), name))
            return column;
    return NULL;
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    step->columns = (rl_strings){0};
    RL_EACH_JSON (column, json_object_get(step->json, "columns")) {
        if (!rl_check_parameters(column, column_parameters, step, plan, err))
            return false;
        if (!rl_strings_has(RL_STRINGS("text", "number", "count", "time"),
                            rl_json_text(column, "type")))
            return rl_step_fault(err, "a column's type is text, number, count or time");
        if (rl_step_has(step, rl_json_text(column, "name")))
            return rl_step_fault(err, "two columns are named '%s'", rl_json_text(column, "name"));
        rl_step_add(step, plan, RL_STRINGS(rl_json_text(column, "name")));
    }
    rl_strings sort = rl_step_list(&plan->arena, step, "sort");
    RL_EACH (order, sort)
        if ((**order != '+' && **order != '-') || !find_column(step, *order + 1))
            return rl_step_fault(err, "'%s' in 'sort' is not + or - and a column's name", *order);
    const json_t *limit = json_object_get(step->json, "limit");
    return !limit || (json_is_integer(limit) && json_integer_value(limit) >= 0) ||
           rl_step_fault(err, "'limit' must be a whole number");
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    const json_t *limit = json_object_get(step->json, "limit");
    rl_strings sort = rl_step_list(arena, step, "sort");
    RL_EACH (order, sort)
        *order += **order == '+';
    return rl_format(arena, "answer with %s%s%s%s", rl_join(arena, step->columns, ", "),
                     sort.count ? "; sort by " : "", rl_join(arena, sort, ", "),
                     limit ? rl_format(arena, "; keep the first %lld", json_integer_value(limit))
                           : "");
}

static const char *source_of(rl_plan_stage *stage, const json_t *column) {
    return rl_sql(stage, "r.%s", rl_name(stage, rl_json_text(column, "from")));
}

static const char *order_by(rl_plan_stage *stage, const rl_step *step) {
    rl_strings sort = rl_step_list(stage->arena, step, "sort");
    rl_strings terms = {0};
    RL_EACH (order, sort) {
        const json_t *column = find_column(step, *order + 1);
        const char *source = source_of(stage, column);
        const char *direction = **order == '-' ? "DESC" : "ASC";
        /* 007 and 7 are equal in natural order, and the text itself settles it. */
        if (rl_equal(rl_json_text(column, "type"), "text"))
            RL_PUSH(stage->arena, &terms,
                    rl_sql(stage, "%s %s NULLS LAST", rl_say(stage, RL_SQL_NATURAL_ORDER, source),
                           direction));
        RL_PUSH(stage->arena, &terms, rl_sql(stage, "%s %s NULLS LAST", source, direction));
    }
    return terms.count ? rl_sql(stage, "\nORDER BY %s", rl_join(stage->arena, terms, ", ")) : "";
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings computed = {0};
    RL_EACH_JSON (column, json_object_get(step->json, "columns")) {
        const char *source = source_of(stage, column);
        bool is_time = rl_equal(rl_json_text(column, "type"), "time");
        RL_PUSH(stage->arena, &computed, rl_json_text(column, "name"));
        RL_PUSH(stage->arena, &computed,
                is_time ? rl_say(stage, RL_SQL_TIMESTAMP, source) : source);
    }
    const json_t *limit = json_object_get(step->json, "limit");
    return rl_sql(stage, "%s%s%s", rl_map(stage, step, computed), order_by(stage, step),
                  limit ? rl_sql(stage, " LIMIT %lld", json_integer_value(limit)) : "");
}

const rl_step_kind rl_step_answer = {
    .op = "answer",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_SMALL,
    .derive = derive,
    .describe = describe,
    .write = write,
};
