/* `sacct --json`. Each job is turned into the cells that sacct's text would have, so that one set
 * of rules serves both. Between versions a number became {set, infinite, number}, a state became a
 * list, and null became "". */
#include "format/readers/sacct/forms.h"
#include "format/readers/sacct/json_walk.h"
#include "format/readers/sacct/run.h"

#include <math.h>
#include <string.h>

typedef enum conversion { AS_TEXT, AS_NUMBER, AS_TIME, AS_RESOURCES } conversion;

#define TIMES (RL_JOB_SPAN | RL_JOB_BIT(RL_JOB_SUBMIT) | RL_JOB_BIT(RL_JOB_TIME_LIMIT))
#define RESOURCES                                                                                  \
    (RL_JOB_BIT(RL_JOB_CORES) | RL_JOB_BIT(RL_JOB_GPUS) | RL_JOB_BIT(RL_JOB_MEMORY_REQUESTED) |    \
     RL_JOB_BIT(RL_JOB_ENERGY))
#define FROM_STEPS (RL_JOB_BIT(RL_JOB_MEMORY_USED) | RL_JOB_BIT(RL_JOB_CPU_TIME))

static const struct source {
    const char *path;
    rl_sacct_role role;
    conversion conversion;
} sources[] = {
    {"cluster", RL_SACCT_CLUSTER, AS_TEXT},
    {"name", RL_SACCT_NAME, AS_TEXT},
    {"user", RL_SACCT_USER, AS_TEXT},
    {"account", RL_SACCT_ACCOUNT, AS_TEXT},
    {"partition", RL_SACCT_PARTITION, AS_TEXT},
    {"qos", RL_SACCT_QOS, AS_TEXT},
    {"nodes", RL_SACCT_NODES, AS_TEXT},
    {"state.current", RL_SACCT_STATE, AS_TEXT},
    {"time.submission", RL_SACCT_SUBMIT, AS_TIME},
    {"time.start", RL_SACCT_START, AS_TIME},
    {"time.end", RL_SACCT_END, AS_TIME},
    {"time.elapsed", RL_SACCT_ELAPSED_S, AS_NUMBER},
    {"time.limit", RL_SACCT_LIMIT_MIN, AS_NUMBER},
    {"tres.allocated", RL_SACCT_TRES, AS_RESOURCES},
    {"tres.requested", RL_SACCT_TRES_ASKED, AS_RESOURCES},
};

typedef struct reader {
    rl_job_log *log;
    rl_json_walk walk;
    rl_sacct_cell cells[RL_SACCT_ROLE_COUNT];
    rl_text texts[RL_SACCT_ROLE_COUNT];
    rl_sacct_row row;
    bool loads_all;
    double memory_used, cpu_time; /* by the job's steps */
} reader;

/* `path` has dots between keys. NULL if there is no such value. */
static const json_t *at(const json_t *value, const char *path) {
    for (rl_slice rest = rl_slice_of(path); rest.data && value;) {
        rl_slice key = rl_slice_cut(&rest, '.');
        value = json_object_getn(value, key.data, key.length);
    }
    return value;
}

/* NaN if it is unset or infinite, in any version's way. */
static double number_in(const json_t *value) {
    if (json_is_true(at(value, "set")) && !json_is_true(at(value, "infinite")))
        value = at(value, "number");
    double number = json_is_number(value) ? json_number_value(value) : NAN;
    bool is_mark = number == 4294967294.0 || number == 4294967295.0 || number >= 0x1p63;
    return number >= 0 && !is_mark ? number : NAN;
}

/* Of a list, the first. A state's flags follow it, and of those sacct shows REQUEUED instead. */
static rl_slice text_in(const json_t *value) {
    const json_t *list = json_is_array(value) ? value : NULL;
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!i || rl_equal(json_string_value(json_array_get(list, i)), "REQUEUED"))
            value = json_array_get(list, i);
    return (rl_slice){json_string_value(value), json_string_length(value)};
}

static double seconds_in(const json_t *time) {
    return number_in(at(time, "seconds")) + fmax(0, number_in(at(time, "microseconds"))) / 1e6;
}

static void add_number(rl_text *text, double number) {
    char digits[RL_NUMBER_TEXT_SIZE];
    if (!isnan(number))
        rl_text_append(text, rl_slice_of(rl_number_format(digits, number)));
}

static void add_resources(rl_text *text, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        rl_slice name = text_in(at(entry, "name"));
        double count = number_in(at(entry, "count"));
        if (isnan(count))
            continue;
        rl_text_append(text, text_in(at(entry, "type")));
        rl_text_append(text, rl_slice_of(name.length ? "/" : ""));
        rl_text_append(text, name);
        rl_text_append(text, rl_slice_of("="));
        add_number(text, count);
        rl_text_append(text, rl_slice_of(","));
    }
}

