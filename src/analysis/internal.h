/* A report from the inside. */
#ifndef RL_ANALYSIS_INTERNAL_H
#define RL_ANALYSIS_INTERNAL_H

#include "analysis/report.h"

#include <pthread.h>
#include <stdatomic.h>

/* Both are RL_FOREVER from zero where there is no bound. */
typedef struct rl_time_range {
    int64_t from_us, to_us;
} rl_time_range;

typedef struct rl_planned {
    rl_panel_plan shown;
    rl_plan *plan;
    rl_strings notes;    /* on the values that were left out */
    size_t run;          /* of its plan */
    rl_cursor *computed; /* by a module, in place of a plan; or NULL */
} rl_planned;

/* A question that some panels in a row share. */
typedef struct rl_question_run {
    rl_report *report;
    rl_plan *plan;
    bool needs_sql, is_begun, has_thread;
    atomic_bool is_dropped;
    pthread_t thread;
    rl_status status;
    rl_answer *answer;
    rl_error err;
} rl_question_run;

typedef struct rl_known_interval {
    const char *dataset;
    int64_t us;
} rl_known_interval;

struct rl_report {
    rl_arena arena;
    rl_report_order order;
    const char **values;  /* for each of the analysis's parameters; NULL if it has none */
    rl_time_range range;  /* as asked, at one "now" */
    rl_time_range extent; /* the part of that which the jobs, or else the data, cover */
    bool has_extent;
    RL_ARRAY(rl_known_interval) intervals;
    RL_ARRAY(rl_planned) panels;
    RL_ARRAY(rl_question_run) runs;
    size_t at_once;
    struct rl_computing *computing; /* see module.h */
};

/* answers.c */

/* For when the panels are planned. */
void rl_list_runs(rl_report *report);
/* The answer lasts until another run's is asked for. */
RL_MUST_CHECK rl_status rl_answer_of(rl_answer **out, rl_report *report, size_t number,
                                     rl_error *err);
/* Ends the others, and frees their answers. */
void rl_keep_runs(rl_report *report, size_t first, size_t count);

/* arguments.c */

/* Sets `values` and `range`. */
RL_MUST_CHECK rl_status rl_bind_arguments(rl_report *report, rl_error *err);
/* NULL if it has none. */
const char *rl_argument(const rl_report *report, const char *name);
/* The word with its placeholders filled. */
const char *rl_fill_word(rl_report *report, const char *word, const char *every);
/* Fails with RL_ERR_NO_ANSWER if the asker may not have a question ignore those filters. */
RL_MUST_CHECK rl_status rl_check_ignoring(const rl_report *report, rl_strings ignored,
                                          rl_error *err);
/* The range of such a question. One that ignores the job still keeps to that job's time. */
rl_time_range rl_range_ignoring(const rl_report *report, rl_strings ignored);
/* The options that the filters and that range add to a question. */
rl_strings rl_filter_words(rl_report *report, rl_strings ignored, rl_time_range range);
/* A SELECT of one row, with a column for each argument. `every` may be NULL. */
const char *rl_arguments_sql(rl_report *report, rl_time_range range, const char *every);

/* buckets.c */

/* Planning does not depend on the buckets, so any will do until the datasets are known. */
#define RL_ANY_BUCKETS "1h"

/* Sets `extent` unless it is set. Fails with RL_ERR_NO_ANSWER if it would be empty. */
RL_MUST_CHECK rl_status rl_find_extent(rl_report *report, rl_error *err);
/* Buckets that suit the extent, and that the plan's samples leave no holes in. */
RL_MUST_CHECK rl_status rl_fit_buckets(const char **out, rl_report *report, rl_plan *plan,
                                       rl_error *err);

/* panels.c */

/* That the catalog cannot answer it is no failure. */
RL_MUST_CHECK rl_status rl_plan_panel(rl_planned *out, rl_report *report, const rl_panel *panel,
                                      rl_error *err);

#endif
