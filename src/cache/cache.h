/* A folder of entries that any number of processes share. See README.md here for the protocol.
 *
 * An entry has a key, some facts as text, and perhaps a file of rows. Nothing here reports an
 * error: what cannot be read is absent, and what cannot be written is not kept. */
#ifndef RL_CACHE_CACHE_H
#define RL_CACHE_CACHE_H

#include "cache/settings.h"
#include "format/paths.h"

typedef struct rl_cache rl_cache;

/* An open file of the cache. Its path holds until it is released or the cache is closed, whatever
 * other processes do. */
typedef struct rl_cache_file {
    const char *path;
    const char *draft_name; /* until it is published */
    int descriptor;
} rl_cache_file;

typedef struct rl_cache_entry {
    const char *key;
    const char *kind, *subject; /* for people: "source" and "bmc" */
    const char *facts;
    const char *checksum; /* of its rows, or empty; the cache sets it */
} rl_cache_entry;

/* Makes the folder if it must. NULL if there can be none. The cache, and all that it gives, lives
 * in `arena`. `stopper` is asked while large files are read. */
rl_cache *rl_cache_open(rl_arena *arena, rl_cache_settings settings, rl_stopper stopper);
/* Lets go of all rows and, if anything was added, brings the folder under its cap. Accepts NULL. */
void rl_cache_close(rl_cache *cache);

/* The key for a description of all that an entry depends on. This user and this build are added. */
RL_PRINTF(2, 3) const char *rl_cache_key(rl_cache *cache, const char *format, ...);

/* Whether there is an undamaged entry. It then counts as used. Its rows are not looked at. */
bool rl_cache_find(rl_cache_entry *out, rl_cache *cache, const char *key);
/* NULL if they are gone or damaged. */
rl_cache_file *rl_cache_hold_rows(rl_cache *cache, const rl_cache_entry *entry);

/* An empty file to write rows to, or NULL. Unless it is published, it goes when it is released. */
rl_cache_file *rl_cache_draft(rl_cache *cache);
/* Another file may then get its path, so nothing that remembers paths may have read it. Accepts
 * NULL. */
void rl_cache_release(rl_cache *cache, rl_cache_file *file);
/* Replaces whatever has the entry's key, unless its rows are held. `rows` may be NULL. */
void rl_cache_publish(rl_cache *cache, rl_cache_entry entry, rl_cache_file *rows);

/* Text that is different once the file at `path` has changed. NULL if it cannot be read.
 * `modified_us` may be NULL, and so may `bytes`. */
const char *rl_cache_stamp(int64_t *bytes, int64_t *modified_us, rl_cache *cache, const char *path);

#endif
