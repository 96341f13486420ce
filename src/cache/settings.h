/* Whether there is a cache, where, and how large. */
#ifndef RL_CACHE_SETTINGS_H
#define RL_CACHE_SETTINGS_H

#include "base/text.h"

#include <stdint.h>

/* Zero is off, with the defaults for when it is turned on. */
typedef struct rl_cache_settings {
    bool is_on;
    const char *folder; /* absolute, or starting with "~/" */
    int64_t cap_bytes;
} rl_cache_settings;

/* With the defaults filled in and "~" replaced. The folder is NULL if that needs a home folder and
 * there is none. */
rl_cache_settings rl_cache_resolve(rl_arena *arena, rl_cache_settings settings);

#endif
