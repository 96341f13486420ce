/* Gives columns new names ("columns" maps each new name to the old), and drops others. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"columns", RL_PARAMETER_OBJECT, false},
    {"drop", RL_PARAMETER_COLUMNS, false},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    json_t *columns = json_object_get(step->json, "columns");
    rl_step_drop(step, plan, rl_step_list(&plan->arena, step, "drop"));
    RL_EACH_KEY (name, columns) {
        if (!rl_step_needs(step->inputs.items[0], RL_STRINGS(rl_json_text(columns, name)), err))
            return false;
        rl_step_drop(step, plan, RL_STRINGS(rl_json_text(columns, name)));
    }
    RL_EACH_KEY (name, columns)
        rl_step_add(step, plan, RL_STRINGS(name));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    json_t *columns = json_object_get(step->json, "columns");
    rl_strings dropped = rl_step_list(arena, step, "drop");
    rl_strings phrases = {0};
    RL_EACH_KEY (name, columns)
        RL_PUSH(arena, &phrases, rl_format(arena, "call %s %s", rl_json_text(columns, name), name));
    if (dropped.count)
        RL_PUSH(arena, &phrases, rl_format(arena, "drop %s", rl_join_words(arena, dropped, "and")));
    return rl_join(arena, phrases, "; ");
}

/* A name that is taken over is lost, and so is a column that is given several. */
static rl_strings renamed(rl_plan_stage *stage, const rl_step *step, rl_strings names) {
    json_t *columns = json_object_get(step->json, "columns");
    rl_strings result = {0};
    RL_EACH (old, names) {
        const char *now = *old && !json_object_get(columns, *old) ? *old : NULL;
        RL_EACH_KEY (name, columns)
            now = rl_equal(rl_json_text(columns, name), *old) ? name : now;
        RL_PUSH(stage->arena, &result, now);
    }
    return result;
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_input(stage, step);
    json_t *columns = json_object_get(step->json, "columns");
    rows.key = renamed(stage, step, rows.key);
    rows.values = renamed(stage, step, rows.values);
    RL_EACH_KEY (name, columns)
        if (!rl_strings_has(rows.key, name))
            rl_held_slot(&rows, name);
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    json_t *columns = json_object_get(step->json, "columns");
    rl_strings computed = {0};
    RL_EACH_KEY (name, columns) {
        RL_PUSH(stage->arena, &computed, name);
        RL_PUSH(stage->arena, &computed,
                rl_sql(stage, "r.%s", rl_name(stage, rl_json_text(columns, name))));
    }
    return rl_map(stage, step, computed);
}

const rl_step_kind rl_step_rename = {
    .op = "rename",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
