/* The files that a user's paths lead to, and how a catalog spells them. */
#ifndef RL_ADD_FILES_H
#define RL_ADD_FILES_H

#include "format/paths.h"

typedef struct rl_loose_file {
    const char *shown;    /* as the user would write it */
    const char *path;     /* absolute */
    const char *identity; /* equal for all names of one file */
    size_t size;
    const char *why_skipped;      /* or NULL */
    bool is_known;                /* the catalog has it already */
    const struct rl_group *group; /* or NULL */
} rl_loose_file;

typedef RL_ARRAY(rl_loose_file *) rl_loose_files;

/* Each of `paths` is a file, a glob, or a folder, which gives all in and under it but for hidden
 * names and links to folders. Each file comes once, and what cannot be one has `why_skipped`. */
RL_MUST_CHECK rl_status rl_find_files(rl_loose_files *out, rl_arena *arena, rl_strings paths,
                                      rl_stopper stopper, rl_error *err);
/* NULL if there is no such file. */
const char *rl_file_identity(rl_arena *arena, const char *path);

/* "." if it has none. */
const char *rl_path_folder(rl_arena *arena, const char *path);
/* The way from `folder` to `path`, both absolute; `path` itself if they share only the root. */
const char *rl_path_from(rl_arena *arena, const char *folder, const char *path);

#endif
