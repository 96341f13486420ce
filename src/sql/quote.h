/* The only ways in which a user's text becomes part of a DuckDB statement. */
#ifndef RL_SQL_QUOTE_H
#define RL_SQL_QUOTE_H

#include "base/arena.h"

const char *rl_sql_name(rl_arena *arena, const char *name);
const char *rl_sql_string(rl_arena *arena, const char *text);
/* A DOUBLE literal that reads back exactly. `number` is finite. */
const char *rl_sql_number(rl_arena *arena, double number);
/* A statement of a user's, less the semicolons and blanks at its end, to go inside another. */
const char *rl_sql_without_ending(rl_arena *arena, const char *sql);

#endif
