#include "react/process.h"

#include "base/child.h"
#include "base/time.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define GRACE_US (2 * RL_SECOND_US)

enum { NAP_MS = 20, KEPT_BYTES = 1024, PIPE_BYTES = 64 << 10 };

typedef struct child {
    rl_child process;
    int output; /* -1 after its end */
    char text[KEPT_BYTES + PIPE_BYTES];
    size_t length;
} child;

/* Gives an errno. */
static int start(child *c, const char *folder, rl_strings words, rl_strings environment) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    rl_child_options options = {words.items,     environment.items,
                                folder,          .files = {RL_CHILD_NOTHING, ends[1]},
                                .file_count = 2, .is_apart = true};
    int cause = rl_child_start(&c->process, &options);
    close(ends[1]);
    c->output = ends[0];
    return cause;
}

static void listen_to(child *c, int wait_ms) {
    if (poll(&(struct pollfd){c->output, .events = POLLIN}, 1, wait_ms) <= 0)
        return;
    if (c->length > KEPT_BYTES) {
        memmove(c->text, c->text + c->length - KEPT_BYTES, KEPT_BYTES);
        c->length = KEPT_BYTES;
    }
    ssize_t count = read(c->output, c->text + c->length, PIPE_BYTES);
    if (count > 0) {
        c->length += (size_t)count;
    } else {
        close(c->output);
        c->output = -1;
    }
}

/* Its output may end long before it does, or be held open by what it started. */
static bool await_exit(child *c, int64_t deadline_us, const atomic_bool *must_end) {
    for (int wait_ms = 1; rl_steady_us() < deadline_us && !(must_end && *must_end);) {
        if (rl_child_await(&c->process, 0))
            return true;
        listen_to(c, wait_ms);
        wait_ms += wait_ms < NAP_MS;
    }
    return false;
}

static const char *last_line(rl_arena *arena, const child *c) {
    size_t length = c->length < KEPT_BYTES ? c->length : KEPT_BYTES;
    rl_slice rest = rl_slice_trim((rl_slice){c->text + c->length - length, length}), line = rest;
    while (rest.data)
        line = rl_slice_cut(&rest, '\n');
    return rl_copy(arena, line);
}

static rl_status supervise(rl_deed *deed, child *c, rl_error *err) {
    bool is_in_time = await_exit(c, deed->deadline_us, deed->must_end);
    if (!is_in_time) {
        rl_child_signal(&c->process, SIGTERM);
        await_exit(c, rl_steady_us() + GRACE_US, NULL);
        rl_child_signal(&c->process, SIGKILL); /* what it started may have outlived it */
    }
    rl_child_end(&c->process);
    listen_to(c, 0);
    deed->remark = last_line(&deed->arena, c);

    char timeout[RL_TIME_TEXT_SIZE], fate[RL_CHILD_FATE_SIZE];
    if (!is_in_time && *deed->must_end)
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "the reactor was stopped");
    if (!is_in_time)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "it took longer than %s",
                       rl_duration_format(timeout, deed->reaction->timeout_us));
    if (!rl_child_has_succeeded(&c->process))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "it %s", rl_child_fate(fate, &c->process));
    return RL_OK;
}

rl_status rl_deed_spawn(rl_deed *deed, const char *folder, rl_strings words, rl_strings environment,
                        rl_error *err) {
    child *c = RL_NEW(&deed->arena, child);
    c->output = -1;
    int cause = start(c, folder, words, environment);
    rl_status status = RL_ERR_SYSTEM;
    if (cause)
        rl_error_set(err, status, NULL, "it could not be started: %s", strerror(cause));
    else
        status = supervise(deed, c, err);
    if (c->output >= 0)
        close(c->output);
    return status;
}
