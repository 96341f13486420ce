#include "format/readers/clustercockpit/job.h"

#include "format/readers/clustercockpit/document.h"

#include <stdlib.h>

/* Past the year 9999, and small enough to add. */
static const json_int_t max_seconds = INT64_C(1000000000000);

static const struct {
    const char *name, *meaning;
    bool is_unset_at_zero;
} fields[] = {
    {"jobId", .meaning = "{domain: job}"},
    {"cluster", .meaning = "{domain: cluster}"},
    {"hostnames", .meaning = "{domain: node, as: list}"},
    {"startTime", .meaning = "{domain: time, as: start, units: s}"},
    {"endTime", .meaning = "{domain: time, as: end, units: s}"},
    {"submitTime", "{domain: time, as: submit, units: s}", true},
    {"jobName", .meaning = "{value: job_name}"},
    {"user", .meaning = "{value: user}"},
    {"project", .meaning = "{value: account}"},
    {"partition", .meaning = "{value: partition}"},
    {"jobState", .meaning = "{value: job_state}"},
    {"numHwthreads", "{value: cores}", true},
    {"numAcc", .meaning = "{value: gpus}"},
    {"walltime", "{value: time_limit}", true},
};

static bool get_seconds(int64_t *out, const json_t *meta, const char *key) {
    const json_t *number = json_object_get(meta, key);
    *out = json_integer_value(number);
    return json_is_integer(number) && *out >= 0 && *out < max_seconds;
}

static rl_status lacks(const char *what, rl_error *err) {
    rl_error_set(err, RL_ERR_INPUT, NULL, "the job has no %s", what);
    rl_error_hint(err,
                  "the path should match only the jobs' own files, as archive/**/meta.json does");
    return RL_ERR_INPUT;
}

/* As a JSON list, in which no character of a name is special. NULL if one has no name. */
static json_t *list_hosts(const json_t *resources) {
    json_t *hosts = json_array();
    bool is_whole = json_is_array(resources);
    for (size_t i = 0; is_whole && i < json_array_size(resources); i++) {
        json_t *host = json_object_get(json_array_get(resources, i), "hostname");
        is_whole = json_string_length(host) && json_array_append(hosts, host) == 0;
    }
    char *text = is_whole ? json_dumps(hosts, JSON_COMPACT) : NULL;
    json_t *list = json_string(text);
    free(text);
    json_decref(hosts);
    return list;
}

/* In capitals, as Slurm and so the other formats have it. */
static json_t *spell_state(rl_arena *arena, rl_slice state) {
    char *text = rl_copy(arena, state);
    for (char *c = text; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
    return json_string(text);
}

/* What the row needs beyond the file's own members is added to them. */
rl_status rl_cockpit_job_load(rl_cockpit_job *out, const rl_input *input, rl_error *err) {
    rl_status status = rl_cockpit_load(&out->meta, input->stream, err);
    if (status != RL_OK)
        return status;
    json_t *meta = out->meta;
    const json_t *id = json_object_get(meta, "jobId");
    int64_t duration_s = 0;
    if (!json_is_integer(id))
        return lacks("whole number as its 'jobId'", err);
    if (!get_seconds(&out->start_s, meta, "startTime"))
        return lacks("'startTime' in whole seconds", err);
    if (!get_seconds(&duration_s, meta, "duration"))
        return lacks("'duration' in whole seconds", err);
    if (json_object_set_new(meta, "hostnames", list_hosts(json_object_get(meta, "resources"))))
        return lacks("'resources' that each have a 'hostname'", err);
    out->id = rl_format(input->arena, "%" JSON_INTEGER_FORMAT, json_integer_value(id));

    rl_slice state = rl_cockpit_text(meta, "jobState");
    json_object_set_new(meta, "endTime",
                        rl_slice_is(state, "running") ? json_string("")
                                                      : json_integer(out->start_s + duration_s));
    json_object_set_new(meta, "jobState", spell_state(input->arena, state));
    json_t *name = json_object_get(json_object_get(meta, "metaData"), "jobName");
    if (name)
        json_object_set(meta, "jobName", name);
    for (size_t i = 0; i < RL_COUNT_OF(fields); i++) {
        const json_t *value = json_object_get(meta, fields[i].name);
        if (fields[i].is_unset_at_zero && json_is_number(value) && json_number_value(value) == 0)
            json_object_del(meta, fields[i].name);
    }
    return RL_OK;
}

static bool is_cell(const json_t *value) {
    return json_is_string(value) || json_is_number(value);
}

void rl_cockpit_job_survey(rl_file_facts *findings, const rl_cockpit_job *job) {
    rl_found_table *table = rl_file_facts_table(findings, "");
    for (size_t i = 0; i < RL_COUNT_OF(fields); i++)
        if (is_cell(json_object_get(job->meta, fields[i].name)))
            rl_file_facts_add(findings, table, rl_slice_of(fields[i].name), fields[i].meaning);
    const char *key;
    json_t *value;
    json_object_foreach (job->meta, key, value) {
        if (is_cell(value))
            rl_file_facts_add(findings, table, rl_slice_of(key), NULL);
    }
}

rl_status rl_cockpit_job_read(rl_sink *sink, const rl_cockpit_job *job, rl_error *err) {
    const char *key;
    json_t *value;
    json_object_foreach (job->meta, key, value) {
        size_t slot = is_cell(value) ? rl_sink_slot(sink, rl_slice_of(key)) : RL_UNWANTED;
        if (json_is_integer(value))
            rl_sink_set_integer(sink, slot, json_integer_value(value));
        else if (json_is_real(value))
            rl_sink_set_number(sink, slot, json_real_value(value));
        else
            rl_sink_set(sink, slot, rl_cockpit_text(job->meta, key));
    }
    return rl_sink_emit(sink, 0, err);
}
