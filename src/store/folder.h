/* A store's folder: its files, and the locks by which processes share it. */
#ifndef RL_STORE_FOLDER_H
#define RL_STORE_FOLDER_H

#include "base/text.h"

#include <stdint.h>

#define RL_MANIFEST_FILE "manifest.db"
#define RL_LOCK_FILE "lock"
#define RL_LOG_FOLDER "log"
#define RL_TABLES_FOLDER "tables"
#define RL_DAMAGED_FOLDER "damaged"

/* Fails with RL_ERR_SYSTEM as "cannot <verb> <path>: <errno's words>", and leaves errno alone. */
RL_MUST_CHECK rl_status rl_fail_on_file(rl_error *err, const char *verb, const char *path);
/* Whether the errno is that of a full disk, or of a quota or limit that acts like one. */
bool rl_means_no_room(int cause);
/* These give false, and leave the cause in errno, if they cannot. */
bool rl_write_all(int file, rl_slice bytes);
bool rl_sync_folder(const char *path);
/* It may exist. Its parent is synced. */
bool rl_make_folder(const char *path);

/* Sorted, without "." and "..". A folder that is absent has none. */
RL_MUST_CHECK rl_status rl_list_folder(rl_strings *out, rl_arena *arena, const char *path,
                                       rl_error *err);

typedef RL_ARRAY(int64_t) rl_log_numbers;

/* Ascending. */
RL_MUST_CHECK rl_status rl_list_logs(rl_log_numbers *out, rl_arena *arena, const char *store,
                                     rl_error *err);
/* From the store's folder. */
const char *rl_log_name(rl_arena *arena, int64_t number);

/* Why the folder's file system may not keep a store safe, or NULL. */
const char *rl_file_system_doubt(rl_arena *arena, const char *path);

/* Each lock is a byte of the lock file, and belongs to one opening of it. The kernel lets go of a
 * dead process's locks. */
typedef enum rl_lock { RL_LOCK_APPEND, RL_LOCK_SEAL, RL_LOCK_COMPACT, RL_LOCK_CREATE } rl_lock;

/* Gives the descriptor, or -1 after failing. Closing it lets go of all its locks. */
int rl_locks_open(const char *store, bool writes, rl_error *err);
/* False if it failed, or would have had to wait. */
bool rl_lock_take(int locks, rl_lock lock, bool waits);
void rl_lock_release(int locks, rl_lock lock);

/* A reader pins every generation of the manifest, finds out which it has, and pins again from
 * that one on. Files that a generation has are kept while it is pinned. */
bool rl_pin_generations(int locks, int64_t from);
bool rl_is_generation_pinned(int locks, int64_t generation);

#endif
