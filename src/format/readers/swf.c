/* The Standard Workload Format of the Parallel Workloads Archive: comments that start with a
 * semicolon, and a line of 18 numbers for each job, in which -1 is unknown. */
#include "base/calendar.h"
#include "base/utf8.h"
#include "format/job_log.h"
#include "format/lines.h"

#include <math.h>
#include <string.h>

typedef enum column {
    JOB,
    SUBMIT,
    WAIT,
    RUN,
    PROCESSORS,
    CPU_TIME,    /* for each processor */
    USED_MEMORY, /* KiB for each processor */
    ASKED_PROCESSORS,
    ASKED_TIME,
    ASKED_MEMORY, /* likewise */
    STATUS,
    USER,
    GROUP,
    EXECUTABLE,
    QUEUE,
    PARTITION,
    PRECEDING_JOB,
    THINK_TIME,
    COLUMN_COUNT
} column;

static const char *const column_names[COLUMN_COUNT] = {
    "job_number",
    "submit_time",
    "wait_time",
    "run_time",
    "allocated_processors",
    "average_cpu_time",
    "used_memory",
    "requested_processors",
    "requested_time",
    "requested_memory",
    "status",
    "user_id",
    "group_id",
    "executable_number",
    "queue_number",
    "partition_number",
    "preceding_job",
    "think_time",
};

enum { FAILED, COMPLETED, CONTINUED, LAST_COMPLETED, LAST_FAILED, CANCELLED, STATUS_COUNT };

typedef struct run {
    double of[COLUMN_COUNT]; /* NaN for unknown */
    double start;            /* on the trace's clock */
    int64_t line;            /* 0 if there is none */
} run;

typedef struct reader {
    rl_job_log log;
    rl_lines lines;
    size_t slots[COLUMN_COUNT];
    double origin; /* the epoch time at which the trace's clock is 0, or NaN */
    run held;      /* until the next line shows whether it only sums up partial runs */
} reader;

static bool is_in_word(char c) {
    return !rl_is_blank(c);
}

/* Fails with RL_ERR_INPUT and no location; `err` may be NULL. */
static rl_status parse_run(run *out, rl_slice line, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    rl_scanner s = rl_scanner_of(rl_slice_trim(line));
    size_t count = 0;
    for (; !rl_scan_done(&s); count++) {
        rl_slice word = rl_scan_while(&s, is_in_word);
        rl_scan_while(&s, rl_is_blank);
        double number;
        if (count >= COLUMN_COUNT)
            continue;
        if (!rl_number_parse(&number, word))
            return rl_fail(err, RL_ERR_INPUT, NULL, "%s is '%s', which is not a number",
                           column_names[count], rl_excerpt(shown, word));
        out->of[count] = number < 0 ? NAN : number;
    }
    if (count != COLUMN_COUNT)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line has %zu field%s, but SWF has %d", count,
                       count == 1 ? "" : "s", COLUMN_COUNT);
    return RL_OK;
}

static double either(double first, double second) {
    return isnan(first) ? second : first;
}

static void give_times(reader *r, const run *job) {
    rl_job_log *log = &r->log;
    const double *of = job->of;
    /* Traces start at 0, and an edge at the epoch itself would count as missing. */
    double origin = r->origin > 0 ? r->origin : RL_DAY_S;
    if (!isnan(of[WAIT]))
        rl_job_set_epoch(log, RL_JOB_SUBMIT, origin + job->start - of[WAIT]);
    bool has_run = !isnan(job->start + of[RUN]) && (of[RUN] > 0 || of[STATUS] != CANCELLED);
    if (!has_run || !(log->wanted & RL_JOB_SPAN))
        return;
    rl_job_set_epoch(log, RL_JOB_START, origin + job->start);
    rl_job_set_epoch(log, RL_JOB_END, origin + job->start + of[RUN]);
    if (isnan(of[WAIT]))
        rl_job_note(log, job->line, "job{s} with no wait time, taken to start when submitted");
    if (!(r->origin > 0))
        rl_job_note(log, job->line, "job{s} dated from 1970-01-02, for want of a UnixStartTime");
}

static void give_resources(rl_job_log *log, const run *job) {
    const double *of = job->of;
    double cores = either(of[PROCESSORS], of[ASKED_PROCESSORS]);
    if (rl_job_wants(log, RL_JOB_CORES) && isnan(of[PROCESSORS]) && !isnan(cores))
        rl_job_note(log, job->line, "job{s} taken to hold the processors asked for");
    rl_job_set_number(log, RL_JOB_CORES, cores);
    rl_job_set_number(log, RL_JOB_CPU_TIME, of[CPU_TIME] * cores);
    rl_job_set_number(log, RL_JOB_MEMORY_USED, 1024 * of[USED_MEMORY] * cores);
    rl_job_set_number(log, RL_JOB_MEMORY_REQUESTED,
                      1024 * of[ASKED_MEMORY] * either(of[ASKED_PROCESSORS], cores));
    rl_job_set_number(log, RL_JOB_TIME_LIMIT, of[ASKED_TIME]);
}

