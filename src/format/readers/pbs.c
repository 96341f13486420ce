/* The accounting logs of PBS Professional, OpenPBS and Torque: `date time;type;id;key=value ...`.
 * A run is the record that ends it, E or R, which repeats all that the earlier ones said. Those may
 * be in another day's file, so nothing here depends on them. */
#include "base/scanner.h"
#include "base/utf8.h"
#include "format/job_log.h"
#include "format/lines.h"
#include "format/readers/pbs/resources.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

typedef enum key {
    USER,
    ACCOUNT,
    PROJECT,
    NAME,
    QUEUE,
    CREATED,
    START,
    END,
    EXIT_STATUS,
    RUN_COUNT,
    HOSTS,
    VNODES,
    GPU_SLOTS,
    ASKED_NODES,
    ASKED_CPUS,
    ASKED_NGPUS,
    ASKED_GPUS,
    ASKED_GPU,
    ASKED_MEMORY,
    ASKED_MEMORY_EACH,
    ASKED_TIME,
    USED_MEMORY,
    USED_CPU,
    USED_TIME,
    USED_ENERGY,
    KEY_COUNT
} key;

static const char *const key_names[KEY_COUNT] = {
    [USER] = "user",
    [ACCOUNT] = "account",
    [PROJECT] = "project",
    [NAME] = "jobname",
    [QUEUE] = "queue",
    [CREATED] = "ctime",
    [START] = "start",
    [END] = "end",
    [EXIT_STATUS] = "Exit_status",
    [RUN_COUNT] = "run_count",
    [HOSTS] = "exec_host",
    [VNODES] = "exec_vnode",
    [GPU_SLOTS] = "exec_gpus",
    [ASKED_NODES] = "Resource_List.nodes",
    [ASKED_CPUS] = "Resource_List.ncpus",
    [ASKED_NGPUS] = "Resource_List.ngpus",
    [ASKED_GPUS] = "Resource_List.gpus",
    [ASKED_GPU] = "Resource_List.gpu",
    [ASKED_MEMORY] = "Resource_List.mem",
    [ASKED_MEMORY_EACH] = "Resource_List.pmem",
    [ASKED_TIME] = "Resource_List.walltime",
    [USED_MEMORY] = "resources_used.mem",
    [USED_CPU] = "resources_used.cput",
    [USED_TIME] = "resources_used.walltime",
    [USED_ENERGY] = "resources_used.energy",
};

typedef struct record {
    rl_slice stamp, id, text;
    char type;
    rl_slice values[KEY_COUNT];
} record;

typedef struct reader {
    rl_job_log log;
    rl_index keys;
    rl_lines lines;
    record record;
    rl_text hosts;
    char stamp[RL_TIME_TEXT_SIZE];
} reader;

/* Records */

static bool parse_start(record *out, rl_slice line) {
    static const char shape[] = "00/00/0000 00:00:00;";
    if (line.length < sizeof shape + 1 || line.data[sizeof shape] != ';')
        return false;
    for (size_t i = 0; shape[i]; i++)
        if (shape[i] == '0' ? !rl_is_digit(line.data[i]) : line.data[i] != shape[i])
            return false;
    out->stamp = rl_slice_cut(&line, ';');
    out->type = *line.data;
    rl_slice_cut(&line, ';');
    out->id = rl_slice_cut(&line, ';');
    out->text = line;
    return rl_is_letter(out->type) && line.data;
}

static bool is_in_key(char c) {
    return rl_is_letter(c) || rl_is_digit(c) || c == '_' || c == '.' || c == '-';
}

static bool is_space(char c) {
    return c == ' ';
}

static bool starts_pair(rl_scanner s) {
    return rl_scan_while(&s, is_in_key).length && rl_scan_take(&s, '=');
}

