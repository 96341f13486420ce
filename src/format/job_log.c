#include "format/job_log.h"

#include "base/ascii.h"
#include "base/utf8.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name, *meaning;
} fields[RL_JOB_FIELD_COUNT] = {
    [RL_JOB_ID] = {"job", "{domain: job}"},
    [RL_JOB_CLUSTER] = {"cluster", "{domain: cluster}"},
    [RL_JOB_NODES] = {"node", "{domain: node, as: list}"},
    [RL_JOB_START] = {"start", "{domain: time, as: start}"},
    [RL_JOB_END] = {"end", "{domain: time, as: end}"},
    [RL_JOB_SUBMIT] = {"submit", "{domain: time, as: submit}"},
    [RL_JOB_NAME] = {"job_name", "{value: job_name}"},
    [RL_JOB_USER] = {"user", "{value: user}"},
    [RL_JOB_ACCOUNT] = {"account", "{value: account}"},
    [RL_JOB_PARTITION] = {"partition", "{value: partition}"},
    [RL_JOB_QOS] = {"qos", "{value: qos}"},
    [RL_JOB_STATE] = {"job_state", "{value: job_state}"},
    [RL_JOB_CORES] = {"cores", "{value: cores}"},
    [RL_JOB_GPUS] = {"gpus", "{value: gpus}"},
    [RL_JOB_MEMORY_REQUESTED] = {"memory_requested", "{value: memory_requested, units: B}"},
    [RL_JOB_MEMORY_USED] = {"job_memory_used", "{value: job_memory_used, units: B}"},
    [RL_JOB_TIME_LIMIT] = {"time_limit", "{value: time_limit, units: s}"},
    [RL_JOB_CPU_TIME] = {"cpu_time", "{value: cpu_time, units: s}"},
    [RL_JOB_ENERGY] = {"energy", "{value: energy, units: J}"},
    [RL_JOB_ELAPSED] = {"elapsed", "{value: elapsed, units: s}"},
    [RL_JOB_CORE_TIME] = {"core_time", "{value: core_time, units: s}"},
};

rl_job_log rl_job_log_to_survey(rl_file_facts *findings) {
    rl_job_log log = {.findings = findings, .wants_others = true};
    for (size_t i = 0; i < RL_JOB_FIELD_COUNT; i++)
        log.slots[i] = RL_UNWANTED;
    return log;
}

rl_job_log rl_job_log_to_read(rl_sink *sink) {
    rl_job_log log = {.sink = sink};
    size_t taken = 0;
    for (size_t i = 0; i < RL_JOB_FIELD_COUNT; i++) {
        log.slots[i] = rl_sink_slot(sink, rl_slice_of(fields[i].name));
        if (log.slots[i] != RL_UNWANTED) {
            log.wanted |= RL_JOB_BIT(i);
            taken++;
        }
    }
    log.wants_others = taken < sink->slots.count;
    return log;
}

static rl_found_field *add(rl_job_log *log, rl_slice name, const char *meaning) {
    return rl_file_facts_add(log->findings, rl_file_facts_table(log->findings, ""), name, meaning);
}

static void find(rl_job_log *log, rl_job_field field) {
    add(log, rl_slice_of(fields[field].name), fields[field].meaning);
    log->wanted &= ~RL_JOB_BIT(field);
}

void rl_job_log_declare(rl_job_log *log, unsigned certain, unsigned sought) {
    for (rl_job_field i = 0; log->findings && i < RL_JOB_FIELD_COUNT; i++) {
        if (certain & RL_JOB_BIT(i))
            find(log, i);
        else if (sought & RL_JOB_BIT(i) && !add(log, rl_slice_of(fields[i].name), NULL)->meaning)
            log->wanted |= RL_JOB_BIT(i);
    }
}

static bool is_shared_name(rl_slice name) {
    for (size_t i = 0; i < RL_JOB_FIELD_COUNT; i++)
        if (rl_slice_is(name, fields[i].name))
            return true;
    return false;
}

size_t rl_job_log_other(rl_job_log *log, rl_slice name) {
    if (log->findings) {
        if (name.length && rl_file_facts_table(log->findings, "")->fields.count < RL_MAX_FIELDS)
            add(log, name, NULL)->is_raw = !is_shared_name(name);
        return RL_UNWANTED;
    }
    size_t slot = rl_sink_slot(log->sink, name);
    for (size_t i = 0; slot != RL_UNWANTED && i < RL_JOB_FIELD_COUNT; i++)
        if (log->slots[i] == slot)
            return RL_UNWANTED;
    return slot;
}

