#include "plan/build/builder.h"
#include "store/table.h"

#include <stdlib.h>

const char *rl_clock_of(const rl_dataset *dataset) {
    return dataset->timing == RL_SAMPLES ? dataset->name : NULL;
}

bool rl_demand_is_bounded(const rl_builder *b, const rl_demand *request) {
    return request && !request->all_time && b->is_bounded &&
           (request->during || rl_plan_has_range(b->plan));
}

static const char *reading_of(const rl_column *column) {
    if (rl_is_measure(column->dimension))
        return "number";
    if (column->dimension->kind == RL_KIND_TIME)
        return column->form == RL_FORM_PLAIN  ? "time"
               : column->form == RL_FORM_SPAN ? "span_start"
                                              : "edge";
    return column->form == RL_FORM_LIST ? "list" : column->is_domain ? "name" : "label";
}

json_t *rl_cell_json(const rl_column *column) {
    return json_pack("[s, s]", column->name, reading_of(column));
}

static json_t *unless_empty(json_t *container) {
    if (json_object_size(container) || json_array_size(container))
        return container;
    json_decref(container);
    return NULL;
}

static json_t *settings_json(rl_settings settings) {
    json_t *object = json_object();
    RL_EACH (setting, settings)
        json_object_set_new(object, setting->key, rl_json_list(setting->values));
    return unless_empty(object);
}

static json_t *dataset_json(const rl_dataset *dataset) {
    const rl_column *time = rl_dataset_time(dataset, RL_FORM_PLAIN);
    bool is_sampled = dataset->timing == RL_SAMPLES || dataset->timing == RL_EVENTS;
    json_t *epoch_units = json_object();
    json_t *series = json_object();
    RL_EACH (column, dataset->columns) {
        if (column->dimension->kind == RL_KIND_TIME && column->units)
            json_object_set_new(epoch_units, column->name, json_string(column->units));
        if (is_sampled && column->is_domain && rl_is_key(column->dimension))
            json_object_set_new(series, column->name, json_string(reading_of(column)));
    }
    char interval[RL_TIME_TEXT_SIZE];
    char offset[1 + RL_TIME_TEXT_SIZE] = {dataset->clock_offset_us < 0 ? '-' : '+'};
    rl_duration_format(offset + 1, llabs(dataset->clock_offset_us));
    return json_pack(
        "{s:o*, s:s*, s:o*, s:s*, s:s*, s:o*, s:s*, s:o*, s:s*, s:{s:o*, s:i, s:{}}}", "paths",
        unless_empty(rl_json_list(dataset->paths)), "format", dataset->format, "settings",
        settings_json(dataset->settings), "timezone", dataset->timezone, "clock_offset",
        dataset->clock_offset_us ? offset : NULL, "epoch_units", unless_empty(epoch_units), "time",
        is_sampled ? time->name : NULL, "series", unless_empty(series), "interval",
        dataset->interval_us ? rl_duration_format(interval, dataset->interval_us) : NULL,
        "declared", "file", json_string(dataset->where.file), "line",
        dataset->sql ? dataset->where.line : dataset->paths_where.line, "columns");
}

static void list_cells(rl_plan_dataset *entry, rl_arena *arena, const rl_dataset *dataset) {
    RL_EACH (column, dataset->columns) {
        const char *name = rl_copy(arena, rl_slice_of(column->name));
        RL_PUSH(arena, &entry->catalog_cells, {name, reading_of(column)});
        if (column->form == RL_FORM_COUNTER || column->form == RL_FORM_SPAN)
            RL_PUSH(arena, &entry->catalog_cells,
                    {name, column->form == RL_FORM_SPAN ? "span_end" : "residue"});
    }
}

/* Its entry in the plan; NULL after a failure. */
static rl_plan_dataset *need_dataset(rl_builder *b, const rl_dataset *dataset) {
    rl_plan_dataset *found = rl_plan_find_dataset(b->plan, dataset->name);
    if (!found && !b->failed)
        found = rl_plan_add_dataset(b->plan, dataset->name, dataset_json(dataset), b->err);
    b->failed = b->failed || !found;
    if (found && !found->catalog_cells.count)
        list_cells(found, &b->plan->arena, dataset);
    return found;
}

rl_demand rl_demand_beyond(rl_builder *b, rl_demand request, const rl_dataset *clock) {
    if (rl_clock_of(clock)) {
        need_dataset(b, clock);
        request.clocks = rl_strings_concat(b->arena, request.clocks, RL_STRINGS(clock->name));
    }
    return request;
}