/* A value runs to the next key, since not every one that has spaces is quoted. */
static rl_slice scan_value(rl_scanner *s) {
    const char *start = s->at;
    char quote = rl_scan_peek(s);
    bool is_quoted = quote == '"' || quote == '\'';
    const char *close = is_quoted ? memchr(start + 1, quote, (size_t)(s->end - start) - 1) : NULL;
    if (close)
        s->at = close;
    rl_slice value;
    do {
        const char *space = memchr(s->at, ' ', (size_t)(s->end - s->at));
        s->at = space ? space : s->end;
        value = rl_scan_since(s, start);
        rl_scan_while(s, is_space);
    } while (!rl_scan_done(s) && !starts_pair(*s));
    if (close && value.data[value.length - 1] == quote)
        return (rl_slice){start + 1, value.length - 2};
    return value;
}

/* In seconds or bytes, if a number is wanted. */
static void give_other(rl_job_log *log, rl_slice name, rl_slice value) {
    size_t slot = rl_job_log_other(log, name);
    if (slot == RL_UNWANTED)
        return;
    rl_sink_set(log->sink, slot, value);
    if (log->sink->slots.items[slot].kind == RL_CELL_NUMBER)
        rl_sink_set_number(log->sink, slot,
                           memchr(value.data, ':', value.length) ? rl_job_duration(value)
                                                                 : rl_pbs_size(value));
}

static void parse_values(reader *r, bool gives_others) {
    memset(r->record.values, 0, sizeof r->record.values);
    rl_scanner s = rl_scanner_of(r->record.text);
    while (!rl_scan_done(&s)) {
        rl_slice name = rl_scan_while(&s, is_in_key);
        bool is_pair = rl_scan_take(&s, '=');
        rl_slice value = scan_value(&s);
        size_t known = rl_index_find(&r->keys, name);
        if (is_pair && known < KEY_COUNT)
            r->record.values[known] = value;
        if (is_pair && gives_others)
            give_other(&r->log, name, value);
    }
}

/* Values */

static bool has(const reader *r, key k) {
    return r->record.values[k].length;
}

static double checked(reader *r, key k, double number, const char *what) {
    return rl_job_expect(&r->log, number, key_names[k], r->record.values[k], what);
}

static double number_of(reader *r, key k) {
    double number;
    bool is_number = has(r, k) && rl_number_parse(&number, r->record.values[k]);
    return checked(r, k, is_number ? number : NAN, "a number");
}

static double size_of(reader *r, key k) {
    return checked(r, k, rl_pbs_size(r->record.values[k]), "a size");
}

static double duration_of(reader *r, key k) {
    return checked(r, k, rl_job_duration(r->record.values[k]), "a duration");
}

static double requested(reader *r, const char *property, double usual) {
    return checked(r, ASKED_NODES,
                   rl_pbs_sum_request(r->record.values[ASKED_NODES], property, usual),
                   "a request for nodes");
}

static double on_vnodes(reader *r, const char *property) {
    return checked(r, VNODES, rl_pbs_sum_vnodes(r->record.values[VNODES], property),
                   "a list of vnodes");
}

static double slots_of(reader *r, key k) {
    return checked(r, k, rl_pbs_count_slots(r->record.values[k]), "a list of host/slot entries");
}

/* What was given comes first: Torque has ncpus=1 beside any number of cores. */
static double cores_of(reader *r) {
    if (has(r, VNODES))
        return on_vnodes(r, "ncpus=");
    if (has(r, HOSTS))
        return slots_of(r, HOSTS);
    return has(r, ASKED_NODES) ? requested(r, "ppn=", 1) : number_of(r, ASKED_CPUS);
}

static double gpus_of(reader *r) {
    double gpus = has(r, GPU_SLOTS) ? slots_of(r, GPU_SLOTS) : on_vnodes(r, "ngpus=");
    for (key k = ASKED_NGPUS; !(gpus > 0) && k <= ASKED_GPU; k++)
        gpus = number_of(r, k);
    return gpus > 0 ? gpus : fmax(0, requested(r, "gpus=", 0));
}

