/* The job in question, and the runs that it is held against. */
#ifndef RL_WHY_SUBJECT_H
#define RL_WHY_SUBJECT_H

#include "catalog/catalog.h"
#include "why/table.h"

typedef struct rl_why_range {
    int64_t from_us, to_us;
} rl_why_range;

typedef struct rl_subject {
    rl_asker asker;
    const char *job, *cluster; /* the second may be NULL */
    const rl_why_row *facts;   /* its start and end, and any of the rest in find_facts */
    bool is_running;
    rl_strings nodes;
    rl_why_range span;   /* up to now at most */
    rl_why_range window; /* the end of that, whose samples are read */

    rl_why_rows earlier;    /* the latest first, each with its job, start and end */
    const char *no_earlier; /* why there are none */
    double slowdown;        /* its length over their median's, less 1; or NAN */

    const rl_why_table *company; /* see rl_subject_company */
} rl_subject;

/* Fills in all but the asker, which is set. */
RL_MUST_CHECK rl_status rl_subject_find(rl_subject *subject, rl_error *err);
/* Whether it may read other people's jobs. */
bool rl_subject_sees_all(const rl_subject *subject);
bool rl_subject_has_completed(const rl_subject *subject);
double rl_range_seconds(rl_why_range range);

/* These add to `options` whose rows count, and when: everyone's, or all on the job's cluster,
 * within a range; the job's within its window; and the earlier runs', which may be none. */
const rl_why_table *rl_ask_of_centre(rl_subject *subject, rl_why_range range, rl_strings values,
                                     rl_strings options);
const rl_why_table *rl_ask_of_cluster(rl_subject *subject, rl_why_range range, rl_strings values,
                                      rl_strings options);
const rl_why_table *rl_ask_of_job(rl_subject *subject, rl_strings values, rl_strings options);
const rl_why_table *rl_ask_of_earlier(rl_subject *subject, rl_strings values, rl_strings options);

/* The other jobs that were on its nodes for a part of the window worth naming, by node and job,
 * with a start and an end. Asked once. */
rl_why_rows rl_subject_company(rl_subject *subject);

/* logs.c */

bool rl_log_has(const rl_subject *subject, const rl_dataset *log, const char *name);
/* The datasets that store that value. */
rl_datasets rl_subject_logs(const rl_subject *subject, const char *name);
/* Of the events that struck the job, even if they lack a key. */
const rl_why_table *rl_ask_of_events(rl_subject *subject, rl_strings values, rl_strings options);

/* history.c */

/* Sets `earlier`, `no_earlier` and `slowdown`. */
void rl_subject_find_earlier(rl_subject *subject);
/* A sentence or two on how it compares. */
const char *rl_subject_summary(const rl_subject *subject);

#endif
