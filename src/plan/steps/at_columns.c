/* Makes a wide table long. "columns" maps each wide column to the members that it is bound to:
 * {"_1": {"socket": "1"}, "_2": {"socket": "2"}}. A counter's "_1_residue" goes with "_1". */
#include "plan/stage.h"

static const rl_parameter parameters[] = {
    {"columns", RL_PARAMETER_OBJECT, true},
    {"into", RL_PARAMETER_TEXT, true},
    {0},
};

static json_t *first_bindings(const rl_step *step) {
    return json_object_iter_value(json_object_iter(json_object_get(step->json, "columns")));
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    json_t *columns = json_object_get(step->json, "columns");
    if (!json_object_size(first_bindings(step)))
        return rl_step_fault(err, "no column is bound to anything");
    rl_strings wide = {0};
    RL_EACH_KEY (column, columns) {
        const char *residue = rl_format(&plan->arena, "%s_residue", column);
        if (!rl_step_needs(step->inputs.items[0], RL_STRINGS(column), err))
            return false;
        RL_EACH_KEY (key, first_bindings(step))
            if (!rl_json_text(json_object_get(columns, column), key))
                return rl_step_fault(err, "column '%s' is not bound to a %s", column, key);
        if (rl_step_has(step, residue))
            rl_step_add(step, plan, RL_STRINGS("_residue"));
        RL_PUSH(&plan->arena, &wide, column);
        RL_PUSH(&plan->arena, &wide, residue);
    }
    rl_step_drop(step, plan, wide);
    RL_EACH_KEY (key, first_bindings(step))
        rl_step_add(step, plan, RL_STRINGS(key));
    rl_step_add(step, plan, RL_STRINGS(rl_step_text(step, "into")));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    rl_strings keys = {0};
    RL_EACH_KEY (key, first_bindings(step))
        RL_PUSH(arena, &keys, key);
    return rl_format(arena, "turn %zu columns into rows, by %s",
                     json_object_size(json_object_get(step->json, "columns")),
                     rl_join_words(arena, keys, "and"));
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    json_t *columns = json_object_get(step->json, "columns");
    rl_strings parts = {0};
    RL_EACH_KEY (column, columns) {
        rl_strings computed = {0};
        RL_PUSH(stage->arena, &computed, rl_step_text(step, "into"));
        RL_PUSH(stage->arena, &computed, rl_name(stage, column));
        RL_PUSH(stage->arena, &computed, "_residue");
        RL_PUSH(stage->arena, &computed, rl_name(stage, rl_sql(stage, "%s_residue", column)));
        RL_EACH_KEY (key, first_bindings(step)) {
            RL_PUSH(stage->arena, &computed, key);
            RL_PUSH(stage->arena, &computed,
                    rl_string(stage, rl_json_text(json_object_get(columns, column), key)));
        }
        RL_PUSH(stage->arena, &parts,
                rl_sql(stage, "SELECT %s FROM %s", rl_output(stage, step, "", computed),
                       rl_input(stage, step, 0)));
    }
    return rl_union_all(stage, parts);
}

const rl_step_kind rl_step_at_columns = {
    .op = "at_columns",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
};
