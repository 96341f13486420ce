#include "collect/capture.h"

#include "base/child.h"
#include "base/time.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_OUTPUT = 1 << 20 };

static bool read_to_end(rl_text *out, int fd, int64_t deadline_us) {
    char piece[4096];
    while (out->length < LARGEST_OUTPUT) {
        int64_t left_ms = (deadline_us - rl_steady_us()) / 1000;
        if (left_ms < 0 || poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, (int)left_ms) < 1)
            return false;
        ssize_t length = read(fd, piece, sizeof piece);
        if (length <= 0)
            return length == 0;
        rl_text_append(out, (rl_slice){piece, (size_t)length});
    }
    return false;
}

rl_status rl_capture(rl_text *out, const char *const *words, int64_t timeout_us, rl_error *err) {
    static const char *const environment[] = {"LC_ALL=C", NULL}; /* and so no secret of ours */
    char shown[RL_TIME_TEXT_SIZE];
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot run %s: %s", words[0], strerror(errno));
    rl_child_options options = {words, environment, .files = {RL_CHILD_NOTHING, ends[1], ends[1]},
                                .file_count = 3, .is_apart = true};
    rl_child child;
    int cause = rl_child_start(&child, &options);
    close(ends[1]);
    int64_t deadline_us = rl_steady_us() + timeout_us;
    bool is_whole =
        !cause && read_to_end(out, ends[0], deadline_us) && rl_child_await(&child, deadline_us);
    rl_child_end(&child);
    close(ends[0]);
    if (cause)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot run %s: %s", words[0], strerror(cause));
    if (is_whole)
        return RL_OK;
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "%s had not finished after %s or 1 MiB of output",
                   words[0], rl_duration_format(shown, timeout_us));
}