static rl_status emit_held(reader *r, rl_error *err) {
    static const char *const states[STATUS_COUNT] = {"FAILED",    "COMPLETED", "PREEMPTED",
                                                     "COMPLETED", "FAILED",    "CANCELLED"};
    rl_job_log *log = &r->log;
    run job = r->held;
    if (!job.line)
        return RL_OK;
    r->held.line = 0;
    rl_job_set_number(log, RL_JOB_ID, job.of[JOB]);
    rl_job_set_number(log, RL_JOB_NAME, job.of[EXECUTABLE]);
    rl_job_set_number(log, RL_JOB_USER, job.of[USER]);
    rl_job_set_number(log, RL_JOB_ACCOUNT, job.of[GROUP]);
    rl_job_set_number(log, RL_JOB_QOS, job.of[QUEUE]);
    rl_job_set_number(log, RL_JOB_PARTITION, job.of[PARTITION]);
    if (job.of[STATUS] < STATUS_COUNT)
        rl_job_set(log, RL_JOB_STATE, rl_slice_of(states[(size_t)job.of[STATUS]]));
    else
        rl_job_set_number(log, RL_JOB_STATE, job.of[STATUS]);
    give_times(r, &job);
    give_resources(log, &job);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        rl_sink_set_number(log->sink, r->slots[i], job.of[i]);
    return rl_job_emit(log, job.line, err);
}

static bool is_partial(const run *job) {
    return job->of[STATUS] >= CONTINUED && job->of[STATUS] <= LAST_FAILED;
}

/* A job that was checkpointed or swapped out has a line for each of its runs, perhaps after one
 * that sums them up. A later run's wait starts as the one before it ends. */
static rl_status hold(reader *r, run job, rl_error *err) {
    run *held = &r->held;
    double ready = job.of[SUBMIT];
    if (held->line && is_partial(&job) && job.of[JOB] == held->of[JOB]) {
        for (column i = USER; i <= PARTITION; i++)
            job.of[i] = either(job.of[i], held->of[i]);
        if (is_partial(held)) {
            ready = held->start + held->of[RUN];
        } else {
            ready = either(ready, held->of[SUBMIT]);
            rl_job_note(&r->log, held->line, "summary line{s} left out for the runs that follow");
            held->line = 0;
        }
    }
    job.start = ready + either(job.of[WAIT], 0);
    rl_status status = emit_held(r, err);
    *held = job;
    return status;
}

static void read_comment(reader *r, rl_slice comment) {
    rl_slice label = rl_slice_trim(rl_slice_cut(&comment, ':'));
    double origin;
    if (!rl_is_word(label, "unixstarttime"))
        return;
    comment = rl_slice_trim(comment);
    r->origin = rl_job_expect(&r->log, rl_number_parse(&origin, comment) ? origin : NAN,
                              "UnixStartTime", comment, "a number");
}

static rl_status take_line(reader *r, rl_error *err) {
    rl_slice line = rl_slice_trim(r->lines.text);
    run job = {.line = r->lines.number};
    bool is_comment = rl_slice_strip_start(&line, ";");
    if (!line.length)
        return RL_OK;
    if (!is_comment && parse_run(&job, line, NULL) == RL_OK)
        return hold(r, job, err);

    rl_status status = emit_held(r, err);
    if (status != RL_OK)
        return status;
    if (is_comment)
        read_comment(r, line);
    else if (r->lines.is_cut && rl_is_digit(*line.data))
        rl_job_note(&r->log, job.line, RL_NOTE_CUT_OFF);
    else
        parse_run(&job, line, &r->log.fault);
    return rl_job_check(&r->log, job.line, err);
}

static rl_status walk(rl_job_log log, const rl_input *input, rl_error *err) {
    reader r = {.log = log, .lines = {.stream = input->stream}, .origin = NAN};
    rl_job_log_declare(&r.log, RL_JOB_BIT(RL_JOB_ID) | RL_JOB_SPAN | RL_JOB_BIT(RL_JOB_CORES),
                       RL_JOB_BIT(RL_JOB_SUBMIT) | RL_JOB_BIT(RL_JOB_NAME) |
                           RL_JOB_BIT(RL_JOB_USER) | RL_JOB_BIT(RL_JOB_ACCOUNT) |
                           RL_JOB_BIT(RL_JOB_PARTITION) | RL_JOB_BIT(RL_JOB_QOS) |
                           RL_JOB_BIT(RL_JOB_STATE) | RL_JOB_USAGE);
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        r.slots[i] = rl_job_log_other(&r.log, rl_slice_of(column_names[i]));
    rl_status status = RL_OK;
    while (status == RL_OK && !rl_job_log_has_enough(&r.log, r.lines.bytes) &&
           rl_lines_next(&r.lines, err))
        status = take_line(&r, err);
    if (status == RL_OK)
        status = r.lines.status;
    return status == RL_OK ? emit_held(&r, err) : status;
}

/* Any table could have 18 numbers, so it takes a comment or the name too. */
static bool recognises(rl_slice head, const char *path) {
    bool is_likely = path && strstr(path, ".swf");
    while (head.length) {
        rl_slice line = rl_slice_trim(rl_slice_cut(&head, '\n'));
        if (rl_slice_strip_start(&line, ";"))
            is_likely = true;
        else if (line.length)
            return is_likely && parse_run(&(run){0}, line, NULL) == RL_OK;
    }
    return false;
}

static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return walk(rl_job_log_to_survey(findings), input, err);
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    return walk(rl_job_log_to_read(sink), input, err);
}

const rl_record_format rl_format_swf = {
    .name = "swf",
    .recognises = recognises,
    .survey = survey,
    .read = read_rows,
};
