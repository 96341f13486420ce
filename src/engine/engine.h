/* Runs a plan as stages of SQL on an embedded DuckDB, or on Spark. */
#ifndef RL_ENGINE_ENGINE_H
#define RL_ENGINE_ENGINE_H

#include "plan/plan.h"
#include "rows/cursor.h"

typedef struct rl_progress {
    const char *activity; /* "reading bmc"; valid during the call */
    double done;          /* of the whole run, from 0 to 1 */
} rl_progress;

typedef enum rl_cache_choice { RL_CACHE_AS_PLANNED, RL_CACHE_ON, RL_CACHE_OFF } rl_cache_choice;
/* See docs/spark.md. */
typedef struct rl_spark_choice {
    bool is_chosen;
    const char *address;     /* of a Spark Connect server; only a rehearsal can do without */
    const char *work_folder; /* NULL for the default */
    const char *leave_in;    /* a new folder for the answer, which then has no rows here; or NULL */
} rl_spark_choice;

/* Zero gives the defaults. */
typedef struct rl_engine_options {
    bool no_kernels;  /* use each time step's plain SQL form */
    bool no_notes;    /* skip the queries behind the notes */
    bool only_cursor; /* the answer will be read through rl_answer_cursor, so may do without DuckDB
                       */
    int threads;      /* 0 for all cores */
    size_t memory;    /* in bytes, past which the work goes to disk; 0 for most of the machine's */
    rl_cache_choice cache;
    rl_spark_choice spark;
    struct rl_db_spares *spares; /* see db/db.h; may be NULL */
    /* Polled from another thread about 20 times a second, until the answer is destroyed; `progress`
     * is NULL once the answer is ready. Returning false cancels. May be NULL. */
    bool (*watch)(void *context, const rl_progress *progress);
    void *context;
    bool only_cancels; /* `watch` shows no progress, so that need not be exact */
} rl_engine_options;

/* Records in `plan` the intervals that it measures. The answer does not borrow the plan. */
RL_MUST_CHECK rl_status rl_engine_run(rl_answer **out, rl_plan *plan,
                                      const rl_engine_options *options, rl_error *err);
/* Measures the intervals that `plan` lacks, and gives the statements that a run would execute.
 * `sql` may be NULL if only the intervals are wanted. */
RL_MUST_CHECK rl_status rl_engine_rehearse(const char **sql, rl_arena *arena, rl_plan *plan,
                                           const rl_engine_options *options, rl_error *err);

/* Turns the rows into Arrow, and closes the database with its threads and its watcher. This is the
 * answer that the public functions take, and those below do not. Not for `only_cursor`. */
RL_MUST_CHECK rl_status rl_answer_settle(rl_answer *answer, rl_error *err);

/* Borrowed from the answer, and placed before the first row. */
RL_MUST_CHECK rl_status rl_answer_cursor(rl_cursor **out, rl_answer *answer, rl_error *err);
/* The same for what one SELECT makes of the table `answer`. A column keeps the units of the
 * answer's that it is named after. Not for a run with `only_cursor`. */
RL_MUST_CHECK rl_status rl_answer_select(rl_cursor **out, rl_answer *answer, const char *select,
                                         rl_error *err);
/* Writes straight into `path`, with the units and notes in the file's metadata. */
RL_MUST_CHECK rl_status rl_answer_write_parquet(rl_answer *answer, const char *path, rl_error *err);

#endif
