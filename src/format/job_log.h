/* What the formats of job logs share: a row is one run of a job, and has the same fields in each.
 * A reader walks its file in the same way to survey it and to read it. In a survey, the values that
 * it gives only show which fields have any, and faults are left for the reading to report. */
#ifndef RL_FORMAT_JOB_LOG_H
#define RL_FORMAT_JOB_LOG_H

#include "format/reader.h"

typedef enum rl_job_field {
    RL_JOB_ID,
    RL_JOB_CLUSTER,
    RL_JOB_NODES,
    RL_JOB_START,
    RL_JOB_END,
    RL_JOB_SUBMIT,
    RL_JOB_NAME,
    RL_JOB_USER,
    RL_JOB_ACCOUNT,
    RL_JOB_PARTITION,
    RL_JOB_QOS,
    RL_JOB_STATE,
    /* Measures from here on, in bytes, seconds and joules. */
    RL_JOB_CORES,
    RL_JOB_GPUS,
    RL_JOB_MEMORY_REQUESTED,
    RL_JOB_MEMORY_USED,
    RL_JOB_TIME_LIMIT,
    RL_JOB_CPU_TIME,
    RL_JOB_ENERGY,
    RL_JOB_ELAPSED, /* these two only where there is no span to give them */
    RL_JOB_CORE_TIME,
    RL_JOB_FIELD_COUNT
} rl_job_field;

/* A set of fields is the sum of these. */
#define RL_JOB_BIT(field) (1U << (field))
#define RL_JOB_SPAN (RL_JOB_BIT(RL_JOB_START) | RL_JOB_BIT(RL_JOB_END))
/* Memory and time, both asked for and used. */
#define RL_JOB_USAGE                                                                               \
    (RL_JOB_BIT(RL_JOB_MEMORY_REQUESTED) | RL_JOB_BIT(RL_JOB_MEMORY_USED) |                        \
     RL_JOB_BIT(RL_JOB_TIME_LIMIT) | RL_JOB_BIT(RL_JOB_CPU_TIME))

typedef struct rl_job_log {
    rl_sink *sink;           /* NULL in a survey */
    rl_file_facts *findings; /* NULL in a reading */
    unsigned wanted;         /* by the sink, or still sought by the survey */
    bool wants_others;       /* fields under the format's own names */
    size_t slots[RL_JOB_FIELD_COUNT];
    rl_error fault; /* the first of the row */
} rl_job_log;

rl_job_log rl_job_log_to_survey(rl_file_facts *findings);
rl_job_log rl_job_log_to_read(rl_sink *sink);

/* Says which fields the file has. A `sought` one gets its meaning only once a row has a value for
 * it, and for a measure one that is not 0: schedulers write 0 for what they do not measure, and a
 * stored energy of 0 would hide the integral of power. */
void rl_job_log_declare(rl_job_log *log, unsigned certain, unsigned sought);
/* Declares a field under the format's own name, and gives its slot or RL_UNWANTED. A name that one
 * of the fields above has stays that field's. */
size_t rl_job_log_other(rl_job_log *log, rl_slice name);
/* Tells a survey that such a field gives this set of the fields above. */
void rl_job_log_trace(rl_job_log *log, const char *name, unsigned given);
/* Whether this is a survey that has no need to go past `bytes`. */
bool rl_job_log_has_enough(const rl_job_log *log, uint64_t bytes);

static inline bool rl_job_wants(const rl_job_log *log, rl_job_field field) {
    return log->wanted & RL_JOB_BIT(field);
}

/* An empty text and NaN are missing values. `text` must last until the row is emitted. */
void rl_job_set(rl_job_log *log, rl_job_field field, rl_slice text);
void rl_job_set_number(rl_job_log *log, rl_job_field field, double number);
void rl_job_set_epoch(rl_job_log *log, rl_job_field field, double seconds);

/* Makes the row a fault, unless it is one already. `hint` may be NULL. */
RL_PRINTF(3, 4) void rl_job_spoil(rl_job_log *log, const char *hint, const char *format, ...);
/* `number`. If that is NaN though there is a cell, spoils the row: the cell is not `what`. */
double rl_job_expect(rl_job_log *log, double number, const char *column, rl_slice cell,
                     const char *what);
/* As rl_sink_note. */
void rl_job_note(rl_job_log *log, int64_t line, const char *what);
/* As rl_sink_fault if the row is spoilt, and else nothing. */
RL_MUST_CHECK rl_status rl_job_check(rl_job_log *log, int64_t line, rl_error *err);
/* The same, but a sound row goes to the sink. */
RL_MUST_CHECK rl_status rl_job_emit(rl_job_log *log, int64_t line, rl_error *err);

/* A number with an optional K, M, G, T or P, in either case, which are powers of `base`. Without
 * one it counts `plain`s. NaN if it is anything else, or negative. */
double rl_job_scaled(rl_slice text, double base, double plain);
/* The seconds in [[[D-]H:]M:]S, where S may have a fraction. NaN if it is anything else. */
double rl_job_duration(rl_slice text);

#endif
