/* Tables whose metrics are not one to a column. */
#ifndef RL_ADD_GUESS_SHAPE_H
#define RL_ADD_GUESS_SHAPE_H

#include "add/guess/name.h"
#include "add/guess/sample.h"

/* Of a long table, the names of its columns of metrics and of values. Else none. */
rl_strings rl_find_long(rl_arena *arena, const rl_sample *sample);
/* A long table with a column for each metric, which has any units that the table gives it. */
rl_sample rl_spread_long(rl_arena *arena, const rl_sample *sample);
/* Adds to `spread` the units that further rows of a long table give its metrics. */
void rl_gather_units(rl_sample *spread, rl_arena *arena, const rl_sample *sample);

/* The number of columns if there is none. */
size_t rl_find_unit_column(const rl_sample *sample);
/* The column whose units that one gives: the table's `value`, or else the one before it. */
size_t rl_find_measured_column(const rl_sample *sample);
/* Adds a copy of `cell` to the few different `units`, unless it is missing. */
void rl_note_unit(rl_strings *units, rl_arena *arena, const char *cell);

/* The `wide` setting that splits these columns into a grid of nodes and metrics, or NULL. */
const char *rl_find_wide(rl_arena *arena, const rl_dictionary *dictionary, rl_strings names);

#endif
