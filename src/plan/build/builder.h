/* Turns a design into steps. The search has decided what to join; this decides how.
 *
 *   emit.c      adding one step, with columns.c for naming what it works on
 *   read.c      a dataset's columns as rows
 *   way.c       a way's rows, with rule.c and attach.c for those of a formula
 *   relate.c    following a route to the places and labels that a question needs, by link.c
 *   task.c      one choice's rows: in range, related and placed in time; check.c tests them
 *   named.c     the same for events, some of which name their job
 *   during.c    the spans outside which a question's tests let no sample count
 *   measure.c, members.c, coverage.c    summarising them
 *   answer.c    lining the values up
 *   create.c    the plan around the steps
 *
 * Once a step has been refused the rest are ignored, so only create.c checks for failure. */
#ifndef RL_PLAN_BUILD_BUILDER_H
#define RL_PLAN_BUILD_BUILDER_H

#include "plan/search/search.h"
#include "plan/stage.h"

typedef struct rl_builder {
    rl_arena *arena; /* for scratch: a plan borrows nothing from it, or from the catalog */
    rl_plan *plan;
    const rl_dictionary *dictionary;
    const rl_search *search;
    json_t *made;     /* each step's index by its text, so that values share their work */
    bool is_bounded;  /* by the plan's range, which the input of a SQL rule is not */
    rl_keyset merged; /* keys that are grouped or joined without the outermost place around them */
    bool failed;
    rl_error *err;
} rl_builder;

/* What the rows are wanted for. */
typedef struct rl_demand {
    rl_keyset keys;        /* to have, besides the domains */
    rl_tests tests;        /* on places and labels; those that the rows can answer are applied */
    rl_strings clocks;     /* whose windows later steps reach across, beyond the plan's range */
    const rl_step *during; /* spans outside which no row matters either; or NULL */
    const rl_dimension *among; /* a place outside whose members in those spans none does; or NULL */
    bool all_time;             /* neither those nor the range say which rows matter */
    bool for_instants;         /* spans are to hold instants, rather than to cut stretches */
    bool ignores_time;         /* a link relates whatever it ever does */
} rl_demand;

/* emit.c */

#define RL_IN(...)                                                                                 \
    ((rl_steps){(const rl_step *[]){__VA_ARGS__}, RL_COUNT_OF(((const rl_step *[]){__VA_ARGS__}))})

/* The parameters are an object in the notation of json_pack. */
const rl_step *rl_emit(rl_builder *b, const char *op, rl_steps inputs, const char *format, ...);
/* Each of these gives its input back if it has nothing to do. */
const rl_step *rl_emit_tests(rl_builder *b, const rl_step *rows, rl_tests tests);
const rl_step *rl_emit_present(rl_builder *b, const rl_step *rows, rl_strings columns);
const rl_step *rl_emit_rename(rl_builder *b, const rl_step *rows, const char *from, const char *to);
const rl_step *rl_emit_drop(rl_builder *b, const rl_step *rows, rl_strings columns);
const rl_step *rl_emit_append(rl_builder *b, rl_steps parts);
const rl_step *rl_emit_clip(rl_builder *b, const rl_step *rows);
/* Makes the share, and the stretch, that is left to each row the whole of it. */
const rl_step *rl_emit_shorten(rl_builder *b, const rl_step *rows, bool is_amount);
/* Puts steps at their ends, as instants. */
const rl_step *rl_emit_ends(rl_builder *b, const rl_step *steps);

typedef struct rl_named_unit {
    const char *name;
    rl_unit unit;
} rl_named_unit;

const rl_step *rl_emit_convert(rl_builder *b, const rl_step *rows, rl_named_unit from,
                               rl_named_unit to);
const rl_step *rl_emit_distinct(rl_builder *b, const rl_step *rows, rl_strings columns);
const rl_step *rl_emit_summary(rl_builder *b, const rl_step *rows, rl_strings by,
                               const char *summary, const char *of);
const rl_step *rl_emit_portion(rl_builder *b, const rl_step *rows, rl_strings of);
const rl_step *rl_emit_check(rl_builder *b, const rl_step *rows, const rl_test *test,
                             const char *column);
/* With no `origin`, each sample holds only its own instant. */
const rl_step *rl_emit_hold(rl_builder *b, const rl_step *samples, rl_keyset series,
                            const rl_dataset *origin, bool for_instants);

/* columns.c */

