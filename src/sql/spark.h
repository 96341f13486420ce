/* Spark SQL, as of Spark 4.1.
 *
 * Spark cannot expand a hostlist, so a cell that lists members reaches it expanded: the cell's own
 * text, then each member after a NUL, which no cell can hold. With no member, it has one NUL. */
#ifndef RL_SQL_SPARK_H
#define RL_SQL_SPARK_H

#include "sql/dialect.h"

extern const rl_dialect rl_spark_sql;

/* What the dialect takes for granted, whatever a site has set: names and values in turn. */
extern const rl_strings rl_spark_settings;

/* Spark's name for the Parquet type that DuckDB calls `type`; NULL if it has none in common. */
const char *rl_spark_type(const char *type);

/* spark_patterns.c. Java's forms of a glob, for text with a character for each byte, and of an RE2
 * expression and its replacement. */
const char *rl_java_glob(rl_arena *arena, const char *glob);
const char *rl_java_pattern(rl_arena *arena, const char *re2);
const char *rl_java_replacement(rl_arena *arena, const char *re2);

#endif