static double memory_of(reader *r) {
    if (has(r, ASKED_MEMORY) || !has(r, ASKED_MEMORY_EACH))
        return size_of(r, ASKED_MEMORY);
    return size_of(r, ASKED_MEMORY_EACH) * cores_of(r);
}

/* In Slurm's words. The two families give different meanings to negative statuses. */
static const char *state_of(reader *r) {
    enum { PBS_MEMORY = -27, PBS_TIME = -29, TORQUE_MEMORY = -10, TORQUE_TIME = -11 };
    enum { SIGNALLED = 256, TERMINATED = SIGNALLED + 15 };
    if (r->record.type == 'R')
        return "REQUEUED";
    double status = number_of(r, EXIT_STATUS);
    bool is_torque = !has(r, VNODES) && !has(r, RUN_COUNT);
    if (isnan(status))
        return "";
    if (status == 0)
        return "COMPLETED";
    if (status == PBS_MEMORY || (is_torque && status == TORQUE_MEMORY))
        return "OUT_OF_MEMORY";
    if (status == PBS_TIME || (is_torque && status == TORQUE_TIME) ||
        (status > SIGNALLED && duration_of(r, USED_TIME) >= duration_of(r, ASKED_TIME)))
        return "TIMEOUT";
    return status == TERMINATED ? "CANCELLED" : "FAILED";
}

static void give_span(reader *r) {
    double start = number_of(r, START);
    double end = number_of(r, END);
    if (!(start > 0))
        return;
    rl_job_set_epoch(&r->log, RL_JOB_START, start);
    if (end > 0) {
        rl_job_set_epoch(&r->log, RL_JOB_END, end);
        return;
    }
    const char *stamp = r->record.stamp.data;
    snprintf(r->stamp, sizeof r->stamp, "%.4s-%.2s-%.2sT%.8s", stamp + 6, stamp, stamp + 3,
             stamp + 11);
    rl_job_set(&r->log, RL_JOB_END, rl_slice_of(r->stamp));
    rl_job_note(&r->log, r->lines.number, "run{s} with no end, taken to end at the record's time");
}

static void give_labels(reader *r) {
    rl_job_log *log = &r->log;
    const rl_slice *values = r->record.values;
    rl_job_set(log, RL_JOB_ID, r->record.id);
    rl_job_set(log, RL_JOB_NAME, values[NAME]);
    rl_job_set(log, RL_JOB_USER, values[USER]);
    rl_job_set(log, RL_JOB_PARTITION, values[QUEUE]);
    bool has_project = !has(r, ACCOUNT) && !rl_slice_is(values[PROJECT], "_pbs_project_default");
    rl_job_set(log, RL_JOB_ACCOUNT, values[has_project ? PROJECT : ACCOUNT]);
    if (rl_job_wants(log, RL_JOB_STATE))
        rl_job_set(log, RL_JOB_STATE, rl_slice_of(state_of(r)));
    if (rl_job_wants(log, RL_JOB_NODES)) {
        r->hosts.length = 0;
        rl_pbs_add_hosts(&r->hosts, values[HOSTS]);
        rl_job_set(log, RL_JOB_NODES, (rl_slice){r->hosts.data, r->hosts.length});
    }
}

static double measure_of(reader *r, rl_job_field field) {
    const double joules_per_kwh = 3.6e6;
    switch (field) {
    case RL_JOB_CORES:
        return cores_of(r);
    case RL_JOB_GPUS:
        return gpus_of(r);
    case RL_JOB_MEMORY_REQUESTED:
        return memory_of(r);
    case RL_JOB_MEMORY_USED:
        return size_of(r, USED_MEMORY);
    case RL_JOB_TIME_LIMIT:
        return duration_of(r, ASKED_TIME);
    case RL_JOB_CPU_TIME:
        return duration_of(r, USED_CPU);
    case RL_JOB_ENERGY:
        return number_of(r, USED_ENERGY) * joules_per_kwh;
    default:
        return NAN;
    }
}

