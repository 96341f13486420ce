/* What a cache must know about a dataset's files without reading them. */
#ifndef RL_SOURCE_TRAITS_H
#define RL_SOURCE_TRAITS_H

#include "source/source.h"

/* The other file that reading `path` may open, or NULL. */
const char *rl_source_side_file(rl_arena *arena, const rl_source_spec *spec, const char *path);
bool rl_source_is_parquet(const rl_source_spec *spec, const char *path);
/* Whether a reading that ends with these tallies has the rows and the tallies that a reading of
 * only some of its columns would. A long table's rows are those of the metrics asked for, and a row
 * that is skipped for one cell would be kept without it. */
bool rl_source_is_divisible(const rl_source_spec *spec, rl_tallies tallies);

#endif
