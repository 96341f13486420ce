/* Keeps the rows that pass every test: {"column": ..., "is": "=", "values": [...]}. Values are
 * numbers, or strings, which compare with numbers inside them in numeric order. A missing value
 * fails every test, and "present" lists columns that only need to have one. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"tests", RL_PARAMETER_LIST, false},
    {"present", RL_PARAMETER_COLUMNS, false},
    {0},
};

static const rl_parameter test_parameters[] = {
    {"column", RL_PARAMETER_COLUMN, true},
    {"is", RL_PARAMETER_TEXT, true},
    {"values", RL_PARAMETER_LIST, true},
    {0},
};

static bool takes_several(const char *relation) {
    return rl_equal(relation, "=") || rl_equal(relation, "!=");
}

static bool check_test(const json_t *test, const rl_step *step, rl_plan *plan, rl_error *err) {
    if (!rl_check_parameters(test, test_parameters, step, plan, err))
        return false;
    const char *relation = rl_json_text(test, "is");
    const json_t *values = json_object_get(test, "values");
    if (!rl_strings_has(RL_STRINGS("=", "!=", "<", "<=", ">", ">=", "~"), relation))
        return rl_step_fault(err, "'is' must be one of = != < <= > >= ~");
    if (!json_array_size(values) || (json_array_size(values) > 1 && !takes_several(relation)))
        return rl_step_fault(err, "'%s' cannot take %zu values", relation, json_array_size(values));
    RL_EACH_JSON (value, values)
        if (!json_is_string(value) && (!json_is_number(value) || rl_equal(relation, "~")))
            return rl_step_fault(err,
                                 "each value must be a string or a number, and a glob a string");
    return true;
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    RL_EACH_JSON (test, json_object_get(step->json, "tests"))
        if (!check_test(test, step, plan, err))
            return false;
    return true;
}

enum { VALUES_SHOWN = 4 };

static const char *plain_name(const char *column) {
    return column + (*column == '_');
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    rl_strings phrases = {0};
    RL_EACH_JSON (test, json_object_get(step->json, "tests")) {
        rl_strings values = {0};
        RL_EACH_JSON (value, json_object_get(test, "values"))
            if (values.count <= VALUES_SHOWN)
                RL_PUSH(arena, &values,
                        values.count < VALUES_SHOWN
                            ? rl_json_dump(arena, value, JSON_REAL_PRECISION(15))
                            : "...");
        RL_PUSH(arena, &phrases,
                rl_format(arena, "%s %s %s", plain_name(rl_json_text(test, "column")),
                          rl_json_text(test, "is"), rl_join(arena, values, ", ")));
    }
    RL_EACH_JSON (column, json_object_get(step->json, "present"))
        RL_PUSH(arena, &phrases, rl_format(arena, "a %s", plain_name(json_string_value(column))));
    return rl_format(arena, "keep rows with %s", rl_join_words(arena, phrases, "and"));
}

static const char *literal(rl_plan_stage *stage, const json_t *value) {
    if (json_is_string(value))
        return rl_string(stage, json_string_value(value));
    return json_is_integer(value) ? rl_integer(stage, json_integer_value(value))
                                  : rl_number(stage, json_real_value(value));
}

static const char *condition(rl_plan_stage *stage, const json_t *test) {
    const char *column = rl_name(stage, rl_json_text(test, "column"));
    const char *relation = rl_json_text(test, "is");
    const json_t *values = json_object_get(test, "values");
    rl_strings literals = {0};
    RL_EACH_JSON (value, values)
        RL_PUSH(stage->arena, &literals, literal(stage, value));
    const char *list = rl_join(stage->arena, literals, ", ");

    if (takes_several(relation))
        return rl_sql(stage, "%s %s (%s)", column, *relation == '=' ? "IN" : "NOT IN", list);
    if (*relation == '~')
        return rl_matches(stage, column, json_string_value(json_array_get(values, 0)));
    if (json_is_string(json_array_get(values, 0)))
        return rl_sql(stage, "%s %s %s", rl_say(stage, RL_SQL_NATURAL_ORDER, column), relation,
                      rl_say(stage, RL_SQL_NATURAL_ORDER, list));
    return rl_sql(stage, "%s %s %s", column, relation, list);
}

/* Tests on keys choose among the series, and need not see their rows. */
static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_input(stage, step);
    rl_strings present = rl_step_list(stage->arena, step, "present");
    rl_strings conditions = {0};
    RL_EACH_JSON (test, json_object_get(step->json, "tests")) {
        rl_held_parts(stage, &rows, RL_STRINGS(rl_json_text(test, "column")));
        RL_PUSH(stage->arena, &conditions, condition(stage, test));
    }
    RL_EACH (column, present)
        if (rl_strings_has(rows.key, *column))
            RL_PUSH(stage->arena, &conditions, rl_present(stage, "", RL_STRINGS(*column)));
        else
            rl_held_then(stage, &rows,
                         (rl_op){RL_OP_PRESENT, .slot = rl_held_slot(&rows, *column)});
    if (conditions.count)
        rl_held_rekey(stage, &rows, step, (rl_strings){0},
                      rl_sql(stage, "WHERE %s", rl_join(stage->arena, conditions, " AND ")));
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings present = rl_step_list(stage->arena, step, "present");
    rl_strings conditions = {0};
    RL_EACH_JSON (test, json_object_get(step->json, "tests"))
        RL_PUSH(stage->arena, &conditions, condition(stage, test));
    if (present.count || !conditions.count)
        RL_PUSH(stage->arena, &conditions, rl_present(stage, "", present));
    return rl_sql(stage, "SELECT * FROM %s WHERE %s", rl_input(stage, step, 0),
                  rl_join(stage->arena, conditions, " AND "));
}

const rl_step_kind rl_step_filter = {
    .op = "filter",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
