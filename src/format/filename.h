/* Fields that stand in a file's name, by the setting `filename: "{node}-{time}.txt"`.
 *
 * The pattern matches the end of the path, from a slash on, with or without ".gz" or ".zst".
 * `*` and `?` are as in a glob. Each field takes as little as it can, and "time" only what spells
 * one. */
#ifndef RL_FORMAT_FILENAME_H
#define RL_FORMAT_FILENAME_H

#include "base/text.h"

/* These two fail with RL_ERR_INPUT and no location. */
RL_MUST_CHECK rl_status rl_filename_fields(rl_strings *out, rl_arena *arena, const char *pattern,
                                           rl_error *err);
/* A cell for each of those fields. A time such as 20240301_1200 is respelled as ISO 8601. */
RL_MUST_CHECK rl_status rl_filename_cells(rl_strings *out, rl_arena *arena, const char *pattern,
                                          const char *path, rl_error *err);

#endif
