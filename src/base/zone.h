/* Time zones, from the system's TZif files. Times are microseconds since 1970; a "local" time is
 * a wall-clock reading counted as if it were UTC. */
#ifndef RL_BASE_ZONE_H
#define RL_BASE_ZONE_H

#include "base/arena.h"
#include "base/error.h"

#include <stdint.h>

/* Never changes, so threads may share one. NULL stands for UTC in every function. */
typedef struct rl_zone rl_zone;

/* `name` is an IANA name or a fixed offset such as +02:00. "UTC" gives NULL and needs no file.
 * Fails with RL_ERR_INPUT and no location. */
RL_MUST_CHECK rl_status rl_zone_load(const rl_zone **out, rl_arena *arena, const char *name,
                                     rl_error *err);
/* Where the rules of a zone of that name would be. */
const char *rl_zone_path(rl_arena *arena, const char *name);
int64_t rl_zone_to_local(const rl_zone *zone, int64_t time_us);
/* A repeated local time is the first one. A skipped one takes the offset from before the change. */
int64_t rl_zone_from_local(const rl_zone *zone, int64_t local_us);

/* Whether a change of the clocks leaves a local time with two meanings, or with none. */
typedef enum rl_doubt { RL_NO_DOUBT, RL_REPEATED, RL_SKIPPED, RL_DOUBT_COUNT } rl_doubt;

rl_doubt rl_zone_doubt(const rl_zone *zone, int64_t local_us);

/* Local times, from `first_us` and before `end_us`, that share one offset and are in no doubt. */
typedef struct rl_season {
    int64_t first_us, end_us, offset_us;
} rl_season;

/* The season nearest a local time, which lies outside it within a day or so of a change. */
rl_season rl_zone_season(const rl_zone *zone, int64_t local_us);

#endif
