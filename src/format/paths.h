/* From a dataset's paths to its files, and the parts of a path. */
#ifndef RL_FORMAT_PATHS_H
#define RL_FORMAT_PATHS_H

#include "base/text.h"

/* Asked now and then whether to give up. Zero never does. */
typedef struct rl_stopper {
    bool (*should_stop)(const void *context);
    const void *context;
} rl_stopper;

static inline bool rl_should_stop(rl_stopper stopper) {
    return stopper.should_stop && stopper.should_stop(stopper.context);
}

/* The files of each path in turn, those of one glob sorted by name, and each file once however many
 * names it has. A part of a path that exists as written is never read as a glob. Fails with no
 * location if a path gives no file. */
RL_MUST_CHECK rl_status rl_paths_expand(rl_strings *out, rl_arena *arena, rl_stopper stopper,
                                        rl_strings paths, rl_error *err);
/* Without ".gz" or ".zst". */
rl_slice rl_path_unpacked(const char *path);
/* What follows the last slash. */
const char *rl_path_name(const char *path);
/* `path` itself if it is absolute. */
const char *rl_path_in(rl_arena *arena, const char *folder, const char *path);
/* A glob that matches `path` alone. */
const char *rl_glob_literal(rl_arena *arena, const char *path);

#endif
