/* Checking a step and adding it to a plan. */
#include "plan/step.h"

#include <string.h>

enum { MOST_STEPS = 20000 };

const rl_step *rl_last_step(const rl_plan *plan) {
    return plan->steps.items[plan->steps.count - 1];
}

bool rl_step_is(const rl_step *step, const char *op) {
    return rl_equal(step->kind->op, op);
}

bool rl_step_has(const rl_step *step, const char *column) {
    return rl_strings_has(step->columns, column);
}

const rl_step *rl_next_taker(const rl_plan *plan, const rl_step *input, const rl_step *after) {
    for (size_t i = after->index + 1; i < plan->steps.count; i++)
        RL_EACH (each, plan->steps.items[i]->inputs)
            if (*each == input)
                return plan->steps.items[i];
    return NULL;
}

const char *rl_step_text(const rl_step *step, const char *parameter) {
    return rl_json_text(step->json, parameter);
}

bool rl_step_flag(const rl_step *step, const char *parameter) {
    return rl_json_flag(step->json, parameter);
}

rl_strings rl_step_list(rl_arena *arena, const rl_step *step, const char *parameter) {
    return rl_json_texts(arena, step->json, parameter);
}

const char *rl_step_words(rl_arena *arena, const rl_step *step, const char *parameter,
                          const char *none) {
    rl_strings names = rl_step_list(arena, step, parameter);
    rl_strings words = {0};
    RL_EACH (name, names)
        if (**name != '_')
            RL_PUSH(arena, &words, *name);
    return words.count ? rl_join_words(arena, words, "and") : none;
}

bool rl_step_fault(rl_error *err, const char *format, ...) {
    rl_arena scratch = {0};
    va_list args;
    va_start(args, format);
    rl_error_set(err, RL_ERR_INPUT, NULL, "%s", rl_vformat(&scratch, format, args));
    va_end(args);
    rl_arena_release(&scratch);
    return false;
}

bool rl_step_needs(const rl_step *input, rl_strings columns, rl_error *err) {
    RL_EACH (column, columns)
        if (!*column || !rl_step_has(input, *column)) {
            rl_step_fault(err, "%s has no column '%s'", input->id, *column ? *column : "");
            rl_hint_nearest(err, *column ? *column : "", input->columns);
            return false;
        }
    return true;
}

void rl_step_add(rl_step *step, rl_plan *plan, rl_strings columns) {
    RL_EACH (column, columns)
        rl_strings_add(&plan->arena, &step->columns, *column);
}

void rl_step_drop(rl_step *step, rl_plan *plan, rl_strings columns) {
    rl_strings before = step->columns;
    step->columns = (rl_strings){0};
    RL_EACH (column, before)
        if (!rl_strings_has(columns, *column))
            RL_PUSH(&plan->arena, &step->columns, *column);
}

static bool is_texts(const json_t *value) {
    RL_EACH_JSON (item, value)
        if (!json_is_string(item))
            return false;
    return json_is_array(value);
}

/* NULL if the value is of the type, else what the type is. */
static const char *mismatch(const json_t *value, rl_parameter_type type) {
    switch (type) {
    case RL_PARAMETER_FLAG:
        return json_is_boolean(value) ? NULL : "true or false";
    case RL_PARAMETER_NUMBER:
        return json_is_number(value) ? NULL : "a number";
    case RL_PARAMETER_TEXT:
    case RL_PARAMETER_COLUMN:
    case RL_PARAMETER_CLOCK:
        return json_is_string(value) ? NULL : "a string";
    case RL_PARAMETER_LIST:
        return json_is_array(value) ? NULL : "a list";
    case RL_PARAMETER_OBJECT:
        return json_is_object(value) ? NULL : "an object";
    default:
        return is_texts(value) ? NULL : "a list of strings";
    }
}

bool rl_plan_need_clocks(rl_plan *plan, rl_strings names, rl_error *err) {
    RL_EACH (name, names) {
        rl_plan_dataset *dataset = rl_plan_find_dataset(plan, *name);
        const char *time = dataset ? rl_json_text(dataset->json, "time") : NULL;
        if (!time)
            return rl_step_fault(err, "'%s' is not a dataset with a time column", *name);
        if (dataset->is_clock || dataset->has_interval)
            continue;
        dataset->is_clock = true;
        rl_plan_need_cell(plan, dataset, (rl_plan_cell){time, "time"});
        RL_EACH_KEY (column, json_object_get(dataset->json, "series"))
            rl_plan_need_cell(
                plan, dataset,
                (rl_plan_cell){column,
                               rl_json_text(json_object_get(dataset->json, "series"), column)});
    }
    return true;
}

