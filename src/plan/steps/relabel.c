/* Derives one label from another. "patterns" maps each name to its globs; the first that matches
 * decides, and a label that matches none stays as it is. */
#include "plan/held.h"

static const rl_parameter parameters[] = {
    {"from", RL_PARAMETER_COLUMN, true},
    {"into", RL_PARAMETER_TEXT, true},
    {"patterns", RL_PARAMETER_OBJECT, true},
    {0},
};

static bool derive(rl_step *step, rl_plan *plan, rl_error *err) {
    json_t *patterns = json_object_get(step->json, "patterns");
    RL_EACH_KEY (name, patterns)
        if (!json_is_array(json_object_get(patterns, name)))
            return rl_step_fault(err, "the globs of '%s' must be a list", name);
    rl_step_add(step, plan, RL_STRINGS(rl_step_text(step, "into")));
    return true;
}

static const char *describe(rl_arena *arena, const rl_step *step) {
    return rl_format(
        arena, "take %s from %s%s", rl_step_text(step, "into"), rl_step_text(step, "from"),
        json_object_size(json_object_get(step->json, "patterns")) ? ", through the patterns" : "");
}

static const char *label_of(rl_plan_stage *stage, const rl_step *step) {
    json_t *patterns = json_object_get(step->json, "patterns");
    const char *from = rl_name(stage, rl_step_text(step, "from"));
    rl_text cases = {.arena = stage->arena};
    RL_EACH_KEY (name, patterns) {
        rl_strings globs = rl_json_texts(stage->arena, patterns, name);
        RL_EACH (glob, globs)
            rl_text_add(&cases, "\nWHEN %s THEN %s", rl_matches(stage, from, *glob),
                        rl_string(stage, name));
    }
    return cases.length ? rl_sql(stage, "CASE%s ELSE %s END", rl_text_get(&cases), from) : from;
}

static rl_held hold(rl_plan_stage *stage, const rl_step *step) {
    rl_held rows = rl_held_input(stage, step);
    rl_held_parts(stage, &rows, RL_STRINGS(rl_step_text(step, "from")));
    rl_held_rekey(stage, &rows, step, RL_STRINGS(rl_step_text(step, "into"), label_of(stage, step)),
                  "");
    return rows;
}

static const char *write(rl_plan_stage *stage, const rl_step *step) {
    return rl_map(stage, step, RL_STRINGS(rl_step_text(step, "into"), label_of(stage, step)));
}

const rl_step_kind rl_step_relabel = {
    .op = "relabel",
    .least_inputs = 1,
    .most_inputs = 1,
    .parameters = parameters,
    .effort = RL_EFFORT_LIGHT,
    .derive = derive,
    .describe = describe,
    .write = write,
    .hold = hold,
};
