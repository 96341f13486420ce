#include "format/paths.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct match {
    const char *path;
    dev_t device;
    ino_t inode;
    size_t position;
} match;

typedef struct search {
    rl_arena *arena; /* scratch */
    rl_stopper stopper;
    RL_ARRAY(match) matches;
    bool met_folder; /* where a file was wanted */
    rl_error *err;
} search;

static rl_status descend(search *s, const char *folder, const char *pattern);

static rl_status cannot_read(const search *s, const char *path) {
    return rl_fail(s->err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", path, strerror(errno));
}

static bool is_absent(void) {
    return errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
}

static bool is_glob(const char *text) {
    return strpbrk(text, "*?[") != NULL;
}

static bool exists(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0;
}

static rl_status add_file(search *s, const char *path) {
    struct stat facts;
    if (lstat(path, &facts) != 0 && is_absent())
        return RL_OK;
    /* A broken link is a missing file, not a name that did not match. */
    if (stat(path, &facts) != 0)
        return cannot_read(s, path);
    if (S_ISDIR(facts.st_mode))
        s->met_folder = true;
    else if (S_ISREG(facts.st_mode))
        RL_PUSH(s->arena, &s->matches, {path, facts.st_dev, facts.st_ino, 0});
    else
        return rl_fail(s->err, RL_ERR_INPUT, NULL,
                       "'%s' is a pipe or a device, which cannot be read twice", path);
    return RL_OK;
}

/* `rest` is what follows the part of the pattern that `path` matched. */
static rl_status follow(search *s, const char *path, const char *rest) {
    if (!*rest)
        return add_file(s, path);
    return descend(s, rl_format(s->arena, "%s/", path), rest + strspn(rest, "/"));
}

/* As in shells, a wildcard passes over hidden names. */
static rl_status list_matches(rl_strings *out, search *s, const char *folder, const char *part) {
    if (rl_should_stop(s->stopper))
        return rl_fail(s->err, RL_ERR_CANCELLED, NULL, "cancelled");
    DIR *entries = opendir(*folder ? folder : ".");
    if (!entries)
        return is_absent() ? RL_OK : cannot_read(s, folder);
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(entries);
        if (!entry)
            break;
        const char *name = entry->d_name;
        if (!rl_equal(name, ".") && !rl_equal(name, "..") &&
            fnmatch(part, name, FNM_PERIOD | FNM_NOESCAPE) == 0)
            RL_PUSH(s->arena, out, rl_format(s->arena, "%s%s", folder, name));
    }
    rl_status status = errno ? cannot_read(s, folder) : RL_OK;
    closedir(entries);
    return status;
}

/* For **. Links to folders are not entered, since they can form a loop. */
static rl_status descend_any_depth(search *s, const char *folder, const char *rest) {
    rl_strings children = {0};
    rl_status status = descend(s, folder, *rest ? rest + strspn(rest, "/") : "*");
    if (status == RL_OK)
        status = list_matches(&children, s, folder, "*");
    RL_EACH (child, children) {
        struct stat facts;
        if (status == RL_OK && lstat(*child, &facts) == 0 && S_ISDIR(facts.st_mode))
            status = descend_any_depth(s, rl_format(s->arena, "%s/", *child), rest);
    }
    return status;
}

/* `folder` is empty or ends in a slash. */
static rl_status descend(search *s, const char *folder, const char *pattern) {
    const char *rest = pattern + strcspn(pattern, "/");
    const char *part = rl_copy(s->arena, (rl_slice){pattern, (size_t)(rest - pattern)});
    const char *literal = rl_format(s->arena, "%s%s", folder, part);
    if (!is_glob(part) || exists(literal))
        return follow(s, literal, rest);
    if (rl_equal(part, "**"))
        return descend_any_depth(s, folder, rest);

    rl_strings children = {0};
    rl_status status = list_matches(&children, s, folder, part);
    RL_EACH (child, children)
        if (status == RL_OK)
            status = follow(s, *child, rest);
    return status;
}

static rl_status found_nothing(const search *s, const char *path) {
    if (is_glob(path) && !exists(path))
        return rl_fail(s->err, RL_ERR_INPUT, NULL, "no file matches '%s'", path);
    if (!s->met_folder)
        return rl_fail(s->err, RL_ERR_INPUT, NULL, "the file '%s' does not exist", path);
    rl_error_set(s->err, RL_ERR_INPUT, NULL, "'%s' is a folder", path);
    rl_error_hint(s->err, "name the files in it with a glob, such as *.csv or **/*.parquet");
    return RL_ERR_INPUT;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_path(const void *a, const void *b) {
    return strcmp(((const match *)a)->path, ((const match *)b)->path);
}

static int by_identity(const void *left, const void *right) {
    const match *a = left;
    const match *b = right;
    if (a->device != b->device)
        return COMPARE(a->device, b->device);
    return a->inode != b->inode ? COMPARE(a->inode, b->inode) : COMPARE(a->position, b->position);
}

static rl_status expand(search *s, const char *path) {
    size_t first = s->matches.count;
    s->met_folder = false;
    rl_status status = descend(s, "", path);
    if (status != RL_OK)
        return status;
    if (s->matches.count == first)
        return found_nothing(s, path);
    qsort(s->matches.items + first, s->matches.count - first, sizeof(match), by_path);
    return RL_OK;
}

static rl_strings without_repeats(rl_arena *arena, search *s) {
    match *matches = s->matches.items;
    size_t count = s->matches.count;
    for (size_t i = 0; i < count; i++)
        matches[i].position = i;
    qsort(matches, count, sizeof *matches, by_identity);

    const char **firsts = RL_NEW_ARRAY(s->arena, const char *, count);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || matches[i].device != matches[i - 1].device ||
            matches[i].inode != matches[i - 1].inode)
            firsts[matches[i].position] = matches[i].path;

    rl_strings files = {0};
    for (size_t i = 0; i < count; i++)
        if (firsts[i])
            RL_PUSH(arena, &files, rl_copy(arena, rl_slice_of(firsts[i])));
    return files;
}

rl_status rl_paths_expand(rl_strings *out, rl_arena *arena, rl_stopper stopper, rl_strings paths,
                          rl_error *err) {
    rl_arena scratch = {0};
    search s = {.arena = &scratch, .stopper = stopper, .err = err};
    rl_status status = RL_OK;
    RL_EACH (path, paths)
        if (status == RL_OK)
            status = expand(&s, *path);
    *out = status == RL_OK && s.matches.items ? without_repeats(arena, &s) : (rl_strings){0};
    rl_arena_release(&scratch);
    return status;
}

rl_slice rl_path_unpacked(const char *path) {
    rl_slice name = rl_slice_of(path);
    if (!rl_slice_strip_end(&name, ".gz"))
        rl_slice_strip_end(&name, ".zst");
    return name;
}

const char *rl_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *rl_path_in(rl_arena *arena, const char *folder, const char *path) {
    return *path == '/' ? path : rl_format(arena, "%s/%s", folder, path);
}

const char *rl_glob_literal(rl_arena *arena, const char *path) {
    rl_text glob = {.arena = arena};
    for (; *path; path++)
        rl_text_add(&glob, strchr("*?[", *path) ? "[%c]" : "%c", *path);
    return rl_text_get(&glob);
}