static bool check_names(const json_t *object, const rl_parameter *parameter, const rl_step *step,
                        rl_plan *plan, rl_error *err) {
    const char *single = rl_json_text(object, parameter->name);
    rl_strings names =
        single ? (rl_strings){&single, 1} : rl_json_texts(&plan->arena, object, parameter->name);
    switch (parameter->type) {
    case RL_PARAMETER_COLUMN:
    case RL_PARAMETER_COLUMNS:
        return step->inputs.count > 0 && rl_step_needs(step->inputs.items[0], names, err);
    case RL_PARAMETER_TAKEN:
        return step->inputs.count > 1 && rl_step_needs(step->inputs.items[1], names, err);
    case RL_PARAMETER_KEYS:
        RL_EACH (input, step->inputs)
            if (!rl_step_needs(*input, names, err))
                return false;
        return true;
    case RL_PARAMETER_CLOCK:
    case RL_PARAMETER_CLOCKS:
        return rl_plan_need_clocks(plan, names, err);
    default:
        return true;
    }
}

bool rl_check_parameters(const json_t *object, const rl_parameter *parameters, const rl_step *step,
                         rl_plan *plan, rl_error *err) {
    if (!json_is_object(object))
        return rl_step_fault(err, "expected an object");
    rl_strings known = {0};
    if (step && object == step->json)
        RL_EACH_KEY (key, step->json)
            if (rl_strings_has(RL_STRINGS("id", "op", "in"), key))
                RL_PUSH(&plan->arena, &known, key);
    for (const rl_parameter *parameter = parameters; parameter->name; parameter++)
        RL_PUSH(&plan->arena, &known, parameter->name);
    RL_EACH_KEY (key, (json_t *)object)
        if (!rl_strings_has(known, key)) {
            rl_step_fault(err, "unknown key '%s'", key);
            rl_hint_nearest(err, key, known);
            return false;
        }

    for (const rl_parameter *parameter = parameters; parameter->name; parameter++) {
        const json_t *value = json_object_get(object, parameter->name);
        if (!value && parameter->required)
            return rl_step_fault(err, "'%s' is missing", parameter->name);
        const char *wanted = value ? mismatch(value, parameter->type) : NULL;
        if (wanted)
            return rl_step_fault(err, "'%s' must be %s", parameter->name, wanted);
        if (step && !check_names(object, parameter, step, plan, err))
            return false;
    }
    return true;
}

static bool find_kind(rl_step *step, rl_plan *plan, rl_error *err) {
    const char *op = rl_step_text(step, "op");
    rl_strings ops = {0};
    for (const rl_step_kind *const *kind = rl_step_kinds; *kind; kind++)
        if (rl_equal((*kind)->op, op)) {
            step->kind = *kind;
            return true;
        }
    for (const rl_step_kind *const *kind = rl_step_kinds; *kind; kind++)
        RL_PUSH(&plan->arena, &ops, (*kind)->op);
    rl_step_fault(err, "unknown op '%s'", op ? op : "");
    rl_hint_nearest(err, op ? op : "", ops);
    return false;
}

static bool find_inputs(rl_step *step, rl_plan *plan, rl_error *err) {
    RL_EACH_JSON (id, json_object_get(step->json, "in")) {
        const json_t *index =
            json_is_string(id) ? json_object_get(plan->by_id, json_string_value(id)) : NULL;
        if (!index)
            return rl_step_fault(err, "input %s is not an earlier step",
                                 rl_json_dump(&plan->arena, id, 0));
        RL_PUSH(&plan->arena, &step->inputs, plan->steps.items[json_integer_value(index)]);
    }
    if (step->inputs.count < step->kind->least_inputs ||
        step->inputs.count > step->kind->most_inputs)
        return rl_step_fault(err, "%s cannot have %zu inputs", step->kind->op, step->inputs.count);
    if (step->inputs.count) {
        step->subject = step->inputs.items[0]->subject;
        RL_EACH (column, step->inputs.items[0]->columns)
            RL_PUSH(&plan->arena, &step->columns, *column);
    }
    return true;
}

const rl_step *rl_plan_add_step(rl_plan *plan, json_t *json, rl_error *err) {
    json_array_append_new(json_object_get(plan->json, "steps"), json);
    rl_step *step = RL_NEW(&plan->arena, rl_step);
    *step = (rl_step){.id = rl_json_text(json, "id"), .index = plan->steps.count, .json = json};
    if (!step->id || json_object_get(plan->by_id, step->id) || step->index == MOST_STEPS) {
        rl_step_fault(err,
                      step->index == MOST_STEPS ? "a plan cannot have more than %zu steps"
                                                : "the step at index %zu needs an id of its own",
                      step->index);
        return NULL;
    }
    rl_error cause = {0};
    if (!find_kind(step, plan, &cause) || !find_inputs(step, plan, &cause) ||
        !rl_check_parameters(json, step->kind->parameters, step, plan, &cause) ||
        (step->kind->derive && !step->kind->derive(step, plan, &cause))) {
        rl_step_fault(err, "step %s: %s", step->id, cause.message);
        rl_error_hint(err, "%s", cause.hint);
        return NULL;
    }
    json_object_set_new(plan->by_id, step->id, json_integer((json_int_t)step->index));
    RL_PUSH(&plan->arena, &plan->steps, step);
    return step;
}
