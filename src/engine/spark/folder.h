/* A folder of one run's own, which this machine and the cluster see under one path. */
#ifndef RL_ENGINE_SPARK_FOLDER_H
#define RL_ENGINE_SPARK_FOLDER_H

#include "base/text.h"

#include <sys/types.h>

typedef struct rl_work_folder {
    const char *path; /* absolute; NULL if there is none */
    mode_t mode;
} rl_work_folder;

/* Makes a new folder in `parent`. Unless it is private it gets the parent's permissions, since
 * Spark may run as another user. */
RL_MUST_CHECK rl_status rl_work_folder_create(rl_work_folder *out, rl_arena *arena,
                                              const char *parent, bool is_private, rl_error *err);
/* With all that is in it. */
void rl_work_folder_remove(rl_work_folder *folder);

/* Whether Hadoop takes `path` as it is, and not as a glob or an address. */
bool rl_is_hadoop_path(const char *path);

#endif