void rl_job_log_trace(rl_job_log *log, const char *name, unsigned given) {
    if (!log->findings)
        return;
    const rl_found_table *table = rl_file_facts_table(log->findings, "");
    rl_found_field *raw = rl_found_field_named(table, rl_slice_of(name));
    for (size_t i = 0; raw && i < RL_JOB_FIELD_COUNT; i++)
        if (given & RL_JOB_BIT(i) && rl_found_field_named(table, rl_slice_of(fields[i].name)))
            rl_strings_add(log->findings->arena, &raw->gives, fields[i].name);
}

bool rl_job_log_has_enough(const rl_job_log *log, uint64_t bytes) {
    return log->findings && (!log->wanted || bytes >= RL_SURVEY_BYTES);
}

void rl_job_set(rl_job_log *log, rl_job_field field, rl_slice text) {
    if (log->sink)
        rl_sink_set(log->sink, log->slots[field], text);
    else if (text.length && rl_job_wants(log, field))
        find(log, field);
}

void rl_job_set_number(rl_job_log *log, rl_job_field field, double number) {
    if (isnan(number) || !rl_job_wants(log, field))
        return;
    if (isinf(number))
        rl_job_spoil(log, NULL, "the job's %s is too large", fields[field].name);
    else if (log->sink)
        rl_sink_set_number(log->sink, log->slots[field], number);
    else if (number != 0 || field < RL_JOB_CORES)
        find(log, field);
}

void rl_job_set_epoch(rl_job_log *log, rl_job_field field, double seconds) {
    int64_t time_us;
    if (isnan(seconds) || !rl_job_wants(log, field))
        return;
    if (!log->sink)
        find(log, field);
    else if (isfinite(seconds) && rl_time_from_real(&time_us, seconds, RL_EPOCH_S))
        rl_sink_set_time(log->sink, log->slots[field], time_us);
    else
        rl_job_spoil(log, NULL, "the job's %s is outside the years 1 to 9999", fields[field].name);
}

void rl_job_spoil(rl_job_log *log, const char *hint, const char *format, ...) {
    if (log->fault.status != RL_OK)
        return;
    char message[sizeof log->fault.message];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    rl_error_set(&log->fault, RL_ERR_INPUT, NULL, "%s", message);
    if (hint)
        rl_error_hint(&log->fault, "%s", hint);
}

double rl_job_expect(rl_job_log *log, double number, const char *column, rl_slice cell,
                     const char *what) {
    char shown[RL_EXCERPT_SIZE];
    if (isnan(number) && cell.length)
        rl_job_spoil(log, NULL, "%s is '%s', which is not %s", column, rl_excerpt(shown, cell),
                     what);
    return number;
}

void rl_job_note(rl_job_log *log, int64_t line, const char *what) {
    if (log->sink)
        rl_sink_note(log->sink, line, what);
}

rl_status rl_job_check(rl_job_log *log, int64_t line, rl_error *err) {
    rl_status status = RL_OK;
    if (log->fault.status != RL_OK && log->sink) {
        *err = log->fault;
        status = rl_sink_fault(log->sink, line, err);
    }
    log->fault.status = RL_OK;
    return status;
}

rl_status rl_job_emit(rl_job_log *log, int64_t line, rl_error *err) {
    if (log->fault.status == RL_OK && log->sink)
        return rl_sink_emit(log->sink, line, err);
    return rl_job_check(log, line, err);
}

double rl_job_scaled(rl_slice text, double base, double plain) {
    static const char prefixes[] = "kmgtp";
    double number;
    size_t length = text.length && rl_is_digit(*text.data) ? rl_number_prefix(&number, text) : 0;
    if (!length || text.length > length + 1)
        return NAN;
    if (text.length == length)
        return number * plain;
    const char *prefix = strchr(prefixes, text.data[length] | 0x20);
    if (!prefix)
        return NAN;
    for (const char *power = prefixes; power <= prefix; power++)
        number *= base;
    return number;
}

static double unsigned_number(rl_slice text) {
    double number;
    return text.length && rl_is_digit(*text.data) && rl_number_parse(&number, text) ? number : NAN;
}

double rl_job_duration(rl_slice text) {
    if (!text.length)
        return NAN;
    bool has_days = memchr(text.data, '-', text.length);
    double days = has_days ? unsigned_number(rl_slice_cut(&text, '-')) : 0;
    double seconds = 0;
    int parts = 0;
    for (; text.data && parts < 3; parts++)
        seconds = 60 * seconds + unsigned_number(rl_slice_cut(&text, ':'));
    return text.data || (has_days && parts < 3) ? NAN : 86400 * days + seconds;
}
