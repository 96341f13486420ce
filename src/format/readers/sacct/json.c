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
    rl_json_tree job, step;
    rl_index needed; /* the keys of a job's members that the wanted fields come from */
    rl_sacct_cell cells[RL_SACCT_ROLE_COUNT];
    rl_text texts[RL_SACCT_ROLE_COUNT];
    rl_sacct_row row;
    bool loads_all;
    double memory_used, cpu_time; /* by the job's steps */
} reader;

static bool is_kind(const rl_json_node *value, rl_json_kind kind) {
    return value && value->kind == kind;
}

static bool is_word(const rl_json_node *value, const char *word) {
    return value && value->kind == RL_JSON_WORD && rl_slice_is(value->text, word);
}

/* NaN if it is unset or infinite, in any version's way. */
static double number_in(const rl_json_node *value) {
    if (is_kind(value, RL_JSON_OBJECT) && is_word(rl_json_at(value, "set"), "true") &&
        !is_word(rl_json_at(value, "infinite"), "true"))
        value = rl_json_at(value, "number");
    double number;
    if (!value || value->kind != RL_JSON_WORD || !rl_number_prefix(&number, value->text))
        return NAN;
    bool is_mark = number == 4294967294.0 || number == 4294967295.0 || number >= 0x1p63;
    return number >= 0 && !is_mark ? number : NAN;
}

/* Of a list, the first. A state's flags follow it, and of those sacct shows REQUEUED instead. */
static rl_slice text_in(const rl_json_node *value) {
    const rl_json_node *list = is_kind(value, RL_JSON_ARRAY) ? value : NULL;
    RL_EACH_NODE (item, list)
        if (value == list || rl_slice_is(item->text, "REQUEUED"))
            value = item;
    return value && value->kind == RL_JSON_STRING ? value->text : (rl_slice){0};
}

static double seconds_in(const rl_json_node *time) {
    return number_in(rl_json_at(time, "seconds")) +
           fmax(0, number_in(rl_json_at(time, "microseconds"))) / 1e6;
}

static void add_number(rl_text *text, double number) {
    char digits[RL_NUMBER_TEXT_SIZE];
    if (!isnan(number))
        rl_text_append(text, rl_slice_of(rl_number_format(digits, number)));
}

static void add_resources(rl_text *text, const rl_json_node *list) {
    RL_EACH_NODE (entry, list) {
        rl_slice name = text_in(rl_json_at(entry, "name"));
        double count = number_in(rl_json_at(entry, "count"));
        if (isnan(count))
            continue;
        rl_text_append(text, text_in(rl_json_at(entry, "type")));
        rl_text_append(text, rl_slice_of(name.length ? "/" : ""));
        rl_text_append(text, name);
        rl_text_append(text, rl_slice_of("="));
        add_number(text, count);
        rl_text_append(text, rl_slice_of(","));
    }
}

static void add_id(rl_text *text, const rl_json_node *job) {
    double array = number_in(rl_json_at(job, "array.job_id"));
    double task = number_in(rl_json_at(job, "array.task_id"));
    rl_slice tasks = text_in(rl_json_at(job, "array.task"));
    double leader = number_in(rl_json_at(job, "het.job_id"));
    double offset = number_in(rl_json_at(job, "het.job_offset"));
    if (array > 0 && tasks.length)
        rl_text_add(text, "%.0f_[%.*s]", array, (int)tasks.length, tasks.data);
    else if (array > 0 && !isnan(task))
        rl_text_add(text, "%.0f_%.0f", array, task);
    else if (leader > 0 && !isnan(offset))
        rl_text_add(text, "%.0f+%.0f", leader, offset);
    else
        add_number(text, number_in(rl_json_at(job, "job_id")));
}