/* Those of `a`, then the others of `b`. */
rl_strings rl_union(rl_builder *builder, rl_strings a, rl_strings b);
/* Those that the rows have. */
rl_strings rl_columns_in(rl_builder *b, const rl_step *rows, rl_strings columns);
rl_strings rl_key_names(rl_builder *b, rl_keyset keys);
const char *rl_list_column(rl_builder *b, const rl_dimension *key);
/* The column that holds each key that the rows have: its own, or else its list. */
rl_strings rl_key_columns(rl_builder *b, const rl_step *rows, rl_keyset keys);
rl_keyset rl_keys_in(rl_builder *b, const rl_step *rows, rl_keyset keys);
rl_keyset rl_tested_keys(rl_tests tests);
/* The tests on one of `keys` or, if not `inside`, on any other place or label. */
rl_tests rl_tests_on(rl_builder *b, rl_tests tests, rl_keyset keys, bool inside);
/* The keys that a route or an attachment joins on. */
rl_keyset rl_route_keys(const rl_route *route);
rl_keyset rl_attachment_keys(const rl_attachment *attachment);
/* Those that stand without the outermost place around them. */
rl_keyset rl_merged_keys(rl_builder *b, rl_keyset keys);

/* read.c */

typedef struct rl_read {
    const rl_dataset *dataset;
    rl_keyset keys;           /* those that it lacks are ignored */
    const rl_demand *request; /* NULL to read no times */
    bool numbered;
    json_t *columns; /* further ones, or NULL; taken */
} rl_read;

const rl_step *rl_emit_read(rl_builder *b, rl_read read);
/* [the file's column, how to read it], as a new reference. */
json_t *rl_cell_json(const rl_column *column);
/* As rl_emit_read, with `columns` as _value, or as the label that they hold. */
const rl_step *rl_read_values(rl_builder *b, rl_read read, rl_columns columns);
/* Whether reads for it skip the rows of some times. */
bool rl_demand_is_bounded(const rl_builder *b, const rl_demand *request);
/* The dataset's name if it has an interval, else NULL. */
const char *rl_clock_of(const rl_dataset *dataset);
/* For a step that looks one window of that dataset further. */
rl_demand rl_demand_beyond(rl_builder *b, rl_demand request, const rl_dataset *clock);

/* way.c, rule.c and attach.c. A measure is _value, in its quantity's units, and never missing. Rows
 * that are not sampled have a _row. */

const rl_step *rl_build_way(rl_builder *b, const rl_way *way, rl_demand request);
const rl_step *rl_build_rule(rl_builder *b, const rl_way *way, rl_demand request);

typedef struct rl_attaching {
    const rl_attachment *attachment;
    const char *into;
    rl_demand request;
    bool divides; /* the rows hold an amount, to be divided if they are multiplied */
} rl_attaching;

/* Adds the attachment's value to each row. */
const rl_step *rl_attach_to(rl_builder *b, const rl_step *rows, rl_attaching how);

/* link.c and relate.c */

typedef enum rl_sharing {
    RL_UNSHARED,         /* a row counts whole wherever it reaches */
    RL_SHARED,           /* its _share is divided among all that it reaches */
    RL_SHARED_BY_LABELS, /* and counts whole at each place */
} rl_sharing;

/* Lets through the rows that meet one of `passing` in the columns `on`. */
typedef struct rl_gate {
    const rl_step *passing;
    rl_keyset keys; /* among those */
    rl_strings on;
    bool is_timed; /* and only while that one lasts */
} rl_gate;

typedef RL_ARRAY(rl_gate) rl_gates;

typedef struct rl_relating {
    const rl_route *route;
    rl_demand request; /* its keys are the ones to reach */
    rl_tests applied;  /* tests that the rows have passed already */
    rl_gates gates;
    rl_sharing sharing;
    const char *expected;  /* names the rows in a note on the jobs that have none; or NULL */
    bool is_over_all_time; /* rows with no time are cut where what they reach changes */
} rl_relating;

rl_sharing rl_sharing_of(rl_quantity quantity);
/* One link of a route, about to be joined. */
typedef struct rl_hop {
    const rl_route_link *link;
    rl_keyset take;
    bool divides;          /* rl_follow decides */
    bool is_over_all_time; /* rows with no time stand for all of it, rather than adopt the link's */
    const rl_demand *request;
} rl_hop;

const rl_step *rl_follow(rl_builder *b, const rl_step *rows, rl_hop h, rl_sharing sharing);
/* The label, such as a job, whose members each hold a part of what the link is joined on; or NULL.
 */
