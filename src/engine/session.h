/* One run of a plan: the stage that its steps write on. After a failure it does nothing more. */
#ifndef RL_ENGINE_SESSION_H
#define RL_ENGINE_SESSION_H

#include "engine/answer.h"
#include "plan/held.h"
#include "source/source.h"

/* A dataset whose files have been opened. */
typedef struct rl_opened {
    const rl_plan_dataset *dataset;
    const char *opening; /* see rl_opening_of; NULL if it is for all the reads */
    const char *relation;
    rl_source_spec spec;
    rl_source source;
    rl_held held;   /* with no flow unless the kernels hold its samples */
    rl_held totals; /* or have only added them up */
    bool is_sound;  /* every cell has been read */
} rl_opened;

static inline bool rl_opened_serves(const rl_opened *opened, const char *opening) {
    return !opened->opening || rl_equal(opened->opening, opening);
}

typedef struct rl_session {
    rl_plan_stage stage; /* first, so that an operation can find the session */
    rl_answer *answer;
    rl_status status;
    rl_error *err;
    rl_steps to_run; /* in order */
    RL_ARRAY(rl_opened *) opened;
    RL_ARRAY(rl_opened) listed; /* by rl_fetch_members; only the dataset and relation are set */
    rl_strings measured;        /* "bmc every 5m" */
    rl_strings read_notes;      /* on what reading the files left out or assumed */
    bool has_doubts;            /* of local times, among those notes */
    struct rl_caching *caching; /* or NULL */
    struct rl_session *driver;  /* that runs the steps, if this one only reads datasets for it */
    /* In place of rl_session_make; may be NULL. */
    void (*make)(struct rl_session *session, const rl_step *step, bool is_kept);
    /* In place of making an opened dataset's relation; may be NULL. */
    void (*load)(struct rl_session *session, rl_opened *opened);

    bool is_eager;  /* a view is made at once, so that its faults are its own step's */
    bool rehearses; /* statements go into the script... */
    bool is_dry;    /* ...and for now nowhere else */
    rl_text script;
} rl_session;

static inline rl_session *rl_session_of(rl_plan_stage *stage) {
    return (rl_session *)stage;
}

/* `plan` is borrowed for as long as the session is used. */
rl_session rl_session_begin(rl_answer *answer, const rl_plan *plan, rl_error *err);
/* Records the outcome of a call that was given the session's `err`. Says whether all is well. */
bool rl_session_check(rl_session *session, rl_status status);
/* Runs a statement, but leaves it out of the script. */
void rl_session_execute(rl_session *session, const char *sql);
/* Every cell of a result, row after row; none after a failure. */
rl_strings rl_session_ask(rl_session *session, const char *query);
void rl_session_keep(rl_session *session, const char *name, const char *query, rl_phrase how);
void rl_session_announce(rl_session *session, const char *activity);
/* For after FROM in DuckDB: the rows of Parquet files that a run has written. */
const char *rl_parquet_rows(rl_arena *arena, rl_strings paths);

/* datasets.c. The first gives a harmless relation after a failure. */
const rl_opened *rl_session_open(rl_session *session, rl_plan_dataset *dataset);
/* The same for one read, which may need only a part of the dataset. */
const rl_opened *rl_session_open_for(rl_session *session, const rl_step *read);
int64_t rl_session_interval_us(rl_session *session, rl_plan_dataset *dataset);
/* Its two halves, for any engine. `relation` has the dataset's cells, and the interval is 0 if no
 * series has two samples. */
int64_t rl_measure_interval_us(rl_plan_stage *stage, const rl_plan_dataset *dataset,
                               const char *relation);
int64_t rl_session_set_interval(rl_session *session, rl_plan_dataset *dataset, int64_t interval_us);
/* Notes the local times in doubt that have been read since the last call. */
void rl_session_note_doubts(rl_session *session, const char *subject);
/* Where the catalog declares a column or, for NULL, the dataset. */
rl_location rl_declared_at(const rl_plan_dataset *dataset, const char *column);
/* Puts the file and line in the session's error, if a dataset is to blame for it. */
bool rl_session_blame(rl_session *session);

/* The dataset with every cell that a step needs. */
RL_MUST_CHECK rl_status rl_describe_dataset(rl_source_spec *spec, rl_plan_stage *stage,
                                            const rl_plan_dataset *dataset, rl_error *err);
/* A query for the keys of the series that an interval is measured on. `count` is the aggregate that
 * gives a series' number of rows. */
const char *rl_series_to_measure(rl_plan_stage *stage, const char *relation, rl_strings key,
                                 const char *count);

/* holding.c. */
rl_kernels *rl_kernels_create(rl_answer *answer, const rl_plan *plan);
/* Makes the dataset's relation by way of the kernels, if that pays. Says whether it tried. */
bool rl_session_hold(rl_session *session, rl_opened *opened);
/* Has the kernels hold its samples, if they can, and makes no relation. */
void rl_session_hold_only(rl_session *session, rl_opened *opened);

/* pushdown.c. Whether the dataset is in a database that will be asked for only some of its rows. */
bool rl_is_narrowed(rl_plan_stage *stage, const rl_plan_dataset *dataset);
/* To the reads of one opening or, for NULL, to all. */
rl_row_choice rl_rows_that_matter(rl_session *session, const rl_plan_dataset *dataset,
                                  const char *opening);
/* Whether a read gives only names, and no step can tell how often each comes. */
bool rl_only_lists(rl_plan_stage *stage, const rl_step *read);
/* The dataset's relation or, for such a read of one cell, a table of its members if there is one.
 */
const char *rl_least_to_read(rl_plan_stage *stage, const rl_opened *opened, const rl_step *read);
/* A relation for all such reads of a dataset, with every combination of their cells. */
const char *rl_fetch_members(rl_session *session, const rl_plan_dataset *dataset);
/* A relation with the keys and times, under the dataset's names for those cells, of at least the
 * series that its interval is measured on. */
const char *rl_fetch_series_to_measure(rl_session *session, const rl_plan_dataset *dataset);

/* members.c. A name that is the same for reads that share an opening of their dataset; NULL if all
 * of them do. */
const char *rl_opening_of(rl_session *session, const rl_step *read);
/* Whether a test of a filter is that its column is one of some texts. */
bool rl_names_members(const json_t *test);
/* Whether that test of a filter is among what the read asks the store for. */
bool rl_is_chosen_by(rl_session *session, const rl_step *read, const json_t *test);
void rl_choose_members(rl_row_choice *choice, rl_session *session, const rl_step *read);

/* engine.c. Makes the relation of every step that `last` needs, and says which those are. */
const bool *rl_session_run(rl_session *session, const rl_step *last, bool keeps_last);
/* Whether the steps will be reviewed for notes. */
bool rl_session_wants_reviews(const rl_session *session);
/* Makes one step's relation, as a table if it is kept. */
void rl_session_make(rl_session *session, const rl_step *step, bool is_kept);
/* Gives the answer its fields, and the notes of the plan and of the steps that are marked. */
void rl_session_conclude(rl_session *session, const bool *is_reviewed);
/* Runs the whole plan, and gives the answer its table, fields and notes. */
void rl_session_answer(rl_session *session);

#endif
