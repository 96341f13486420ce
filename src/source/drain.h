/* Every row of a source, cell by cell, for a caller that keeps them itself. */
#ifndef RL_SOURCE_DRAIN_H
#define RL_SOURCE_DRAIN_H

#include "format/reader.h"
#include "source/source.h"

/* Adds all the tables and fields of a spec that has one file or one server, reading as much of it
 * as that takes. Its columns do not matter. */
RL_MUST_CHECK rl_status rl_source_fields(rl_file_facts *out, rl_db *db, const rl_source_spec *spec,
                                         rl_error *err);
/* Gives the rows to the spec's taker, in order, and then what reading left out or assumed. */
RL_MUST_CHECK rl_status rl_source_drain(rl_tallies *out, rl_arena *arena, rl_db *db,
                                        const rl_source_spec *spec, rl_error *err);

#endif