static void add_id(rl_text *text, const json_t *job) {
    double array = number_in(at(job, "array.job_id"));
    double task = number_in(at(job, "array.task_id"));
    rl_slice tasks = text_in(at(job, "array.task"));
    double leader = number_in(at(job, "het.job_id"));
    double offset = number_in(at(job, "het.job_offset"));
    if (array > 0 && tasks.length)
        rl_text_add(text, "%.0f_[%s]", array, tasks.data);
    else if (array > 0 && !isnan(task))
        rl_text_add(text, "%.0f_%.0f", array, task);
    else if (leader > 0 && !isnan(offset))
        rl_text_add(text, "%.0f+%.0f", leader, offset);
    else
        add_number(text, number_in(at(job, "job_id")));
}

static void fill_cells(reader *r, const json_t *job) {
    for (size_t role = 0; role < RL_SACCT_ROLE_COUNT; role++)
        r->texts[role].length = 0;
    add_id(&r->texts[RL_SACCT_ID], job);
    for (const struct source *s = sources; s < sources + RL_COUNT_OF(sources); s++) {
        const json_t *value = at(job, s->path);
        if (s->conversion == AS_TEXT)
            rl_text_append(&r->texts[s->role], text_in(value));
        else if (s->conversion == AS_RESOURCES)
            add_resources(&r->texts[s->role], value);
        else if (s->conversion == AS_NUMBER || number_in(value) > 0)
            add_number(&r->texts[s->role], number_in(value));
    }
    for (size_t role = 0; role < RL_SACCT_ROLE_COUNT; role++)
        r->cells[role].text = (rl_slice){r->texts[role].data, r->texts[role].length};
}

/* Values under their own names, which are their paths */

static bool is_single(const json_t *value) {
    return json_is_object(value) ? at(value, "set") != NULL
                                 : !json_is_object(json_array_get(value, 0));
}

static void declare_others(reader *r, json_t *object, rl_text *path, int depth) {
    const char *key;
    json_t *value;
    size_t length = path->length;
    json_object_foreach (object, key, value) {
        rl_text_add(path, "%s%s", length ? "." : "", key);
        if (is_single(value))
            rl_job_log_other(r->log, (rl_slice){path->data, path->length});
        else if (depth < 5)
            declare_others(r, value, path, depth + 1);
        path->length = length;
    }
}

static void give_others(reader *r, const json_t *job) {
    rl_sink *sink = r->log->sink;
    RL_EACH (wanted, sink->slots) {
        const json_t *value = at(job, wanted->field);
        size_t slot = value ? rl_job_log_other(r->log, rl_slice_of(wanted->field)) : RL_UNWANTED;
        if (json_is_boolean(value))
            rl_sink_set(sink, slot, rl_slice_of(json_is_true(value) ? "true" : "false"));
        else if (isnan(number_in(value)))
            rl_sink_set(sink, slot, text_in(value));
        else
            rl_sink_set_number(sink, slot, number_in(value));
    }
}

/* The document */

/* Loading is most of the cost, and most members are of no use. */
static bool is_needed(const reader *r, const char *key) {
    if (r->loads_all || rl_equal(key, "job_id") || rl_equal(key, "array") || rl_equal(key, "het"))
        return true;
    if (rl_equal(key, "tres"))
        return r->log->wanted & RESOURCES;
    if (rl_equal(key, "time"))
        return r->log->wanted & (TIMES | FROM_STEPS);
    size_t length = strlen(key);
    for (const struct source *s = sources; s < sources + RL_COUNT_OF(sources); s++)
        if (strncmp(s->path, key, length) == 0 && (!s->path[length] || s->path[length] == '.'))
            return true;
    return false;
}

static void add_step(reader *r, const json_t *step) {
    /* Despite its name, this holds what sacct prints as TRESUsageInMax, with memory in bytes. */
    const json_t *peaks = at(step, "tres.requested.max");
    for (size_t i = 0; i < json_array_size(peaks); i++) {
        const json_t *peak = json_array_get(peaks, i);
        if (rl_slice_is(text_in(at(peak, "type")), "mem"))
            r->memory_used = fmax(r->memory_used, number_in(at(peak, "count")));
    }
    r->cpu_time += fmax(0, seconds_in(at(step, "time.total")));
}

/* One at a time, since a job may have any number. */
static void read_steps(reader *r) {
    for (bool is_first = true; rl_json_walk_item(&r->walk, is_first); is_first = false) {
        if (!(r->log->wanted & FROM_STEPS)) {
            rl_json_walk_skip(&r->walk);
            continue;
        }
        json_t *step = rl_json_walk_load(&r->walk);
        add_step(r, step);
        json_decref(step);
    }
}

