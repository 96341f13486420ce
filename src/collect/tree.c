#include "collect/tree.h"

#include "collect/words.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_FILE = 16 << 20 };

const char *rl_tree_path(rl_probe *probe, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *path = rl_vformat(&probe->scratch, format, args);
    va_end(args);
    return path;
}

/* A path that is too long becomes "", which nothing has. */
static const char *locate(char out[PATH_MAX], const rl_probe *probe, const char *path,
                          const char *name) {
    int length = snprintf(out, PATH_MAX, "%s%s%s%s", probe->root, path, *name ? "/" : "", name);
    return length < PATH_MAX ? out : "";
}

static rl_status fail(const rl_probe *probe, const char *path, int cause, rl_error *err) {
    if (cause == ENOENT || cause == ENOTDIR)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "there is no %s%s", probe->root, path);
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot use %s%s: %s", probe->root, path,
                   strerror(cause));
}

/* Returns 0 or an errno. The kernel's files have no size until they are read. */
static int read_whole(rl_slice *out, rl_probe *probe, const char *location) {
    int fd = open(location, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return errno;
    char piece[8192];
    ssize_t length = 0;
    rl_text *all = &probe->buffer;
    all->length = 0;
    while (all->length <= LARGEST_FILE && (length = read(fd, piece, sizeof piece)) > 0)
        rl_text_append(all, (rl_slice){piece, (size_t)length});
    int cause = length < 0 ? errno : length > 0 ? EFBIG : 0;
    close(fd);
    if (!cause)
        *out =
            (rl_slice){rl_copy(&probe->scratch, (rl_slice){all->data, all->length}), all->length};
    return cause;
}

rl_status rl_tree_read(rl_slice *out, rl_probe *probe, const char *path, rl_error *err) {
    char location[PATH_MAX];
    *out = rl_slice_of("");
    int cause = read_whole(out, probe, locate(location, probe, path, ""));
    return cause ? fail(probe, path, cause, err) : RL_OK;
}

rl_slice rl_tree_text(rl_probe *probe, const char *folder, const char *name) {
    char location[PATH_MAX];
    rl_slice text = rl_slice_of("");
    read_whole(&text, probe, locate(location, probe, folder, name));
    return rl_slice_trim(text);
}

bool rl_tree_count(uint64_t *out, rl_probe *probe, const char *folder, const char *name) {
    return rl_count_parse(out, rl_tree_text(probe, folder, name));
}

rl_status rl_tree_access(rl_probe *probe, const char *path, int mode, rl_error *err) {
    char location[PATH_MAX];
    /* Without AT_EACCESS, the capabilities of a user other than root would not count. */
    bool is_allowed = !faccessat(AT_FDCWD, locate(location, probe, path, ""), mode, AT_EACCESS);
    return is_allowed ? RL_OK : fail(probe, path, errno, err);
}

bool rl_tree_has(rl_probe *probe, const char *folder, const char *name) {
    char location[PATH_MAX];
    return !faccessat(AT_FDCWD, locate(location, probe, folder, name), F_OK, AT_EACCESS);
}

typedef struct search {
    rl_probe *probe;
    rl_strings found;
    int cause; /* the most telling reason why something was not found */
} search;

static void miss(search *s) {
    if (errno != ENOENT && errno != ENOTDIR)
        s->cause = errno;
}

/* Follows `pattern` from `folder`, as far as its next wildcard at a time. */
static void descend(search *s, const char *folder, const char *pattern) {
    char location[PATH_MAX];
    const char *wildcard = strpbrk(pattern, "*?[");
    if (!wildcard) {
        const char *path = rl_tree_path(s->probe, "%s%s", folder, pattern);
        if (rl_tree_has(s->probe, path, ""))
            RL_PUSH(&s->probe->scratch, &s->found, path);
        else
            miss(s);
        return;
    }
    const char *start = memrchr(pattern, '/', (size_t)(wildcard - pattern));
    const char *end = strchrnul(wildcard, '/');
    const char *wanted = rl_tree_path(s->probe, "%.*s", (int)(end - start - 1), start + 1);
    folder = rl_tree_path(s->probe, "%s%.*s", folder, (int)(start - pattern), pattern);
    DIR *listing = opendir(locate(location, s->probe, folder, ""));
    if (!listing) {
        miss(s);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (!fnmatch(wanted, entry->d_name, FNM_PERIOD))
            descend(s, rl_tree_path(s->probe, "%s/%s", folder, entry->d_name), end);
    closedir(listing);
}

static int compare_paths(const void *a, const void *b) {
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

rl_strings rl_tree_find(rl_probe *probe, const char *pattern, rl_error *err) {
    search s = {probe, .cause = ENOENT};
    descend(&s, "", pattern);
    if (s.found.count)
        qsort(s.found.items, s.found.count, sizeof *s.found.items, compare_paths);
    else
        fail(probe, pattern, s.cause, err);
    return s.found;
}

rl_slice rl_tree_name(const char *path, size_t up) {
    for (size_t end = strlen(path);; up--) {
        const char *slash = memrchr(path, '/', end);
        const char *start = slash ? slash + 1 : path;
        if (!up || !slash)
            return (rl_slice){start, end - (size_t)(start - path)};
        end = (size_t)(slash - path);
    }
}
