#include "base/scratch.h"

#include "base/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RANDOM_LETTERS = 6, AS_FOLDER = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC };

/* It names the machine, since on a shared file system another may not see our locks. */
static const char *stem(rl_arena *arena) {
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return rl_format(arena, "racklens-scratch-%s", host);
}

/* Where locks do not work, no sweep gets one either. */
static bool is_swept(const rl_scratch *scratch) {
    bool is_held = flock(scratch->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    return is_held || (access(scratch->path, F_OK) != 0 && errno == ENOENT);
}

/* A sweep may take a new folder before it is locked, and then another is made. */
rl_status rl_scratch_make(rl_scratch *out, rl_arena *arena, rl_error *err) {
    for (;;) {
        rl_status status = rl_temporary_folder_named(&out->path, arena, stem(arena), err);
        if (status != RL_OK)
            return status;
        out->lock = open(out->path, AS_FOLDER);
        if (!is_swept(out))
            return RL_OK;
        rl_scratch_remove(out);
    }
}

void rl_scratch_remove(rl_scratch *scratch) {
    if (!scratch->path)
        return;
    rl_folder_remove(scratch->path);
    if (scratch->lock >= 0)
        close(scratch->lock);
    *scratch = (rl_scratch){0};
}

static void remove_if_abandoned(const char *path) {
    int folder = open(path, AS_FOLDER);
    if (folder < 0)
        return;
    struct stat about;
    if (fstat(folder, &about) == 0 && about.st_uid == geteuid() &&
        flock(folder, LOCK_EX | LOCK_NB) == 0)
        rl_folder_remove(path);
    close(folder);
}

void rl_scratch_sweep(void) {
    const char *place = rl_temporary_place();
    DIR *listing = opendir(place);
    if (!listing)
        return;
    rl_arena arena = {0};
    const char *start = rl_format(&arena, "%s-", stem(&arena));
    for (const struct dirent *entry; (entry = readdir(listing));) {
        rl_slice name = rl_slice_of(entry->d_name);
        if (rl_slice_strip_start(&name, start) && name.length == RANDOM_LETTERS)
            remove_if_abandoned(rl_format(&arena, "%s/%s", place, entry->d_name));
    }
    rl_arena_release(&arena);
    closedir(listing);
}
