/* A store's folder, and its files. */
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

#endif
