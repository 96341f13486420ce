/* Whether a plan is one that can be answered directly, and what each of its steps is for. */
#include "engine/direct/internal.h"

typedef struct looking {
    rl_arena *arena;
    const rl_plan *plan;
    rl_direct_role *roles;
} looking;

static bool has_only(const rl_step *step, rl_strings parameters) {
    RL_EACH_KEY (name, step->json)
        if (!rl_strings_has(parameters, name) &&
            !rl_strings_has(RL_STRINGS("id", "op", "in"), name))
            return false;
    return true;
}

static bool reads_store(const looking *l, const rl_step *step) {
    return rl_step_is(step, "read") &&
           rl_is_store(
               rl_json_text(rl_plan_find_dataset(l->plan, step->subject)->json, "format")) &&
           has_only(step, RL_STRINGS("dataset", "columns", "inclusive", "near_range", "near_spans",
                                     "near_members"));
}

static bool only_names_members(const rl_step *filter) {
    RL_EACH_JSON (test, json_object_get(filter->json, "tests"))
        if (!rl_names_members(test))
            return false;
    return true;
}

static bool gives_spans(looking *l, const rl_step *step) {
    l->roles[step->index] = RL_OF_SPANS;
    bool is_known =
        reads_store(l, step) || (rl_step_is(step, "filter") && only_names_members(step)) ||
        (rl_step_is(step, "explode_list") && has_only(step, RL_STRINGS("list", "into"))) ||
        (rl_step_is(step, "distinct") && has_only(step, RL_STRINGS("columns")));
    return is_known && rl_step_has(step, "_start") && rl_step_has(step, "_end") &&
           (!step->inputs.count || gives_spans(l, step->inputs.items[0]));
}

/* A test on keys is left to the store, so it must stand straight after its read. */
static bool gives_samples(looking *l, const rl_step *step) {
    l->roles[step->index] = RL_OF_SAMPLES;
    if (rl_step_is(step, "read"))
        return reads_store(l, step) && rl_step_has(step, "_time") &&
               (!step->inputs.count || gives_spans(l, step->inputs.items[0]));
    if (json_object_get(step->json, "tests"))
        return has_only(step, RL_STRINGS("tests")) && only_names_members(step) &&
               rl_step_is(step->inputs.items[0], "read") && gives_samples(l, step->inputs.items[0]);
    RL_EACH (input, step->inputs)
        if (!gives_samples(l, *input))
            return false;
    return rl_strings_has(RL_STRINGS("filter", "clip", "convert", "curve", "increase", "rate",
                                     "rename", "interpolation_join", "formula"),
                          step->kind->op);
}

static bool is_gate(looking *l, const rl_step *join) {
    return has_only(join, RL_STRINGS("on", "take", "once", "expect")) &&
           rl_step_flag(join, "once") && !json_array_size(json_object_get(join->json, "take")) &&
           join->inputs.count == 2 && json_object_get(join->json, "expect") &&
           gives_spans(l, join->inputs.items[1]);
}

/* `time` is the summary's column for it, or NULL. */
static bool recognise_samples(rl_direct_value *value, looking *l, const char *time) {
    const rl_step *step = value->summary->inputs.items[0];
    value->width_us = rl_equal(time, "_time");
    if (rl_equal(time, "_bucket")) {
        if (!rl_step_is(step, "explode_span") || !has_only(step, RL_STRINGS("every")) ||
            rl_period_parse(&(rl_period){0}, rl_step_text(step, "every")) ||
            !rl_duration_parse(&value->width_us, rl_step_text(step, "every")))
            return false;
        step = step->inputs.items[0];
    }
    if (rl_step_is(step, "span_join")) {
        value->gate = step;
        step = step->inputs.items[0];
    }
    value->samples = step;
    return (!time || value->width_us) && rl_step_has(step, "_time") &&
           (!value->gate || is_gate(l, value->gate)) && gives_samples(l, step);
}

static const char *name_before(const rl_step *rename, const char *name) {
    const char *old = rl_json_text(json_object_get(rename->json, "columns"), name);
    return old ? old : name;
}

static bool recognise_value(rl_direct_value *value, looking *l, const rl_direct_shape *shape,
                            const rl_step *step) {
    const char *time = shape->time_key;
    value->keys = rl_strings_concat(l->arena, shape->keys, (rl_strings){0});
    for (; !rl_step_is(step, "summary"); step = step->inputs.items[0]) {
        value->is_matched |= rl_step_is(step, "matched");
        if (rl_step_is(step, "convert"))
            RL_PUSH(l->arena, &value->conversions, step);
        else if (!rl_step_is(step, "matched") &&
                 !(rl_step_is(step, "rename") && has_only(step, RL_STRINGS("columns")) &&
                   rl_equal(name_before(step, "_value"), "_value")))
            return false;
        if (!rl_step_is(step, "rename"))
            continue;
        RL_EACH (key, value->keys)
            *key = name_before(step, *key);
        time = time ? name_before(step, time) : NULL;
    }
    value->summary = step;
    rl_strings by = rl_step_list(l->arena, step, "by");
    RL_EACH (key, value->keys)
        if (!rl_strings_has(by, *key))
            return false;
    return has_only(step, RL_STRINGS("by", "summary")) &&
           by.count == value->keys.count + (time != NULL) && (!time || rl_strings_has(by, time)) &&
           rl_strings_has(RL_STRINGS("mean", "min", "max", "sum", "count"),
                          rl_step_text(step, "summary")) &&
           recognise_samples(value, l, time);
}

bool rl_direct_recognise(rl_direct_shape *out, rl_arena *arena, const rl_plan *plan) {
    looking l = {arena, plan, RL_NEW_ARRAY(arena, rl_direct_role, plan->steps.count)};
    *out = (rl_direct_shape){rl_last_step(plan), .roles = l.roles};
    if (!rl_step_is(out->answer, "answer") || !rl_step_is(out->answer->inputs.items[0], "line_up"))
        return false;
    out->line_up = out->answer->inputs.items[0];
    rl_strings keys = rl_step_list(arena, out->line_up, "keys");
    RL_EACH (key, keys)
        if (rl_equal(*key, "time"))
            out->time_key = *key;
        else
            RL_PUSH(arena, &out->keys, *key);
    RL_EACH (input, out->line_up->inputs) {
        RL_PUSH(arena, &out->values, {0});
        if (!recognise_value(&out->values.items[out->values.count - 1], &l, out, *input))
            return false;
    }
    return keys.count < RL_KEY_MOST_PARTS;
}
