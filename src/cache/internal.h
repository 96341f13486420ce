/* What the files of this layer share: the cache's state, and the names in its folder. */
#ifndef RL_CACHE_INTERNAL_H
#define RL_CACHE_INTERNAL_H

#include "cache/cache.h"
#include "cache/digest.h"

#include <sys/stat.h>

/* A file's name is the prefix, a key, and one of these. A draft has a random key. */
#define RL_CACHE_PREFIX "racklens-"
#define RL_CACHE_FACTS ".facts"
#define RL_CACHE_ROWS ".parquet"
#define RL_CACHE_DRAFT ".draft"

struct rl_cache {
    rl_arena *arena;
    int folder; /* a descriptor */
    int64_t cap_bytes;
    rl_stopper stopper;
    const char *build;
    RL_ARRAY(rl_cache_file *) open;
    bool has_grown;
};

const char *rl_cache_file_name(rl_arena *arena, const char *key, const char *suffix);
/* Leaves the time of its last use alone. */
bool rl_cache_read_entry(rl_cache_entry *out, rl_arena *arena, int folder, const char *key);
/* Takes a file from all other processes until `*descriptor`, unless it is -1, is closed. Gives 0 if
 * it has or there is no such file, EWOULDBLOCK if one holds it, or another errno. */
int rl_cache_seize(int *descriptor, int folder, const char *name);
/* Removes litter, and then the least recently used entries until the rest fit. */
void rl_cache_trim(int folder, int64_t cap_bytes);

static inline int64_t rl_timespec_us(struct timespec time) {
    return (int64_t)time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

#endif
