/* The cache's folder as a whole. It may hold other files, which are never touched. */
#ifndef RL_CACHE_FOLDER_H
#define RL_CACHE_FOLDER_H

#include "cache/settings.h"

typedef struct rl_cache_item {
    const char *key;
    const char *kind, *subject; /* NULL if the entry is unfinished or damaged */
    int64_t bytes;              /* in whole blocks of 4 KiB */
    int64_t used_us;
} rl_cache_item;

typedef RL_ARRAY(rl_cache_item) rl_cache_items;

/* This user's entries, the most recently used first. A folder that does not exist has none. */
RL_MUST_CHECK rl_status rl_cache_list(rl_cache_items *out, rl_arena *arena, const char *folder,
                                      rl_error *err);
/* Removes them, and lists those that went. Rows that a running question holds stay. */
RL_MUST_CHECK rl_status rl_cache_clear(rl_cache_items *out, rl_arena *arena, const char *folder,
                                       rl_error *err);

#endif
