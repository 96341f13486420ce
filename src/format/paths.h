/* From a dataset's paths to its files. */
#ifndef RL_FORMAT_PATHS_H
#define RL_FORMAT_PATHS_H

#include "base/text.h"

/* Asked now and then whether to give up. Zero never does. */
typedef struct rl_stopper {
    bool (*should_stop)(const void *context);
    const void *context;
} rl_stopper;

/* The files of each path in turn, those of one glob sorted by name, and each file once however many
 * names it has. A part of a path that exists as written is never read as a glob. Fails with no
 * location if a path gives no file. */
RL_MUST_CHECK rl_status rl_paths_expand(rl_strings *out, rl_arena *arena, rl_stopper stopper,
                                        rl_strings paths, rl_error *err);
/* Without ".gz" or ".zst". */
rl_slice rl_path_unpacked(const char *path);

#endif