/* So that a column that the files lack is blamed on its line of the catalog. */
static void record_lines(const rl_plan_dataset *entry, const rl_dataset *dataset, json_t *columns) {
    json_t *lines = json_object_get(json_object_get(entry->json, "declared"), "columns");
    RL_EACH_KEY (name, columns) {
        const char *wanted = json_string_value(json_array_get(json_object_get(columns, name), 0));
        RL_EACH (column, dataset->columns)
            if (rl_equal(column->name, wanted))
                json_object_set_new(lines, wanted, json_integer(column->where.line));
    }
}

/* Says whether the span includes its end. */
static bool add_times(json_t *columns, const rl_dataset *dataset) {
    const rl_column *both = rl_dataset_time(dataset, RL_FORM_SPAN);
    const rl_column *end = both ? both : rl_dataset_time(dataset, RL_FORM_END);
    if (dataset->timing == RL_TIMELESS)
        return false;
    if (dataset->timing != RL_SPANS) {
        json_object_set_new(columns, "_time",
                            rl_cell_json(rl_dataset_time(dataset, RL_FORM_PLAIN)));
        return false;
    }
    json_object_set_new(columns, "_start",
                        rl_cell_json(both ? both : rl_dataset_time(dataset, RL_FORM_START)));
    json_object_set_new(columns, "_end",
                        both ? json_pack("[s, s]", both->name, "span_end") : rl_cell_json(end));
    return end->inclusive;
}

/* Gives the keys that have to be derived from another column. */
static rl_keyset add_keys(rl_builder *b, json_t *columns, const rl_read *read) {
    rl_keyset defaulted = {0};
    RL_EACH_MEMBER (key, read->keys, b->dictionary) {
        const rl_column *column = rl_dataset_column(read->dataset, key);
        if (!column && key->defaults_to &&
            (column = rl_dataset_column(read->dataset, key->defaults_to)))
            rl_keyset_add(&defaulted, key);
        if (column)
            json_object_set_new(columns,
                                column->form == RL_FORM_LIST ? rl_list_column(b, column->dimension)
                                                             : column->dimension->name,
                                rl_cell_json(column));
    }
    return defaulted;
}

static json_t *namesakes(rl_builder *b, const json_t *columns) {
    json_t *pairs = json_array();
    RL_EACH_MEMBER (key, b->merged, b->dictionary) {
        const char *outermost = rl_outermost(key)->name;
        const char *name = json_object_get(columns, key->name) ? key->name : rl_list_column(b, key);
        if (json_object_get(columns, name) && json_object_get(columns, outermost))
            json_array_append_new(pairs, json_pack("[s, s]", name, outermost));
    }
    return unless_empty(pairs);
}

/* What tells one run of a job from another, where each row is to be summed. */
static json_t *unique_columns(rl_builder *b, const rl_read *read) {
    rl_strings names = {0};
    bool has_jobs = false;
    RL_EACH (column, read->dataset->columns)
        if (column->is_domain && column->form == RL_FORM_PLAIN &&
            rl_keyset_has(&read->keys, column->dimension)) {
            RL_PUSH(b->arena, &names, column->dimension->name);
            has_jobs = has_jobs || column->dimension->shares_by;
        }
    RL_PUSH(b->arena, &names, "_start");
    return has_jobs && read->numbered && read->dataset->timing == RL_SPANS ? rl_json_list(names)
                                                                           : NULL;
}

static const rl_step *relabel(rl_builder *b, const rl_step *rows, const rl_dimension *key) {
    json_t *patterns = json_object();
    RL_EACH (pattern, key->patterns)
        json_object_set_new(patterns, pattern->member, rl_json_list(pattern->globs));
    return rl_emit(b, "relabel", RL_IN(rows), "{s:s, s:s, s:o}", "from", key->defaults_to->name,
                   "into", key->name, "patterns", patterns);
}

static const rl_step *respell(rl_builder *b, const rl_step *rows, const rl_dimension *key,
                              const rl_name_rules *rules) {
    bool is_list = !rl_step_has(rows, key->name);
    if (is_list && !rl_step_has(rows, rl_list_column(b, key)))
        return rows;
    json_t *aliases = json_object();
    for (size_t i = 0; i + 1 < rules->aliases.count; i += 2)
        json_object_set_new(aliases, rules->aliases.items[i],
                            json_string(rules->aliases.items[i + 1]));
    return rl_emit(
        b, "respell", RL_IN(rows), "{s:s, s:o*, s:o*, s:o*, s:o*, s:s*, s:s*, s:o*, s:o*}",
        "column", is_list ? rl_list_column(b, key) : key->name, "list", rl_json_if(is_list),
        "drop_port", rl_json_if(rules->drops_port), "drop_domain", rl_json_if(rules->drops_domain),
        "lowercase", rl_json_if(rules->lowers), "pattern", rules->pattern, "replace",
        rules->replacement, "digits", rules->digits ? json_integer(rules->digits) : NULL, "aliases",
        unless_empty(aliases));
}

