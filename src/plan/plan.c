/* A plan's settings and datasets, and reading a saved plan. docs/plans.md gives the format. */
#include "plan/step.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const rl_parameter plan_keys[] = {
    {"version", RL_PARAMETER_NUMBER, true},
    {"question", RL_PARAMETER_TEXTS, false},
    {"principal", RL_PARAMETER_TEXT, false},
    {"outline", RL_PARAMETER_TEXTS, false},
    {"notes", RL_PARAMETER_TEXTS, false},
    {"now", RL_PARAMETER_TEXT, true},
    {"from", RL_PARAMETER_TEXT, false},
    {"to", RL_PARAMETER_TEXT, false},
    {"timezone", RL_PARAMETER_TEXT, false},
    {"max_gap", RL_PARAMETER_TEXT, false},
    {"datasets", RL_PARAMETER_OBJECT, true},
    {"steps", RL_PARAMETER_LIST, true},
    {0},
};

static const rl_parameter dataset_keys[] = {
    {"paths", RL_PARAMETER_TEXTS, false},
    {"format", RL_PARAMETER_TEXT, false},
    {"settings", RL_PARAMETER_OBJECT, false},
    {"clock_offset", RL_PARAMETER_TEXT, false},
    {"timezone", RL_PARAMETER_TEXT, false},
    {"epoch_units", RL_PARAMETER_OBJECT, false},
    {"time", RL_PARAMETER_TEXT, false},
    {"series", RL_PARAMETER_OBJECT, false},
    {"interval", RL_PARAMETER_TEXT, false},
    {"declared", RL_PARAMETER_OBJECT, false},
    {0},
};

const char *rl_plan_timezone(const rl_plan *plan) {
    const char *name = rl_json_text(plan->json, "timezone");
    return name ? name : "UTC";
}

bool rl_plan_has_range(const rl_plan *plan) {
    return plan->from_us != -RL_FOREVER || plan->to_us != RL_FOREVER;
}

static bool read_time(int64_t *out, const rl_plan *plan, const char *key, rl_error *err) {
    const char *text = rl_json_text(plan->json, key);
    return !text || rl_time_parse(out, rl_slice_of(text), plan->zone, RL_EPOCH_BY_SIZE) ||
           rl_step_fault(err, "'%s' is not a time: '%s'", key, text);
}

static bool read_duration(int64_t *out, const json_t *object, const char *key, rl_error *err) {
    const char *text = rl_json_text(object, key);
    return !text || rl_duration_parse(out, text) ||
           rl_step_fault(err, "'%s' is not a duration: '%s'", key, text);
}

static bool read_settings(rl_plan *plan, rl_error *err) {
    const json_t *version = json_object_get(plan->json, "version");
    if (!json_is_integer(version))
        return rl_step_fault(err, "this is not a racklens plan: it has no version");
    if (json_integer_value(version) != RL_PLAN_VERSION)
        return rl_step_fault(err, "this racklens reads plans of version %d, not %lld",
                             RL_PLAN_VERSION, json_integer_value(version));
    return rl_check_parameters(plan->json, plan_keys, NULL, plan, err) &&
           rl_zone_load(&plan->zone, &plan->arena, rl_plan_timezone(plan), err) == RL_OK &&
           read_time(&plan->now_us, plan, "now", err) &&
           read_time(&plan->from_us, plan, "from", err) &&
           read_time(&plan->to_us, plan, "to", err) &&
           read_duration(&plan->max_gap_us, plan->json, "max_gap", err) &&
           (plan->from_us < plan->to_us || rl_step_fault(err, "'from' is not before 'to'"));
}

rl_status rl_plan_begin(rl_plan **out, json_t *json, rl_error *err) {
    rl_arena arena = {0};
    rl_plan *plan = RL_NEW(&arena, rl_plan);
    *plan = (rl_plan){.arena = arena,
                      .json = json,
                      .by_id = json_object(),
                      .from_us = -RL_FOREVER,
                      .to_us = RL_FOREVER};
    *out = read_settings(plan, err) ? plan : NULL;
    if (*out)
        return RL_OK;
    rl_plan_destroy(plan);
    return RL_ERR_INPUT;
}

void rl_plan_destroy(rl_plan *plan) {
    if (!plan)
        return;
    json_decref(plan->json);
    json_decref(plan->by_id);
    rl_arena_release(&plan->arena);
}

rl_plan_dataset *rl_plan_find_dataset(const rl_plan *plan, const char *name) {
    RL_EACH (dataset, plan->datasets)
        if (rl_equal((*dataset)->name, name))
            return *dataset;
    return NULL;
}

