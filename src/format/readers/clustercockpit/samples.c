#include "format/readers/clustercockpit/samples.h"

#include "format/readers/clustercockpit/document.h"
#include "format/readers/clustercockpit/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_STEP_S = 86400 };

typedef struct scope {
    const char *name;
    const char *id_meaning;
} scope;

/* The dictionary has no memory domains, yet their series must stay apart. */
static const scope scopes[] = {
    {"node", NULL},
    {"socket", "{domain: socket}"},
    {"memoryDomain", "{domain: device}"},
    {"core", "{domain: core}"},
    {"hwthread", "{domain: cpu}"},
    {"accelerator", "{domain: gpu}"},
    {"filesystem", "{domain: filesystem}"},
};

/* One metric at one scope. */
typedef struct metric {
    const char *name;
    const json_t *body;
    const char *filesystem; /* or NULL */
    bool is_also_by_node;
} metric;

typedef RL_ARRAY(metric) metrics;

static void add_metrics(metrics *out, rl_arena *arena, json_t *object, const char *scope_name,
                        const char *filesystem) {
    const char *name;
    json_t *by_scope;
    json_object_foreach (object, name, by_scope) {
        const json_t *body = json_object_get(by_scope, scope_name);
        bool is_also = !rl_equal(scope_name, "node") && json_object_get(by_scope, "node");
        if (body && !json_is_null(body))
            RL_PUSH(arena, out, {name, body, filesystem, is_also});
    }
}

static metrics metrics_at(rl_arena *arena, json_t *data, const char *scope_name) {
    metrics found = {0};
    const json_t *filesystems = json_object_get(data, "filesystems");
    if (!rl_equal(scope_name, "filesystem"))
        add_metrics(&found, arena, data, scope_name, NULL);
    else
        for (size_t i = 0; i < json_array_size(filesystems); i++) {
            json_t *filesystem = json_array_get(filesystems, i);
            add_metrics(&found, arena, filesystem, "node",
                        rl_cockpit_text(filesystem, "name").data);
        }
    return found;
}

static bool has_meaning(const rl_found_table *table, const char *meaning) {
    RL_EACH (field, table->fields)
        if (rl_equal(field->meaning, meaning))
            return true;
    return false;
}

/* Archives keep every job by node, and only small jobs more finely. The planner would choose the
 * finer table and miss the large jobs, so a metric that is there by node has its meaning there. */
static const char *meaning_at(const rl_found_table *table, const metric *m) {
    bool is_of_accelerator = rl_equal(table->name, "accelerator");
    const char *meaning = rl_cockpit_meaning(m->name, is_of_accelerator);
    if (!meaning || (m->is_also_by_node && !is_of_accelerator) || has_meaning(table, meaning))
        return NULL;
    return meaning;
}

/* The job is a domain, since jobs that share a node each have their own series on it. */
static void add_domains(rl_file_facts *findings, rl_found_table *table, const rl_cockpit_job *job,
                        const scope *at) {
    rl_file_facts_add(findings, table, rl_slice_of("time"), "{domain: time, units: s}");
    rl_file_facts_add(findings, table, rl_slice_of("jobId"), "{domain: job}");
    if (rl_cockpit_text(job->meta, "cluster").length)
        rl_file_facts_add(findings, table, rl_slice_of("cluster"), "{domain: cluster}");
    rl_file_facts_add(findings, table, rl_slice_of("hostname"), "{domain: node}");
    if (at->id_meaning)
        rl_file_facts_add(findings, table, rl_slice_of("id"), at->id_meaning);
}

void rl_cockpit_samples_survey(rl_file_facts *findings, const rl_cockpit_job *job, json_t *data) {
    rl_arena arena = {0};
    for (const scope *at = scopes; at != scopes + RL_COUNT_OF(scopes); at++) {
        metrics found = metrics_at(&arena, data, at->name);
        if (!found.count)
            continue;
        rl_found_table *table = rl_file_facts_table(findings, at->name);
        add_domains(findings, table, job, at);
        RL_EACH (m, found)
            rl_file_facts_add(findings, table, rl_slice_of(m->name), meaning_at(table, m));
    }
    rl_arena_release(&arena);
}

typedef struct series {
    const char *host, *id;
    int64_t step_s;
    const char *metric;
    const json_t *values;
    size_t slot;
    double scale;
} series;

typedef struct reading {
    rl_sink *sink;
    const rl_cockpit_job *job;
    rl_arena *arena;
    RL_ARRAY(series) series;
    struct {
        size_t time, job, cluster, host, id;
    } slots;
} reading;

/* meta.json repeats each metric's unit, and archives exist in which only that copy is right. */
static rl_status find_scale(double *out, const reading *r, const metric *m, rl_error *err) {
    if (rl_cockpit_scale(out, m->name, json_object_get(m->body, "unit"), err) == RL_OK)
        return RL_OK;
    const json_t *summary = json_object_get(json_object_get(r->job->meta, "statistics"), m->name);
    const json_t *unit = json_object_get(summary, "unit");
    if (!unit || rl_cockpit_scale(out, m->name, unit, NULL) != RL_OK)
        return RL_ERR_INPUT;
    rl_sink_note(r->sink, 0, "metric{s} whose unit cannot be right, read in that of meta.json");
    return RL_OK;
}

