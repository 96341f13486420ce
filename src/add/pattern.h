/* What the names of a dataset's files have in common. Paths are as the catalog will have them. */
#ifndef RL_ADD_PATTERN_H
#define RL_ADD_PATTERN_H

#include "base/text.h"

/* A glob for `path` with any numbers in place of its own. */
const char *rl_glob_any_numbers(rl_arena *arena, const char *path);

typedef RL_ARRAY(rl_strings) rl_glob_lists;

/* Lists of globs that each cover `paths`, from that which allows for most further files down to the
 * paths themselves. `any_node` is for files that are named after their nodes. */
rl_glob_lists rl_glob_candidates(rl_arena *arena, rl_strings paths, bool any_node);

/* The name with `*` for what varies among the files or is a date: "*-power-*.csv". */
const char *rl_shared_name(rl_arena *arena, rl_strings paths);

/* A `filename` setting with {`place`} for the word that varies, unless `place` is NULL, and with
 * {time} for a date if `wants_time`. NULL if that leaves no field, or does not fit every path. */
const char *rl_filename_proposal(rl_arena *arena, rl_strings paths, const char *place,
                                 bool wants_time);

#endif
