/* A ClusterCockpit job archive. Each input is a job's meta.json; its samples lie beside it. */
#include "format/paths.h"
#include "format/readers/clustercockpit/document.h"
#include "format/readers/clustercockpit/samples.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* NULL if the job has none. One that is there but cannot be reached fails when it is opened. */
static const char *find_data(rl_arena *arena, const char *meta) {
    static const char *const names[] = {"data.json.gz", "data.json"};
    int folder_length = (int)(rl_path_name(meta) - meta);
    for (size_t i = 0; i < RL_COUNT_OF(names); i++) {
        const char *path = rl_format(arena, "%.*s%s", folder_length, meta, names[i]);
        if (access(path, F_OK) == 0 || errno != ENOENT)
            return path;
    }
    return NULL;
}

static rl_status load_data(json_t **out, const char *path, rl_error *err) {
    rl_stream *stream = NULL;
    rl_status status = rl_stream_open(&stream, path, err);
    if (status == RL_OK)
        status = rl_cockpit_load(out, stream, err);
    rl_stream_close(stream);
    return status;
}

static bool is_found(const rl_file_facts *findings, const char *metric) {
    RL_EACH (table, findings->tables)
        if (*(*table)->name && rl_found_field_named(*table, rl_slice_of(metric)))
            return true;
    return false;
}

/* A job's samples are large, and its summary names their metrics. They are opened only if those
 * have not all been seen, or if the table that the dataset asks for has not. */
static bool may_add_fields(const rl_file_facts *findings, const rl_cockpit_job *job,
                           const char *wanted) {
    if (rl_equal(wanted, ""))
        return false;
    bool has_table = false;
    RL_EACH (table, findings->tables)
        has_table |= wanted ? rl_equal((*table)->name, wanted) : *(*table)->name != '\0';
    const char *metric;
    json_t *summary;
    json_object_foreach (json_object_get(job->meta, "statistics"), metric, summary) {
        if (json_is_object(summary) && !is_found(findings, metric))
            return true;
    }
    return !has_table;
}

static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    rl_cockpit_job job = {0};
    json_t *data = NULL;
    rl_status status = rl_cockpit_job_load(&job, input, err);
    if (status == RL_OK) {
        rl_cockpit_job_survey(findings, &job);
        const char *wanted = rl_setting_text(input->settings, "table");
        const char *path =
            may_add_fields(findings, &job, wanted) ? find_data(input->arena, input->path) : NULL;
        if (path)
            status = load_data(&data, path, err);
    }
    if (data)
        rl_cockpit_samples_survey(findings, &job, data);
    json_decref(data);
    json_decref(job.meta);
    return status == RL_ERR_INPUT && rl_settings_skip_faults(input->settings) ? RL_OK : status;
}

static rl_status read_samples(rl_sink *sink, const rl_cockpit_job *job, const rl_input *input,
                              const char *scope, rl_error *err) {
    const char *path = find_data(input->arena, input->path);
    if (!path) {
        rl_sink_note(sink, 0, "job{s} with no data.json");
        return RL_OK;
    }
    json_t *data = NULL;
    sink->path = path;
    rl_status status = load_data(&data, path, err);
    if (status == RL_OK)
        status = rl_cockpit_samples_read(sink, job, data, scope, input->arena, err);
    else if (status == RL_ERR_INPUT)
        status = rl_sink_fault(sink, 0, err);
    sink->path = input->path;
    json_decref(data);
    return status;
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    const char *table = rl_setting_text(input->settings, "table");
    rl_cockpit_job job = {0};
    rl_status status = rl_cockpit_job_load(&job, input, err);
    if (status == RL_OK)
        status = table && *table ? read_samples(sink, &job, input, table, err)
                                 : rl_cockpit_job_read(sink, &job, err);
    else if (status == RL_ERR_INPUT)
        status = rl_sink_fault(sink, 0, err);
    json_decref(job.meta);
    return status;
}

static bool recognises(rl_slice head, const char *path) {
    static const char key[] = "\"jobId\"";
    rl_slice name = rl_slice_of(path);
    head = rl_slice_trim(head);
    return rl_slice_strip_end(&name, "meta.json") && rl_slice_strip_start(&head, "{") &&
           memmem(head.data, head.length, key, sizeof key - 1);
}

const rl_record_format rl_format_clustercockpit = {
    .name = "clustercockpit",
    .recognises = recognises,
    .survey = survey,
    .read = read_rows,
    .side_file = find_data,
};