static void load_job(reader *r, json_t *job) {
    rl_json_walk *walk = &r->walk;
    uint64_t held = 0;
    for (bool is_first = true; rl_json_walk_member(walk, is_first); is_first = false) {
        uint64_t start = walk->bytes;
        if (rl_equal(walk->key, "steps") && rl_json_walk_peek(walk) == '[') {
            read_steps(r);
        } else if (held <= RL_MAX_RECORD_BYTES && is_needed(r, walk->key)) {
            json_object_set_new(job, walk->key, rl_json_walk_load(walk));
            held += walk->bytes - start + strlen(walk->key);
        } else {
            rl_json_walk_skip(walk);
        }
    }
    if (held > RL_MAX_RECORD_BYTES)
        rl_job_spoil(r->log, NULL, "the job takes over 2 MB, without its steps");
}

static void give_job(reader *r, json_t *job) {
    rl_job_log *log = r->log;
    fill_cells(r, job);
    if (!r->cells[RL_SACCT_ID].text.length || !at(job, "state.current"))
        rl_job_spoil(log, "export with `sacct --json`; squeue and scontrol write another form",
                     "the job lacks job_id or state.current");
    rl_sacct_give(log, &r->row);
    rl_job_set_number(log, RL_JOB_MEMORY_USED, r->memory_used);
    /* Some versions leave the job's own total at 0. */
    double cpu_time = fmax(r->cpu_time, seconds_in(at(job, "time.total")));
    rl_job_set_number(log, RL_JOB_CPU_TIME, cpu_time > 0 ? cpu_time : NAN);

    if (log->sink && r->loads_all) {
        give_others(r, job);
    } else if (r->loads_all) {
        /* Every job of a file has the same members. */
        declare_others(r, job, &(rl_text){.arena = r->texts[0].arena}, 0);
        r->loads_all = false;
    }
}

static void read_job(reader *r) {
    rl_json_walk *walk = &r->walk;
    json_t *job = json_object();
    if (!job) {
        walk->status = rl_fail(walk->err, RL_ERR_SYSTEM, NULL, "out of memory");
        return;
    }
    rl_json_walk_peek(walk);
    r->row.line = walk->line;
    r->memory_used = NAN;
    r->cpu_time = 0;
    load_job(r, job);
    if (walk->status == RL_OK) {
        give_job(r, job);
        walk->status = rl_job_emit(r->log, r->row.line, walk->err);
    }
    json_decref(job);
}

static bool goes_on(const reader *r) {
    return !rl_job_log_has_enough(r->log, r->walk.bytes);
}

static void read_document(reader *r) {
    rl_json_walk *walk = &r->walk;
    bool has_jobs = false;
    for (bool is_first = true; goes_on(r) && rl_json_walk_member(walk, is_first);
         is_first = false) {
        bool is_jobs = rl_equal(walk->key, "jobs");
        has_jobs |= is_jobs;
        if (is_jobs) {
            for (bool is_new = true; goes_on(r) && rl_json_walk_item(walk, is_new); is_new = false)
                read_job(r);
            continue;
        }
        json_t *value = rl_json_walk_load(walk);
        for (size_t i = 0; rl_equal(walk->key, "errors") && i < json_array_size(value); i++)
            rl_job_note(r->log, walk->line, "error{s} from sacct listed, so jobs may be missing");
        json_decref(value);
    }
    if (walk->status == RL_OK && !has_jobs && goes_on(r))
        walk->status = rl_fail(walk->err, RL_ERR_INPUT, NULL,
                               "the JSON has no 'jobs', so it is not from `sacct --json`");
}

static void add_cell(reader *r, rl_sacct_role role, const char *path) {
    r->cells[role].column = path;
    r->row.of[role] = &r->cells[role];
}

rl_status rl_sacct_walk_json(rl_job_log *log, const rl_input *input, rl_error *err) {
    reader r = {
        .log = log,
        .walk = {.stream = input->stream, .err = err, .line = 1},
        .loads_all = log->wants_others,
    };
    for (size_t role = 0; role < RL_SACCT_ROLE_COUNT; role++)
        r.texts[role].arena = input->arena;
    add_cell(&r, RL_SACCT_ID, "job_id");
    for (size_t i = 0; i < RL_COUNT_OF(sources); i++)
        add_cell(&r, sources[i].role, sources[i].path);
    rl_sacct_declare(log, &r.row);
    rl_job_log_declare(log, 0, FROM_STEPS);

    /* Exports that were appended to one file are one document after another. */
    do
        read_document(&r);
    while (goes_on(&r) && (rl_json_walk_peek(&r.walk) ||
                           (r.walk.status == RL_OK && rl_stream_window(input->stream).length)));
    return r.walk.status;
}
