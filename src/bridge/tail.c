#include "bridge/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* /dev/kmsg refuses a read that has no room for a whole record. */
enum { NAP_MS = 100, READ_BYTES = 64 << 10, KMSG_MAJOR = 1, KMSG_MINOR = 11 };

static rl_status cannot_read(const rl_tail *tail, rl_error *err) {
    return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", tail->path, strerror(errno));
}

static bool is_stdin(const rl_tail *tail) {
    return rl_equal(tail->path, "-");
}

static char line_end(const rl_tail *tail) {
    return tail->has_had_lf ? '\n' : '\r';
}

rl_status rl_tail_open(rl_tail *tail, rl_arena *arena, rl_error *err) {
    struct stat about;
    tail->buffer = rl_arena_reserve(arena, RL_LONGEST_TAIL_LINE + READ_BYTES);
    tail->file = is_stdin(tail) ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                : open(tail->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (tail->file < 0 || fstat(tail->file, &about) != 0)
        return cannot_read(tail, err);
    tail->is_regular = S_ISREG(about.st_mode);
    tail->is_kmsg = S_ISCHR(about.st_mode) && about.st_rdev == makedev(KMSG_MAJOR, KMSG_MINOR);
    if (tail->skips_past && (tail->is_kmsg || (tail->follows && tail->is_regular)))
        lseek(tail->file, 0, SEEK_END);
    return RL_OK;
}

void rl_tail_close(rl_tail *tail) {
    if (tail->buffer && tail->file >= 0)
        close(tail->file);
}

/* A writer goes on with a renamed file until it is told, so the old is read until the new is used.
 */
static void await_more(rl_tail *tail) {
    struct stat held, named;
    if (fstat(tail->file, &held) != 0 || held.st_size > lseek(tail->file, 0, SEEK_CUR))
        return;
    int file = -1;
    if (held.st_size < lseek(tail->file, 0, SEEK_CUR)) {
        lseek(tail->file, 0, SEEK_SET);
    } else if (!is_stdin(tail) && stat(tail->path, &named) == 0 && named.st_ino != held.st_ino &&
               named.st_size && (file = open(tail->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) >= 0) {
        close(tail->file);
        tail->file = file;
    } else {
        poll(NULL, 0, NAP_MS);
        return;
    }
    if (tail->end)
        tail->buffer[tail->end++] = line_end(tail);
}

/* Sets `*is_dry` if nothing came. */
static rl_status fill(bool *is_dry, rl_tail *tail, rl_error *err) {
    memmove(tail->buffer, tail->buffer + tail->start, tail->end -= tail->start);
    tail->start = 0;
    *is_dry = true;
    if (poll(&(struct pollfd){tail->file, .events = POLLIN}, 1, NAP_MS) <= 0)
        return RL_OK;
    ssize_t count = read(tail->file, tail->buffer + tail->end, READ_BYTES);
    if (count < 0) {
        tail->overruns += errno == EPIPE;
        return errno == EPIPE || errno == EINTR || errno == EAGAIN ? RL_OK : cannot_read(tail, err);
    }
    tail->has_had_lf |= memchr(tail->buffer + tail->end, '\n', (size_t)count) != NULL;
    tail->end += (size_t)count;
    if (!count && tail->follows && tail->is_regular)
        await_more(tail);
    else if (!count && tail->end)
        tail->buffer[tail->end++] = line_end(tail);
    else
        tail->has_ended = !count;
    *is_dry = !count;
    return RL_OK;
}

static bool take_line(rl_slice *line, rl_tail *tail) {
    for (;;) {
        rl_slice rest = {tail->buffer + tail->start, tail->end - tail->start};
        rl_slice text = rl_slice_cut(&rest, line_end(tail));
        if (!rest.data && text.length <= RL_LONGEST_TAIL_LINE)
            return false;
        bool is_remainder = tail->is_too_long;
        tail->start += text.length + (rest.data != NULL);
        tail->is_too_long = !rest.data;
        if (is_remainder)
            continue;
        if (!tail->number++)
            rl_slice_strip_start(&text, "\xEF\xBB\xBF");
        rl_slice_strip_end(&text, "\r");
        *line = text;
        return true;
    }
}

rl_status rl_tail_next(rl_slice *line, rl_tail *tail, rl_error *err) {
    *line = (rl_slice){0};
    bool is_dry = false;
    rl_status status = RL_OK;
    while (status == RL_OK && !take_line(line, tail) && !is_dry && !tail->has_ended)
        status = fill(&is_dry, tail, err);
    return status;
}