/* The column, among `columns`, by which a store can look up the rows that matter; or NULL. */
static const char *near_members(const rl_dataset *dataset, const rl_demand *request,
                                const json_t *columns) {
    const rl_column *column = request->among ? rl_dataset_column(dataset, request->among) : NULL;
    return column && column->is_domain && dataset->timing != RL_SPANS && !dataset->node_names &&
                   rl_equal(dataset->format, RL_STORE_FORMAT_NAME) &&
                   json_object_get(columns, request->among->name)
               ? request->among->name
               : NULL;
}

const rl_step *rl_emit_read(rl_builder *b, rl_read read) {
    const rl_dataset *dataset = read.dataset;
    const rl_demand *request = read.request;
    const rl_plan_dataset *entry = need_dataset(b, dataset);
    const rl_step *rule = !dataset->sql || !entry ? NULL
                          : entry->made_by        ? entry->made_by
                                                  : rl_build_sql_rule(b, dataset);

    json_t *columns = json_object();
    rl_keyset defaulted = add_keys(b, columns, &read);
    bool is_inclusive = request && add_times(columns, dataset) && request->for_instants;
    if (read.columns)
        json_object_update_new(columns, read.columns);
    if (entry)
        record_lines(entry, dataset, columns);
    bool is_near = rl_demand_is_bounded(b, request) && dataset->timing != RL_TIMELESS;
    const rl_step *spans = is_near ? request->during : NULL;
    const rl_step *inputs[] = {rule ? rule : spans, spans};

    const rl_step *rows = rl_emit(
        b, "read", (rl_steps){inputs, (size_t)(rule != NULL) + (spans != NULL)},
        "{s:s, s:O, s:o*, s:o*, s:o*, s:o*, s:s*, s:o*, s:o*}", "dataset", dataset->name, "columns",
        columns, "numbered", rl_json_if(read.numbered), "inclusive", rl_json_if(is_inclusive),
        "near_range", is_near ? rl_json_list(request->clocks) : NULL, "near_spans",
        rl_json_if(spans != NULL), "near_members",
        spans ? near_members(dataset, request, columns) : NULL, "namesakes", namesakes(b, columns),
        "unique", unique_columns(b, &read));
    json_decref(columns);
    RL_EACH_MEMBER (key, read.keys, b->dictionary)
        if (key->hostlist && dataset->node_names)
            rows = respell(b, rows, key, dataset->node_names);
    RL_EACH_MEMBER (key, defaulted, b->dictionary)
        rows = relabel(b, rows, key);
    return rows;
}

static void add_value(json_t *cells, const char *name, const char *residue,
                      const rl_column *column) {
    json_object_set_new(cells, name, rl_cell_json(column));
    if (column->form == RL_FORM_COUNTER)
        json_object_set_new(cells, residue, json_pack("[s, s]", column->name, "residue"));
}

const rl_step *rl_read_values(rl_builder *b, rl_read read, rl_columns columns) {
    if (!columns.count)
        return rl_emit_read(b, read);
    const rl_column *first = columns.items[0];
    const char *into = rl_is_measure(first->dimension) ? "_value"
                       : first->form == RL_FORM_LIST   ? rl_list_column(b, first->dimension)
                                                       : first->dimension->name;
    read.columns = read.columns ? read.columns : json_object();
    if (!first->at.count) {
        add_value(read.columns, into, "_residue", first);
        return rl_emit_read(b, read);
    }
    json_t *wide = json_object();
    for (size_t i = 0; i < columns.count; i++) {
        const char *name = rl_format(b->arena, "_%zu", i + 1);
        add_value(read.columns, name, rl_format(b->arena, "%s_residue", name), columns.items[i]);
        json_t *members = json_object();
        RL_EACH (binding, columns.items[i]->at)
            json_object_set_new(members, binding->dimension, json_string(binding->member));
        json_object_set_new(wide, name, members);
    }
    return rl_emit(b, "at_columns", RL_IN(rl_emit_read(b, read)), "{s:o, s:s}", "columns", wide,
                   "into", into);
}
