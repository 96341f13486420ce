#include "analysis/shelf.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The files of share/analyses, embedded by the build: a name, then its text, and at last NULL. */
extern const char *const rl_builtin_analyses[];

enum { LARGEST_FILE = 1 << 20 };

static rl_status list_folder(rl_strings *out, rl_arena *arena, const char *folder, rl_error *err) {
    DIR *listing = opendir(folder);
    if (!listing)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read the folder of analyses %s: %s", folder,
                       strerror(errno));
    for (const struct dirent *entry = NULL; (entry = readdir(listing));) {
        rl_slice stem = rl_slice_of(entry->d_name);
        const char *name = rl_slice_strip_end(&stem, ".yaml") ? rl_copy(arena, stem) : "";
        if (rl_is_analysis_name(name))
            RL_PUSH(arena, out, name);
    }
    closedir(listing);
    return RL_OK;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

rl_status rl_shelf_names(rl_strings *out, rl_arena *arena, const char *folder, rl_error *err) {
    *out = (rl_strings){0};
    rl_status status = folder ? list_folder(out, arena, folder, err) : RL_OK;
    for (const char *const *name = rl_builtin_analyses; *name; name += 2)
        rl_strings_add(arena, out, *name);
    if (out->count)
        qsort(out->items, out->count, sizeof *out->items, compare_names);
    return status;
}

/* Gives NULL, or why not. A FIFO must not hold up a server. */
static const char *read_file(rl_slice *out, rl_arena *arena, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return strerror(errno);
    struct stat about = {0};
    const char *why = fstat(file, &about) != 0       ? strerror(errno)
                      : !S_ISREG(about.st_mode)      ? "it is not a file"
                      : about.st_size > LARGEST_FILE ? "it is larger than 1 MiB"
                                                     : NULL;
    if (!why) {
        char *text = rl_arena_alloc(arena, (size_t)about.st_size + 1, 1);
        ssize_t length = read(file, text, (size_t)about.st_size);
        why = length < 0 ? strerror(errno) : NULL;
        *out = (rl_slice){text, why ? 0 : (size_t)length};
    }
    close(file);
    return why;
}

static rl_status refuse_name(rl_arena *arena, const char *folder, const char *name, rl_error *err) {
    rl_strings names;
    rl_status status = rl_shelf_names(&names, arena, folder, err);
    if (status != RL_OK)
        return status;
    rl_error_set(err, RL_ERR_USAGE, NULL, "there is no analysis '%s'", name);
    if (!rl_hint_nearest(err, name, names))
        rl_error_hint(err, "there are %s", rl_join_words(arena, names, "and"));
    return RL_ERR_USAGE;
}

rl_status rl_shelf_open(rl_analysis *out, rl_arena *arena, const char *folder, const char *name,
                        rl_error *err) {
    rl_strings own = {0};
    rl_status status = folder ? list_folder(&own, arena, folder, err) : RL_OK;
    if (status != RL_OK)
        return status;
    if (rl_strings_has(own, name)) {
        const char *path = rl_format(arena, "%s/%s.yaml", folder, name);
        rl_slice yaml = {0};
        const char *why = read_file(&yaml, arena, path);
        if (why)
            return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read %s: %s", path, why);
        return rl_analysis_parse(out, arena, name, yaml, path, err);
    }
    for (const char *const *builtin = rl_builtin_analyses; *builtin; builtin += 2)
        if (rl_equal(builtin[0], name))
            return rl_analysis_parse(out, arena, name, rl_slice_of(builtin[1]),
                                     rl_format(arena, "built-in %s.yaml", name), err);
    return refuse_name(arena, folder, name, err);
}

rl_status rl_shelf_open_all(rl_shelf *out, rl_arena *arena, const char *folder, rl_error *err) {
    *out = (rl_shelf){0};
    rl_strings names;
    rl_status status = rl_shelf_names(&names, arena, folder, err);
    for (size_t i = 0; status == RL_OK && i < names.count; i++) {
        rl_analysis analysis;
        rl_error fault;
        if (rl_shelf_open(&analysis, arena, folder, names.items[i], &fault) == RL_OK)
            RL_PUSH(arena, &out->analyses, analysis);
        else
            RL_PUSH(arena, &out->faults, fault);
    }
    return status;
}
