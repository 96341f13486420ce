/* Lines the inputs up on "keys", with the _value of the first as _1, of the second as _2 and so on.
 * "inputs" says of each whether its rows make rows of the result, and whether it is 0 where it has
 * none. An input that lacks a key holds for every member of it. */
#include "plan/stage.h"

static const rl_parameter parameters[] = {
    {"keys", RL_PARAMETER_TEXTS, true},
    {"inputs", RL_PARAMETER_LIST, true},
    {0},
};

static const rl_parameter input_parameters[] = {
    {"makes_rows", RL_PARAMETER_FLAG, false},
    {"or_zero", RL_PARAMETER_FLAG, false},
    {0},
};

static const json_t *settings(const rl_step *step, size_t input) {
    return json_array_get(json_object_get(step->json, "inputs"), input);
}

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    rl_strings keys = rl_step_list(&plan->arena, step, "keys");
    bool has_rows = !keys.count;
    step->columns = (rl_strings){0};
    rl_step_add(step, plan, keys);
    for (size_t i = 0; i < step->inputs.count; i++) {
        if (!rl_check_parameters(settings(step, i), input_parameters, NULL, plan, err))
            return false;
        bool makes_rows = rl_json_flag(settings(step, i), "makes_rows");
        if (makes_rows && !rl_step_needs(step->inputs.items[i], keys, err))
            return false;
        has_rows = has_rows || makes_rows;
        if (rl_step_has(step->inputs.items[i], "_value"))
            rl_step_add(step, plan, RL_STRINGS(rl_format(&plan->arena, "_%zu", i + 1)));
    }
    return has_rows || rl_step_fault(err, "no input makes rows");
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(arena, "line the values up on %s",
                     rl_step_words(arena, step, "keys", "one row"));
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    rl_strings keys = rl_step_list(stage->arena, step, "keys");
    rl_strings rows = {0};
    rl_strings computed = {0};
    rl_text joins = {.arena = stage->arena};
    for (size_t i = 0; i < step->inputs.count; i++) {
        const char *alias = rl_sql(stage, "v%zu", i + 1);
        rl_strings shared = {0};
        RL_EACH (key, keys)
            if (rl_step_has(step->inputs.items[i], *key))
                RL_PUSH(stage->arena, &shared, *key);
        if (rl_json_flag(settings(step, i), "makes_rows"))
            RL_PUSH(stage->arena, &rows,
                    rl_sql(stage, "SELECT %s1 AS _one FROM %s", rl_leading(stage, "", keys),
                           rl_input(stage, step, i)));
        rl_text_add(&joins, "\nLEFT JOIN %s %s ON %s", rl_input(stage, step, i), alias,
                    rl_same(stage, "r", alias, shared));
        RL_PUSH(stage->arena, &computed, rl_sql(stage, "_%zu", i + 1));
        RL_PUSH(stage->arena, &computed,
                rl_sql(stage,
                       rl_json_flag(settings(step, i), "or_zero") ? "coalesce(%s._value, 0)"
                                                                  : "%s._value",
                       alias));
    }
    /* The usual case needs no join, and may have millions of rows. */
    if (keys.count && step->inputs.count == 1)
        return rl_map(stage, step, RL_STRINGS("_1", "r._value"));
    return rl_sql(stage, "SELECT %s\nFROM (%s) r%s", rl_output(stage, step, "r.", computed),
                  keys.count
                      ? rl_sql(stage, "SELECT DISTINCT * FROM (%s)", rl_union_all(stage, rows))
                      : "SELECT 1",
                  rl_text_get(&joins));
}

const rl_step_kind rl_step_line_up = {
    .op = "line_up",
    .least_inputs = 1,
    .most_inputs = SIZE_MAX,
    .parameters = parameters,
    .rereads = RL_EVERY_INPUT,
    .derive = derive,
    .describe = describe,
    .write = write,
};
