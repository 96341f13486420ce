#include "base/folder.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPEN_FOLDERS = 16 };

const char *rl_temporary_place(void) {
    const char *place = getenv("TMPDIR");
    return place && *place ? place : "/tmp";
}

rl_status rl_temporary_folder(const char **out, rl_arena *arena, rl_error *err) {
    return rl_temporary_folder_named(out, arena, "racklens", err);
}

rl_status rl_temporary_folder_named(const char **out, rl_arena *arena, const char *stem,
                                    rl_error *err) {
    const char *place = rl_temporary_place();
    *out = mkdtemp(rl_format(arena, "%s/%s-XXXXXX", place, stem));
    if (*out)
        return RL_OK;
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "cannot create a temporary folder in %s: %s", place,
                 strerror(errno));
    rl_error_hint(err, "set TMPDIR to a folder that you can write to");
    return RL_ERR_SYSTEM;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    remove(path);
    return 0;
}

void rl_folder_remove(const char *path) {
    nftw(path, remove_entry, MOST_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