/* Old archives have numbers as ids. */
static const char *id_of(rl_arena *arena, const json_t *item) {
    const json_t *id = json_object_get(item, "id");
    return json_is_integer(id) ? rl_format(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(id))
                               : rl_cockpit_text(item, "id").data;
}

static rl_status add_series(reading *r, const metric *m, bool has_ids, rl_error *err) {
    const json_t *list = json_object_get(m->body, "series");
    series s = {.step_s = json_integer_value(json_object_get(m->body, "timestep")),
                .metric = m->name,
                .slot = rl_sink_slot(r->sink, rl_slice_of(m->name))};
    if (s.step_s <= 0 || s.step_s > MAX_STEP_S || !(json_is_array(list) || json_is_null(list)))
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "'%s' needs 'series' and a 'timestep' of 1 to %d seconds", m->name,
                       MAX_STEP_S);
    if (s.slot != RL_UNWANTED && find_scale(&s.scale, r, m, err) != RL_OK)
        return RL_ERR_INPUT;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        s.host = rl_cockpit_text(item, "hostname").data;
        s.id = m->filesystem ? m->filesystem : has_ids ? id_of(r->arena, item) : "";
        s.values = json_object_get(item, "data");
        if (!*s.host || !(json_is_array(s.values) || json_is_null(s.values)))
            return rl_fail(err, RL_ERR_INPUT, NULL,
                           "series %zu of '%s' needs 'hostname' and 'data'", i + 1, m->name);
        RL_PUSH(r->arena, &r->series, s);
    }
    return RL_OK;
}

/* Series that compare equal share their rows. */
static int compare_rows(const series *a, const series *b) {
    int order = strcmp(a->host, b->host);
    order = order ? order : strcmp(a->id, b->id);
    return order ? order : (a->step_s > b->step_s) - (a->step_s < b->step_s);
}

static int compare_series(const void *a, const void *b) {
    int order = compare_rows(a, b);
    return order ? order : strcmp(((const series *)a)->metric, ((const series *)b)->metric);
}

static rl_status give_value(rl_sink *sink, const series *s, size_t step, rl_error *err) {
    const json_t *value = json_array_get(s->values, step);
    if (!value || json_is_null(value))
        return RL_OK;
    double number = json_number_value(value) * s->scale;
    if (!json_is_number(value) || !isfinite(number))
        return rl_fail(err, RL_ERR_INPUT, NULL, "value %zu of '%s' on %s is not a number", step + 1,
                       s->metric, s->host);
    rl_sink_set_number(sink, s->slot, number);
    return RL_OK;
}

static rl_status give_rows(reading *r, series *group, size_t count, rl_error *err) {
    const series place = *group;
    size_t steps = 0;
    size_t wanted = 0;
    for (size_t i = 0; i < count; i++) {
        size_t length = json_array_size(group[i].values);
        steps = length > steps ? length : steps;
        if (group[i].slot != RL_UNWANTED)
            group[wanted++] = group[i];
    }
    for (size_t i = 1; i < wanted; i++)
        if (group[i].slot == group[i - 1].slot) {
            rl_error_set(err, RL_ERR_INPUT, NULL, "'%s' has two series for one place on %s",
                         group[i].metric, place.host);
            return rl_sink_fault(r->sink, 0, err);
        }
    rl_slice cluster = rl_cockpit_text(r->job->meta, "cluster");
    rl_status status = RL_OK;
    for (size_t step = 0; step < steps && status == RL_OK; step++) {
        rl_sink_set_integer(r->sink, r->slots.time, r->job->start_s + (int64_t)step * place.step_s);
        rl_sink_set(r->sink, r->slots.job, rl_slice_of(r->job->id));
        rl_sink_set(r->sink, r->slots.cluster, cluster);
        rl_sink_set(r->sink, r->slots.host, rl_slice_of(place.host));
        rl_sink_set(r->sink, r->slots.id, rl_slice_of(place.id));
        for (size_t i = 0; i < wanted && status == RL_OK; i++)
            status = give_value(r->sink, &group[i], step, err);
        status = status == RL_OK ? rl_sink_emit(r->sink, 0, err) : rl_sink_fault(r->sink, 0, err);
    }
    return status;
}

rl_status rl_cockpit_samples_read(rl_sink *sink, const rl_cockpit_job *job, json_t *data,
                                  const char *scope_name, rl_arena *arena, rl_error *err) {
    reading r = {sink, job, arena,
                 .slots = {rl_sink_slot(sink, rl_slice_of("time")),
                           rl_sink_slot(sink, rl_slice_of("jobId")),
                           rl_sink_slot(sink, rl_slice_of("cluster")),
                           rl_sink_slot(sink, rl_slice_of("hostname")),
                           rl_sink_slot(sink, rl_slice_of("id"))}};
    metrics found = metrics_at(arena, data, scope_name);
    rl_status status = RL_OK;
    for (size_t i = 0; i < found.count && status == RL_OK; i++)
        if (add_series(&r, &found.items[i], !rl_equal(scope_name, "node"), err) != RL_OK)
            status = rl_sink_fault(sink, 0, err);
    series *all = r.series.items;
    if (r.series.count)
        qsort(all, r.series.count, sizeof *all, compare_series);
    for (size_t first = 0, end = 0; first < r.series.count && status == RL_OK; first = end) {
        while (end < r.series.count && compare_rows(&all[first], &all[end]) == 0)
            end++;
        status = give_rows(&r, all + first, end - first, err);
    }
    return status;
}
