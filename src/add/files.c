#include "add/files.h"

#include "base/index.h"
#include "base/utf8.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_FILES = 1000000 };

const char *rl_path_folder(rl_arena *arena, const char *path) {
    size_t length = (size_t)(rl_path_name(path) - path);
    return length ? rl_copy(arena, (rl_slice){path, length > 1 ? length - 1 : 1}) : ".";
}

const char *rl_path_from(rl_arena *arena, const char *folder, const char *path) {
    const char *start = rl_equal(folder, "/") ? folder : rl_format(arena, "%s/", folder);
    size_t shared = 0;
    for (size_t i = 0; start[i] && start[i] == path[i]; i++)
        shared = path[i] == '/' ? i + 1 : shared;
    if (shared <= 1 && start[1])
        return path;
    rl_text way = {.arena = arena};
    for (const char *c = start + shared; *c; c++)
        rl_text_add(&way, "%s", *c == '/' ? "../" : "");
    return rl_format(arena, "%s%s", rl_text_get(&way), path + shared);
}

static const char *identity_of(rl_arena *arena, const struct stat *facts) {
    return rl_format(arena, "%jx:%jx", (uintmax_t)facts->st_dev, (uintmax_t)facts->st_ino);
}

const char *rl_file_identity(rl_arena *arena, const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 ? identity_of(arena, &facts) : NULL;
}

/* Links stay as they are, since the user may point them elsewhere, except where ".." follows one.
 */
static const char *absolute(rl_arena *arena, const char *path) {
    char real[PATH_MAX];
    const char *full = path[0] != '/' && realpath(".", real) && real[1] ? real : "";
    full = rl_copy(arena, rl_slice_of(full));
    for (rl_slice rest = rl_slice_of(path); rest.data;) {
        rl_slice part = rl_slice_cut(&rest, '/');
        if (part.length && !rl_slice_is(part, "."))
            full = rl_format(arena, "%s/%.*s", full, (int)part.length, part.data);
        if (rl_slice_is(part, "..") && realpath(full, real))
            full = rl_copy(arena, rl_slice_of(real[1] ? real : ""));
    }
    return full;
}

typedef struct walk {
    rl_arena *arena;
    rl_stopper stopper;
    rl_loose_files files;
    rl_index seen;
    rl_error *err;
} walk;

static rl_status visit(walk *w, const char *shown, const char *path, bool is_named);

static bool is_spellable(const char *path) {
    for (const char *c = path; *c; c++)
        if ((unsigned char)*c < ' ')
            return false;
    return rl_utf8_is_valid(rl_slice_of(path));
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static rl_status enter(walk *w, rl_loose_file *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder->shown, &entries, is_visible, by_name);
    if (count < 0) {
        folder->why_skipped = rl_format(w->arena, "cannot be read: %s", strerror(errno));
        RL_PUSH(w->arena, &w->files, folder);
    }
    rl_slice shown = rl_slice_of(folder->shown);
    while (rl_slice_strip_end(&shown, "/"))
        continue;
    const char *start =
        rl_slice_is(shown, ".") ? "" : rl_format(w->arena, "%.*s/", (int)shown.length, shown.data);
    rl_status status = RL_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (status == RL_OK)
            status = visit(w, rl_format(w->arena, "%s%s", start, name),
                           rl_format(w->arena, "%s/%s", folder->path, name), false);
        free(entries[i]);
    }
    free(entries);
    return status;
}

static rl_status visit(walk *w, const char *shown, const char *path, bool is_named) {
    if (rl_should_stop(w->stopper))
        return rl_fail(w->err, RL_ERR_CANCELLED, NULL, "cancelled");
    if (w->files.count == MOST_FILES)
        return rl_fail(w->err, RL_ERR_INPUT, NULL, "the paths hold more than %d files", MOST_FILES);
    rl_loose_file *file = RL_NEW(w->arena, rl_loose_file);
    *file = (rl_loose_file){.shown = shown, .path = path, .identity = path};
    struct stat facts;
    struct stat link;
    if (stat(shown, &facts) != 0 || lstat(shown, &link) != 0) {
        file->why_skipped = rl_format(w->arena, "cannot be read: %s", strerror(errno));
    } else if (S_ISDIR(facts.st_mode) && (is_named || !S_ISLNK(link.st_mode))) {
        return enter(w, file);
    } else if (!S_ISREG(facts.st_mode)) {
        file->why_skipped = S_ISDIR(facts.st_mode) ? "a link to a folder; name it to have it added"
                                                   : "a pipe or a device; save it to a file";
    } else if (!is_spellable(path)) {
        file->why_skipped = "its path has control characters, or is not UTF-8";
    } else {
        file->identity = identity_of(w->arena, &facts);
        file->size = (size_t)facts.st_size;
    }
    size_t known = w->seen.names.count;
    if (rl_index_add(&w->seen, w->arena, rl_slice_of(file->identity)) == known)
        RL_PUSH(w->arena, &w->files, file);
    return RL_OK;
}

rl_status rl_find_files(rl_loose_files *out, rl_arena *arena, rl_strings paths, rl_stopper stopper,
                        rl_error *err) {
    walk w = {.arena = arena, .stopper = stopper, .err = err};
    rl_status status = RL_OK;
    RL_EACH (path, paths) {
        rl_strings matches = {path, 1};
        if (status == RL_OK && !rl_file_identity(arena, *path))
            status = rl_paths_expand(&matches, arena, stopper, (rl_strings){path, 1}, err);
        RL_EACH (match, matches)
            if (status == RL_OK)
                status = visit(&w, *match, absolute(arena, *match), true);
    }
    *out = w.files;
    return status;
}