static void give_run(reader *r) {
    rl_job_log *log = &r->log;
    parse_values(r, log->wants_others);
    give_labels(r);
    if (log->wanted & RL_JOB_SPAN)
        give_span(r);
    if (rl_job_wants(log, RL_JOB_SUBMIT) && number_of(r, CREATED) > 0)
        rl_job_set_epoch(log, RL_JOB_SUBMIT, number_of(r, CREATED));
    for (rl_job_field field = RL_JOB_CORES; field < RL_JOB_FIELD_COUNT; field++)
        if (rl_job_wants(log, field))
            rl_job_set_number(log, field, measure_of(r, field));
}

/* The file */

/* The time used is the last value that matters. */
static bool looks_whole(reader *r) {
    parse_values(r, false);
    return r->record.values[USED_TIME].length >= strlen("00:00:00");
}

static rl_status take_line(reader *r, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    rl_job_log *log = &r->log;
    int64_t line = r->lines.number;
    bool is_record = parse_start(&r->record, r->lines.text);
    if (is_record && r->record.type != 'E' && r->record.type != 'R')
        return RL_OK;
    if (r->lines.is_cut && (is_record ? !looks_whole(r) : rl_is_digit(*r->lines.text.data))) {
        rl_job_note(log, line, RL_NOTE_CUT_OFF);
        return RL_OK;
    }
    if (!is_record) {
        rl_job_spoil(log, NULL, "'%s' is not a PBS accounting record: date time;type;id;values",
                     rl_excerpt(shown, r->lines.text));
        return rl_job_check(log, line, err);
    }
    rl_slice server = r->record.id;
    rl_slice number = rl_slice_cut(&server, '.');
    if (rl_slice_strip_end(&number, "[]")) {
        rl_job_note(log, line,
                    "record{s} of a whole array left out, since its subjobs are the jobs");
        return RL_OK;
    }
    give_run(r);
    return rl_job_emit(log, line, err);
}

static rl_status walk(rl_job_log log, const rl_input *input, rl_error *err) {
    reader r = {.log = log, .lines = {.stream = input->stream}, .hosts = {.arena = input->arena}};
    for (size_t i = 0; i < KEY_COUNT; i++)
        rl_index_add(&r.keys, input->arena, rl_slice_of(key_names[i]));
    rl_job_log_declare(&r.log,
                       RL_JOB_BIT(RL_JOB_ID) | RL_JOB_BIT(RL_JOB_NODES) | RL_JOB_SPAN |
                           RL_JOB_BIT(RL_JOB_SUBMIT) | RL_JOB_BIT(RL_JOB_NAME) |
                           RL_JOB_BIT(RL_JOB_USER) | RL_JOB_BIT(RL_JOB_PARTITION) |
                           RL_JOB_BIT(RL_JOB_STATE) | RL_JOB_BIT(RL_JOB_CORES),
                       RL_JOB_BIT(RL_JOB_ACCOUNT) | RL_JOB_BIT(RL_JOB_GPUS) |
                           RL_JOB_BIT(RL_JOB_ENERGY) | RL_JOB_USAGE);
    rl_status status = RL_OK;
    while (status == RL_OK && !rl_job_log_has_enough(&r.log, r.lines.bytes) &&
           rl_lines_next(&r.lines, err))
        if (rl_slice_trim(r.lines.text).length)
            status = take_line(&r, err);
    return status == RL_OK ? r.lines.status : status;
}

static bool recognises(rl_slice head, const char *path) {
    (void)path;
    record first;
    head = rl_slice_trim(head);
    return parse_start(&first, rl_slice_cut(&head, '\n'));
}

static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return walk(rl_job_log_to_survey(findings), input, err);
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    return walk(rl_job_log_to_read(sink), input, err);
}

const rl_record_format rl_format_pbs = {
    .name = "pbs",
    .recognises = recognises,
    .survey = survey,
    .read = read_rows,
};