static void fill_cells(reader *r, const rl_json_node *job) {
    for (size_t role = 0; role < RL_SACCT_ROLE_COUNT; role++)
        r->texts[role].length = 0;
    add_id(&r->texts[RL_SACCT_ID], job);
    for (const struct source *s = sources; s < sources + RL_COUNT_OF(sources); s++) {
        const rl_json_node *value = rl_json_at(job, s->path);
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

static bool is_single(const rl_json_node *value) {
    return value->kind == RL_JSON_OBJECT ? rl_json_at(value, "set") != NULL
                                         : !is_kind(rl_json_next(value, NULL), RL_JSON_OBJECT);
}

static void declare_others(reader *r, const rl_json_node *object, rl_text *path, int depth) {
    size_t length = path->length;
    RL_EACH_NODE (value, object) {
        rl_text_add(path, "%s%.*s", length ? "." : "", (int)value->key.length, value->key.data);
        if (is_single(value))
            rl_job_log_other(r->log, (rl_slice){path->data, path->length});
        else if (value->kind == RL_JSON_OBJECT && depth < 5)
            declare_others(r, value, path, depth + 1);
        path->length = length;
    }
}

static void give_others(reader *r, const rl_json_node *job) {
    rl_sink *sink = r->log->sink;
    RL_EACH (wanted, sink->slots) {
        const rl_json_node *value = rl_json_at(job, wanted->field);
        size_t slot = value ? rl_job_log_other(r->log, rl_slice_of(wanted->field)) : RL_UNWANTED;
        if (is_word(value, "true") || is_word(value, "false"))
            rl_sink_set(sink, slot, value->text);
        else if (isnan(number_in(value)))
            rl_sink_set(sink, slot, text_in(value));
        else
            rl_sink_set_number(sink, slot, number_in(value));
    }
}

/* The document */

static void need(reader *r, rl_arena *arena, const char *path) {
    rl_slice rest = rl_slice_of(path);
    rl_index_add(&r->needed, arena, rl_slice_cut(&rest, '.'));
}

static void list_needed(reader *r, rl_arena *arena) {
    static const char *const id_keys[] = {"job_id", "array", "het"};
    for (size_t i = 0; i < RL_COUNT_OF(id_keys); i++)
        need(r, arena, id_keys[i]);
    for (const struct source *s = sources; s < sources + RL_COUNT_OF(sources); s++)
        if (s->conversion == AS_TEXT ||
            r->log->wanted & (s->conversion == AS_RESOURCES ? RESOURCES : TIMES | FROM_STEPS))
            need(r, arena, s->path);
    if (r->log->sink && r->log->wants_others)
        RL_EACH (slot, r->log->sink->slots)
            need(r, arena, slot->field);
}

static bool is_needed(const reader *r, rl_slice key) {
    return r->loads_all || rl_index_find(&r->needed, key) < r->needed.names.count;
}

static void add_step(reader *r, const rl_json_node *step) {
    /* Despite its name, this holds what sacct prints as TRESUsageInMax, with memory in bytes. */
    const rl_json_node *peaks = rl_json_at(step, "tres.requested.max");
    RL_EACH_NODE (peak, peaks)
        if (rl_slice_is(text_in(rl_json_at(peak, "type")), "mem"))
            r->memory_used = fmax(r->memory_used, number_in(rl_json_at(peak, "count")));
    r->cpu_time += fmax(0, seconds_in(rl_json_at(step, "time.total")));
}

/* One at a time, since a job may have any number. */
static void read_steps(reader *r) {
    for (bool is_first = true; rl_json_walk_item(&r->walk, is_first); is_first = false) {
        rl_json_walk_pass(&r->walk, r->log->wanted & FROM_STEPS ? &r->step : NULL);
        add_step(r, rl_json_next(rl_json_root(&r->step), NULL));
        rl_json_tree_clear(&r->step);
    }
}

static void load_job(reader *r) {
    rl_json_walk *walk = &r->walk;
    uint64_t held = 0;
    for (bool is_first = true; rl_json_walk_member(walk, is_first); is_first = false) {
        uint64_t start = walk->bytes;
        if (rl_slice_is(walk->key, "steps") && rl_json_walk_peek(walk) == '[') {
            read_steps(r);
        } else if (held <= RL_MAX_RECORD_BYTES && is_needed(r, walk->key)) {
            rl_json_walk_pass(walk, &r->job);
            held += walk->bytes - start + walk->key.length;
        } else {
            rl_json_walk_pass(walk, NULL);
        }
    }
    if (held > RL_MAX_RECORD_BYTES)
        rl_job_spoil(r->log, NULL, "the job takes over 2 MB, without its steps");
}

static void give_job(reader *r, const rl_json_node *job) {
    rl_job_log *log = r->log;
    fill_cells(r, job);
    if (!r->cells[RL_SACCT_ID].text.length || !rl_json_at(job, "state.current"))
        rl_job_spoil(log, "export with `sacct --json`; squeue and scontrol write another form",
                     "the job lacks job_id or state.current");
    rl_sacct_give(log, &r->row);
    rl_job_set_number(log, RL_JOB_MEMORY_USED, r->memory_used);
    /* Some versions leave the job's own total at 0. */
    double cpu_time = fmax(r->cpu_time, seconds_in(rl_json_at(job, "time.total")));
    rl_job_set_number(log, RL_JOB_CPU_TIME, cpu_time > 0 ? cpu_time : NAN);

    if (log->sink && log->wants_others) {
        give_others(r, job);
    } else if (r->loads_all) {
        /* Every job of a file has the same members. */
        declare_others(r, job, &(rl_text){.arena = r->texts[0].arena}, 0);
        r->loads_all = false;
    }
}

static void read_job(reader *r) {
    rl_json_walk *walk = &r->walk;
    rl_json_walk_peek(walk);
    r->row.line = walk->line;
    r->memory_used = NAN;
    r->cpu_time = 0;
    load_job(r);
    if (walk->status == RL_OK) {
        give_job(r, rl_json_root(&r->job));
        walk->status = rl_job_emit(r->log, r->row.line, walk->err);
    }
    rl_json_tree_clear(&r->job);
}

static bool goes_on(const reader *r) {
    return !rl_job_log_has_enough(r->log, r->walk.bytes);
}

static void note_errors(reader *r) {
    for (bool is_first = true; rl_json_walk_item(&r->walk, is_first); is_first = false) {
        rl_json_walk_pass(&r->walk, NULL);
        rl_job_note(r->log, r->walk.line, "error{s} from sacct listed, so jobs may be missing");
    }
}

static void read_document(reader *r) {
    rl_json_walk *walk = &r->walk;
    bool has_jobs = false;
    for (bool is_first = true; goes_on(r) && rl_json_walk_member(walk, is_first);
         is_first = false) {
        if (rl_slice_is(walk->key, "jobs")) {
            has_jobs = true;
            for (bool is_new = true; goes_on(r) && rl_json_walk_item(walk, is_new); is_new = false)
                read_job(r);
        } else if (rl_slice_is(walk->key, "errors") && rl_json_walk_peek(walk) == '[') {
            note_errors(r);
        } else {
            rl_json_walk_pass(walk, NULL);
        }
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
        .walk = rl_json_walk_of(input->stream, err),
        .loads_all = log->findings,
    };
    for (size_t role = 0; role < RL_SACCT_ROLE_COUNT; role++)
        r.texts[role].arena = input->arena;
    add_cell(&r, RL_SACCT_ID, "job_id");
    for (size_t i = 0; i < RL_COUNT_OF(sources); i++)
        add_cell(&r, sources[i].role, sources[i].path);
    rl_sacct_declare(log, &r.row);
    rl_job_log_declare(log, 0, FROM_STEPS);
    list_needed(&r, input->arena);

    /* Exports that were appended to one file are one document after another. */
    do
        read_document(&r);
    while (goes_on(&r) && rl_json_walk_has_more(&r.walk));
    rl_json_tree_release(&r.job);
    rl_json_tree_release(&r.step);
    return r.walk.status;
}
