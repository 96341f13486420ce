/* A plan: the datasets, steps and settings that answer one question, complete without a catalog. */
#ifndef RL_PLAN_PLAN_H
#define RL_PLAN_PLAN_H

#include "base/text.h"

#include <racklens/racklens.h>

typedef struct rl_plan rl_plan;
struct rl_dataset;

/* Who asks. Each test, written as for --where, lies beneath every value of every plan; a value
 * that cannot reach a tested dimension is refused. Where there are tests, samples and events that
 * have a user or an account and a place, but no job, take no part. */
typedef struct rl_principal {
    const char *name;
    rl_strings tests;
} rl_principal;

/* Whether it has tests, and so may see only a part of the data. Accepts NULL. */
static inline bool rl_is_scoped(const rl_principal *principal) {
    return principal && principal->tests.count;
}
/* Why such a one is not given what would need the rest. */
#define RL_NEEDS_EVERY_JOB "it needs the right to read every job"

/* The options that belong to a question, for telling them from a program's own. */
typedef struct rl_question_option {
    const char *flag;     /* "--by" */
    const char *argument; /* "DIM,...", or NULL if it takes none */
    const char *help;
} rl_question_option;

/* Ends with a NULL flag. */
extern const rl_question_option rl_question_options[];

/* The test, for --where, that a dimension is among a list of members. */
const char *rl_test_of_members(rl_arena *arena, const char *dimension, const char *members);

/* `words` are values and rl_question_options, as "--by", "rack" or as "--by=rack". With a NULL
 * principal nothing is filtered. Reads no data file. No input is kept. */
RL_MUST_CHECK rl_status rl_plan_create(rl_plan **out, const rl_catalog *catalog, rl_strings words,
                                       const rl_principal *principal, rl_error *err);
/* A plan that only reads one dataset: its hosts and times, and every column as _1, _2... */
RL_MUST_CHECK rl_status rl_plan_create_reading(rl_plan **out, const rl_catalog *catalog,
                                               const struct rl_dataset *dataset, rl_error *err);
/* `file` names the text in errors, and relative paths start from its folder. It may be NULL. */
RL_MUST_CHECK rl_status rl_plan_parse(rl_plan **out, rl_slice json, const char *file,
                                      rl_error *err);
/* Accepts NULL. */
void rl_plan_destroy(rl_plan *plan);

/* The zone in which to show the answer's times to people. */
const char *rl_plan_timezone(const rl_plan *plan);

/* Takes out what names files or servers, SQL included. It can then only be shown. */
void rl_plan_hide_sources(rl_plan *plan);
/* Each ends with a newline. Intervals that are not declared show once the engine has measured. */
const char *rl_plan_words(rl_arena *arena, const rl_plan *plan);
const char *rl_plan_dot(rl_arena *arena, const rl_plan *plan);
/* Fails with RL_ERR_INPUT if JSON cannot hold one of its paths. */
RL_MUST_CHECK rl_status rl_plan_json(const char **out, rl_arena *arena, const rl_plan *plan,
                                     rl_error *err);

#endif
