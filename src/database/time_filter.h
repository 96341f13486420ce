/* A range of time as a condition that a database can test, by an index where the type allows. */
#ifndef RL_DATABASE_TIME_FILTER_H
#define RL_DATABASE_TIME_FILTER_H

#include "database/driver.h"
#include "database/fetch.h"

/* A column of the rows, which go by the name `r`. */
const char *rl_column_sql(rl_arena *arena, const char *name);
/* False only of rows that surely lie outside the choice's range; NULL if their types cannot tell.
 * `time` and `end` are the choice's fields. */
const char *rl_time_filter(rl_arena *arena, const rl_fetch *fetch, rl_sql_column time,
                           rl_sql_column end);

#endif
