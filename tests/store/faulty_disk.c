/* Preloaded, it lets a test watch and upset a process's work on files. disk.py drives it.
 *
 * Each call is an event, "NAME PATH", which is added to the file $FAULTY_DISK/trace as it begins.
 * The file $FAULTY_DISK/rule, which may change at any time, has four lines:
 *
 *     ACTION   "fail ERRNO": each matching event fails, and a write is first cut short
 *              "hold 0": each waits until the rule has gone
 *              "kill 0": SIGKILL, amid a write. Once one of a thread's events matches, all do
 *     SPARED   how many events match before it acts
 *     MATCH    a pattern for fnmatch, with extensions
 *     UNTIL    another: after such an event the rule no longer acts */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

typedef enum fate { PASSES, FAILS, DIES } fate;

typedef struct rule {
    char text[1024];
    const char *action, *match, *until;
    long cause, spared;
} rule;

static atomic_long matched;
static atomic_bool has_lapsed;
static _Thread_local bool is_doomed;

static int open_own(const char *name, int flags) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTY_DISK"), name);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0666);
}

static void trace(const char *mark, const char *event) {
    struct iovec line[] = {{(char *)mark, strlen(mark)}, {(char *)event, strlen(event)}, {"\n", 1}};
    int file = open_own("trace", O_WRONLY | O_APPEND | O_CREAT);
    syscall(SYS_writev, file, line, 3);
    close(file);
}

static bool read_rule(rule *r) {
    int file = open_own("rule", O_RDONLY);
    if (file < 0)
        return false;
    long length = syscall(SYS_read, file, r->text, sizeof r->text - 1);
    close(file);
    r->text[length > 0 ? length : 0] = '\0';
    char *rest = r->text;
    r->action = strsep(&rest, " ");
    r->cause = strtol(strsep(&rest, "\n"), NULL, 10);
    r->spared = strtol(strsep(&rest, "\n"), NULL, 10);
    r->match = strsep(&rest, "\n");
    r->until = rest;
    return true;
}

static fate meet(const char *name, const char *path) {
    char event[PATH_MAX + 32];
    rule r;
    int cause = errno;
    snprintf(event, sizeof event, "%s %s", name, path);
    trace("", event);
    bool is_hit = read_rule(&r);
    errno = cause;
    if (is_hit && fnmatch(r.until, event, FNM_EXTMATCH) == 0)
        has_lapsed = true;
    if (!is_hit || has_lapsed || (!is_doomed && fnmatch(r.match, event, FNM_EXTMATCH) != 0))
        return PASSES;
    is_doomed = strcmp(r.action, "kill") == 0;
    if (matched++ < r.spared)
        return PASSES;
    trace("! ", event);
    if (strcmp(r.action, "hold") != 0) {
        errno = (int)r.cause;
        return is_doomed ? DIES : FAILS;
    }
    while (read_rule(&r))
        usleep(2000);
    errno = cause;
    return PASSES;
}

/* Pipes, sockets and terminals are left alone. */
static fate meet_file(const char *name, int file) {
    char link[64];
    char path[PATH_MAX];
    struct stat facts;
    if (fstat(file, &facts) != 0 || !(S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode)))
        return PASSES;
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    ssize_t length = readlink(link, path, sizeof path - 1);
    path[length > 0 ? length : 0] = '\0';
    return meet(name, path);
}

static bool goes_on(fate f) {
    if (f == DIES)
        kill(getpid(), SIGKILL);
    return f == PASSES;
}

/* `offset` is -1 for the file's own. */
static bool may_write(int file, const struct iovec *parts, int count, off_t offset) {
    fate f = meet_file("write", file);
    int cause = errno;
    struct iovec cut[2] = {0};
    if (f != PASSES && count <= 2) {
        memcpy(cut, parts, (size_t)count * sizeof *parts);
        cut[count - 1].iov_len /= 2;
        pwritev2(file, cut, count, offset, 0);
    }
    errno = cause;
    return goes_on(f);
}

ssize_t write(int file, const void *bytes, size_t length) {
    return may_write(file, &(struct iovec){(void *)bytes, length}, 1, -1)
               ? REAL(write)(file, bytes, length)
               : -1;
}

ssize_t pwrite64(int file, const void *bytes, size_t length, off64_t offset) {
    return may_write(file, &(struct iovec){(void *)bytes, length}, 1, offset)
               ? REAL(pwrite64)(file, bytes, length, offset)
               : -1;
}

ssize_t pwritev(int file, const struct iovec *parts, int count, off_t offset) {
    return may_write(file, parts, count, offset) ? REAL(pwritev)(file, parts, count, offset) : -1;
}

int fsync(int file) {
    return goes_on(meet_file("sync", file)) ? REAL(fsync)(file) : -1;
}

int fdatasync(int file) {
    return goes_on(meet_file("sync", file)) ? REAL(fdatasync)(file) : -1;
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    bool creates = flags & O_CREAT && access(path, F_OK) != 0;
    return goes_on(meet(creates ? "create" : "open", path)) ? REAL(open)(path, flags, mode) : -1;
}

int mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) == 0 || goes_on(meet("create", path)) ? REAL(mkdir)(path, mode) : -1;
}

int rename(const char *from, const char *to) {
    return goes_on(meet("rename", to)) ? REAL(rename)(from, to) : -1;
}

int unlink(const char *path) {
    return goes_on(meet("remove", path)) ? REAL(unlink)(path) : -1;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
