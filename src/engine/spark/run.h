/* One run of a plan on Spark, or the writing of a script for one.
 *
 * The steps write on a stage whose relations are Spark's. Beside it is an ordinary session on the
 * answer's DuckDB, which reads what Spark cannot and runs users' own SQL. Rows pass between the two
 * as Parquet in the work folder. As in a session, nothing more is done after a failure. */
#ifndef RL_ENGINE_SPARK_RUN_H
#define RL_ENGINE_SPARK_RUN_H

#include "engine/session.h"
#include "engine/spark/folder.h"
#include "spark/client.h"
#include "sql/spark.h"

/* A query with a name. Spark gets it only inside the statements that use it, which saves a call
 * and the work of analysing it again for each view above it. */
typedef struct rl_view {
    const char *name, *query;
} rl_view;

/* A dataset that Spark can read. */
typedef struct rl_placed {
    rl_plan_dataset *dataset;
    const char *relation;
    const char *local; /* the relation that it was converted from; NULL if executors read it */
    bool is_in_place;  /* they read it anew for each statement */
} rl_placed;

/* A query for one row, which is asked only once. */
typedef struct rl_row_query {
    const char *query;
    size_t count;
    const char **cells;
} rl_row_query;

typedef struct rl_spark_run {
    rl_session session; /* first, so that an operation can find the run */
    rl_session *local;
    rl_spark *client; /* NULL while writing a script */
    rl_work_folder folder;
    const char *answer_folder; /* where the last step's rows go, if not into that */
    RL_ARRAY(rl_view) views;
    RL_ARRAY(rl_placed) placed;
    rl_steps made;
    RL_ARRAY(rl_row_query) inquiries;
    size_t answered;   /* of those, from the first */
    bool only_gathers; /* inquiries wait to be asked together, and notes are dropped */
} rl_spark_run;

/* relations.c */

/* It errs only towards yes, at a column or a string that looks like the relation's name. */
bool rl_sql_mentions(const char *sql, const char *relation);
void rl_run_view(rl_spark_run *run, const char *name, const char *query);
/* `query` after a WITH for every view that it needs. */
const char *rl_run_with_views(rl_spark_run *run, const char *query);
/* Works out `query` now, into a folder of that name. */
void rl_run_table(rl_spark_run *run, const char *name, const char *query);
/* Makes a view of the files that Hadoop finds by `glob`. `columns` is "" or a list in brackets. */
void rl_run_files(rl_spark_run *run, const char *name, const char *format, const char *columns,
                  const char *glob);
/* Writes a query of the local session as the files of a table. */
void rl_run_export(rl_spark_run *run, const char *name, const char *query);
/* The same, and then makes it a table of Spark's, in place of any view of that name. */
void rl_run_upload(rl_spark_run *run, const char *name, const char *query);
/* A query by which the local session reads one of Spark's tables. */
const char *rl_run_download(rl_spark_run *run, const char *name);
/* Takes over the local session's failure and notes. Says whether all is well. */
bool rl_run_follow_local(rl_spark_run *run);

/* asking.c */

const char **rl_run_ask(rl_spark_run *run, size_t count, const char *query);
/* Asks in a few statements all that the reviews of the steps that were made are going to. */
void rl_run_prepare_reviews(rl_spark_run *run);

/* datasets.c */

const char *rl_run_source(rl_spark_run *run, const rl_step *read);
int64_t rl_run_interval_us(rl_spark_run *run, rl_plan_dataset *dataset);
/* If the run has failed because executors could not read a dataset, converts that, undoes the
 * failure and gives true. `statement` is the one that failed. */
bool rl_run_recover(rl_spark_run *run, const char *statement);

#endif
