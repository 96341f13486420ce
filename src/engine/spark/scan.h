/* The SQL by which Spark's executors read portable files.
 *
 * It knows only the usual ways to write a row and a cell, and gives them the meaning that our own
 * readers do. At any other it fails, so that the files can go to those readers after all, which
 * either cope or name the line. */
#ifndef RL_ENGINE_SPARK_SCAN_H
#define RL_ENGINE_SPARK_SCAN_H

#include "plan/stage.h"
#include "source/source.h"

/* A query for the spec's columns as c0, c1..., from a view of files that are like `file`: of their
 * lines for CSV. A time that may be local also gives that reading, as l0, l1... NULL if a column's
 * type or reading rules it out. */
const char *rl_scan_query(rl_plan_stage *stage, const rl_source_spec *spec,
                          const rl_portable_file *file, const char *view);
/* The columns that the view of Parquet files needs, in brackets. */
const char *rl_scan_columns(rl_plan_stage *stage, const rl_source_spec *spec,
                            const rl_portable_file *file);
/* A query for one local time that the clocks repeat and one that they skip, among those in a
 * relation made by rl_scan_query; NULL if it can have none. */
const char *rl_scan_doubts(rl_plan_stage *stage, const rl_source_spec *spec, const char *relation);

#endif
