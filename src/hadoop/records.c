#include "hadoop/records.h"

static json_t *if_known(int64_t number) {
    return number ? json_integer(number) : NULL;
}

static json_t *if_true(bool is_true) {
    return is_true ? json_true() : NULL;
}

static json_t *counters_json(rl_mr_counters counters) {
    json_t *object = counters.count ? json_object() : NULL;
    RL_EACH (counter, counters)
        json_object_set_new(object, counter->name, json_integer(counter->value));
    return object;
}

json_t *rl_job_record(const rl_mr_job *job) {
    bool has_tasks = job->maps || job->reduces;
    return json_pack(
        "{s:s*, s:s*, s:s*, s:s*, s:s*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}", "name",
        job->name, "user", job->user, "queue", job->queue, "state", job->state, "diagnostics",
        job->diagnostics, "submit", if_known(job->submit_ms), "start", if_known(job->start_ms),
        "end", if_known(job->end_ms), "maps", has_tasks ? json_integer(job->maps) : NULL, "reduces",
        has_tasks ? json_integer(job->reduces) : NULL, "masters", if_known(job->masters), "uber",
        if_true(job->is_uber), "counters", counters_json(job->counters));
}

json_t *rl_attempt_record(const rl_mr_attempt *attempt) {
    const rl_mr_attempt *a = attempt;
    rl_mr_phase phases[RL_MR_MOST_PHASES];
    const char *phase = a->start_ms && !a->end_ms ? phases[rl_mr_phases(phases, a) - 1].name : NULL;
    return json_pack("{s:s*, s:s*, s:s, s:s*, s:s*, s:s*, s:s*, s:s*, s:s*, s:s*,"
                     " s:o*, s:o*, s:o*, s:o*, s:o*, s:o*, s:o*}",
                     "job", a->job->id, "task", a->task, "type", a->is_reduce ? "reduce" : "map",
                     "state", a->state, "node", a->node, "rack", a->rack, "container", a->container,
                     "phase", phase, "locality", a->locality, "diagnostics", a->diagnostics,
                     "start", if_known(a->start_ms), "map_end", if_known(a->map_end_ms),
                     "shuffle_end", if_known(a->shuffle_end_ms), "merge_end",
                     if_known(a->merge_end_ms), "end", if_known(a->end_ms), "speculative",
                     if_true(a->is_speculative), "counters", counters_json(a->counters));
}

json_t *rl_split_record(const char *hosts) {
    if (!hosts)
        return NULL;
    json_t *list = json_array();
    for (rl_slice rest = rl_slice_of(hosts); rest.data && *hosts;) {
        rl_slice host = rl_slice_cut(&rest, ',');
        json_array_append_new(list, json_stringn(host.data, host.length));
    }
    return json_pack("{s:o}", "hosts", list);
}
