/* From a dataset's paths to its files. */
#ifndef RL_SOURCE_PATHS_H
#define RL_SOURCE_PATHS_H

#include "db/db.h"

/* The files of each path in turn, those of one glob sorted by name, and each file once however many
 * names it has. A part of a path that exists as written is never read as a glob. Fails with no
 * location if a path gives no file. `db` is asked only whether it was cancelled. */
RL_MUST_CHECK rl_status rl_paths_expand(rl_strings *out, rl_arena *arena, const rl_db *db,
                                        rl_strings paths, rl_error *err);

#endif