static bool check_dataset(rl_plan_dataset *dataset, rl_plan *plan, rl_error *err) {
    if (!rl_check_parameters(dataset->json, dataset_keys, NULL, plan, err) ||
        !read_duration(&dataset->interval_us, dataset->json, "interval", err))
        return false;
    dataset->has_interval = json_object_get(dataset->json, "interval") != NULL;
    const char *offset = rl_json_text(dataset->json, "clock_offset");
    if (offset && !rl_offset_parse(&dataset->clock_offset_us, offset))
        return rl_step_fault(err, "'clock_offset' is not a duration: '%s'", offset);
    json_t *settings = json_object_get(dataset->json, "settings");
    RL_EACH_KEY (key, settings) {
        rl_setting setting = {key, rl_json_texts(&plan->arena, settings, key)};
        if (!setting.values.count)
            return rl_step_fault(err, "the setting '%s' must be a list of strings", key);
        if (rl_setting_check(setting, err) != RL_OK)
            return false;
        RL_PUSH(&plan->arena, &dataset->settings, setting);
    }
    json_t *series = json_object_get(dataset->json, "series");
    RL_EACH_KEY (column, series)
        if (!rl_strings_has(RL_STRINGS("name", "list"), rl_json_text(series, column)))
            return rl_step_fault(err, "each column of 'series' is read as \"name\" or \"list\"");
    json_t *units = json_object_get(dataset->json, "epoch_units");
    rl_epoch_unit unit;
    RL_EACH_KEY (column, units)
        if (!rl_json_text(units, column) ||
            !rl_epoch_unit_parse(&unit, rl_json_text(units, column)))
            return rl_step_fault(err, "each of 'epoch_units' is s, ms, us or ns");
    return true;
}

rl_plan_dataset *rl_plan_add_dataset(rl_plan *plan, const char *name, json_t *json, rl_error *err) {
    rl_plan_dataset *dataset = RL_NEW(&plan->arena, rl_plan_dataset);
    *dataset = (rl_plan_dataset){.name = rl_copy(&plan->arena, rl_slice_of(name)), .json = json};
    json_object_set_new(json_object_get(plan->json, "datasets"), name, json);
    rl_error cause = {0};
    if (!check_dataset(dataset, plan, &cause)) {
        rl_step_fault(err, "dataset %s: %s", name, cause.message);
        rl_error_hint(err, "%s", cause.hint);
        return NULL;
    }
    RL_PUSH(&plan->arena, &plan->datasets, dataset);
    return dataset;
}

bool rl_same_cell(rl_plan_cell a, rl_plan_cell b) {
    return rl_equal(a.column, b.column) && rl_equal(a.reading, b.reading);
}

bool rl_is_text_cell(rl_plan_cell cell) {
    return rl_strings_has(RL_STRINGS("name", "label", "list"), cell.reading);
}

size_t rl_plan_find_cell(const rl_plan_dataset *dataset, rl_plan_cell cell) {
    size_t index = 0;
    while (index < dataset->cells.count && !rl_same_cell(dataset->cells.items[index], cell))
        index++;
    return index;
}

void rl_plan_need_cell(rl_plan *plan, rl_plan_dataset *dataset, rl_plan_cell cell) {
    if (rl_plan_find_cell(dataset, cell) == dataset->cells.count)
        RL_PUSH(&plan->arena, &dataset->cells, cell);
}

void rl_plan_set_interval(rl_plan_dataset *dataset, int64_t interval_us) {
    char text[RL_TIME_TEXT_SIZE];
    dataset->has_interval = true;
    dataset->interval_us = interval_us;
    json_object_set_new(dataset->json, "interval",
                        json_string(rl_duration_format(text, interval_us)));
}

/* Adds the saved datasets and steps one by one, as the planner does. */
static bool replay(rl_plan *plan, rl_error *err) {
    json_t *datasets = json_incref(json_object_get(plan->json, "datasets"));
    json_t *steps = json_incref(json_object_get(plan->json, "steps"));
    json_object_set_new(plan->json, "datasets", json_object());
    json_object_set_new(plan->json, "steps", json_array());

    bool ok = json_array_size(steps) > 0 || rl_step_fault(err, "the plan has no steps");
    RL_EACH_KEY (name, datasets)
        ok = ok &&
             rl_plan_add_dataset(plan, name, json_incref(json_object_get(datasets, name)), err);
    RL_EACH_JSON (step, steps)
        ok = ok && rl_plan_add_step(plan, json_incref(step), err);
    json_decref(datasets);
    json_decref(steps);
    return ok;
}

static const char *folder_of(rl_arena *arena, const char *file) {
    char real[PATH_MAX];
    bool is_file = file && realpath(file, real) && strncmp(real, "/proc/", 6) != 0;
    if (is_file)
        *strrchr(real, '/') = '\0';
    return is_file || realpath(".", real) ? rl_copy(arena, rl_slice_of(real)) : NULL;
}

rl_status rl_plan_parse(rl_plan **out, rl_slice json, const char *file, rl_error *err) {
    *out = NULL;
    json_error_t syntax;
    json_t *root = json_loadb(json.data, json.length, JSON_REJECT_DUPLICATES, &syntax);
    if (!root) {
        rl_location where = {file, syntax.line, syntax.column};
        return rl_fail(err, RL_ERR_INPUT, &where, "the plan is not valid JSON: %s", syntax.text);
    }
    rl_plan *plan = NULL;
    if (rl_plan_begin(&plan, root, err) != RL_OK || !replay(plan, err)) {
        rl_plan_destroy(plan);
        rl_error_locate(err, &(rl_location){.file = file});
        return RL_ERR_INPUT;
    }
    plan->folder = folder_of(&plan->arena, file);
    *out = plan;
    return RL_OK;
}