const rl_dimension *rl_holder_in(rl_builder *b, const rl_route_link *link);
/* Gives each row, as `into`, the _value that `held` has for its `holders`. A job with a row for
 * each node holds an equal part on each. */
const rl_step *rl_add_holdings(rl_builder *b, const rl_step *rows, rl_keyset holders,
                               const rl_step *held, const char *into);
/* Explodes those of `keys` that are still lists. */
const rl_step *rl_open_lists(rl_builder *b, const rl_step *rows, rl_keyset keys,
                             rl_sharing sharing);
/* Joins link after link to the rows themselves. A row comes out once for each path. */
const rl_step *rl_relate_rows(rl_builder *b, const rl_step *rows, rl_relating how);
/* The same for rows of any number: works the route out for each distinct key, over all time, and
 * joins the rows to that once. A row comes out once for each combination that it reaches. If the
 * rows are those of a `way`, their keys may be found without them. */
const rl_step *rl_relate_series(rl_builder *b, const rl_step *rows, const rl_way *way,
                                rl_relating how);
/* The distinct combinations of `keys` in at least the rows that matter to the request. */
const rl_step *rl_distinct_keys(rl_builder *b, const rl_step *rows, const rl_way *way,
                                rl_keyset keys, rl_demand request);

/* named.c */

/* The label by which the choice's events may name a member that its route reaches; or NULL. */
const rl_dimension *rl_naming_in(const rl_choice *choice);
/* As rl_relate_series for such events, whose shares are then already taken. */
const rl_step *rl_relate_named(rl_builder *b, const rl_step *rows, const rl_choice *choice,
                               rl_relating how);

/* during.c */

/* Sets the request's `during` and `among`, if the choice's samples must lie in some spans to pass.
 */
void rl_keep_to_spans(rl_demand *request, rl_builder *b, const rl_choice *choice, rl_tests tests);
/* The request with only those of its tests, and its `among`, that are on one of `keys`. */
rl_demand rl_demand_on(rl_builder *b, rl_demand request, rl_keyset keys);

/* task.c and check.c: one choice for one value. */

typedef struct rl_task {
    rl_builder *b;
    const rl_question *question;
    const rl_value *value;
    const rl_choice *choice;
    rl_keyset by;         /* the answer's places and labels */
    rl_keyset also;       /* further keys that the summary needs */
    const rl_step *times; /* if the value follows another: that one's keys and _time */
} rl_task;

rl_demand rl_task_request(const rl_task *task);
/* The rows that pass the tests on measures, but for gates. */
const rl_step *rl_task_check(const rl_task *task, const rl_step *rows);
/* The tests that wait until the route has been followed. Without `rows`, only those that do not
 * depend on their times. */
rl_gates rl_task_gates(const rl_task *task, const rl_step *rows);
/* With the keys of the answer. */
const rl_step *rl_task_relate(const rl_task *task, const rl_step *rows, rl_sharing sharing);
/* Both of those, for the part of the rows that is in range. */
const rl_step *rl_task_gather(const rl_task *task, const rl_step *rows, rl_sharing sharing);
/* Each series of the rows that matter to `of`, for each stretch of time in which it reaches an
 * answer row. */
const rl_step *rl_task_series(const rl_task *task, const rl_step *rows, rl_demand of,
                              rl_sharing sharing);
/* In buckets, or at the times that the value follows. */
const rl_step *rl_task_place(const rl_task *task, const rl_step *rows);
/* The columns that tell the rows' answer row. */
rl_strings rl_task_groups(const rl_task *task, const rl_step *rows);
/* Those that tell the source row of rows that are not sampled. */
rl_strings rl_task_identity(const rl_task *task);
/* Each `identity` once for each answer row. */
const rl_step *rl_task_once(const rl_task *task, const rl_step *rows, rl_strings identity);

/* Each gives rl_task_groups and a _value. */

const rl_step *rl_summarise_measure(const rl_task *task);
const rl_step *rl_summarise_coverage(const rl_task *task);
/* Over the union of the decision's choices. A value with no summary gives no _value. */
const rl_step *rl_summarise_members(rl_task task, const rl_decision *decision);

/* answer.c */

const rl_step *rl_build_answer(rl_builder *b, const rl_design *design);
/* The rows that a SQL rule gives; NULL after a failure. */
const rl_step *rl_build_sql_rule(rl_builder *b, const rl_dataset *rule);

#endif
