/* Fills a new table row by row. */
#ifndef RL_DB_APPENDER_H
#define RL_DB_APPENDER_H

#include "db/db.h"

typedef struct rl_appender rl_appender;

/* The table has the columns c0, c1..., at least one. A time is a BIGINT. The appender lives in
 * `arena`, and once created must be finished. */
RL_MUST_CHECK rl_status rl_appender_create(rl_appender **out, rl_arena *arena, rl_db *db,
                                           const rl_type *types, size_t count, rl_error *err);
const char *rl_appender_table(const rl_appender *appender);
/* Text must be UTF-8. */
RL_MUST_CHECK rl_status rl_appender_add(rl_appender *appender, const rl_cell *row, rl_error *err);
/* Gives `status` if that is a failure, and then drops the table. */
RL_MUST_CHECK rl_status rl_appender_finish(rl_appender *appender, rl_status status, rl_error *err);

#endif
