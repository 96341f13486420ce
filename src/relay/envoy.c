#include "relay/envoy.h"

#include "base/child.h"
#include "base/program.h"
#include "base/time.h"
#include "relay/chatter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static const char PROGRAM[] = "racklens-adios2";

/* So that a wait which has a time-out of its own ends by that, in order. */
#define GRACE_US (3 * RL_SECOND_US)

enum { TICK_MS = 100 };

struct rl_envoy {
    rl_child child;
    int socket;
    rl_chatter chatter;
    const atomic_bool *stop; /* NULL once it has been asked to */
    int64_t patience_us;
    rl_error failure;
    char doing[RL_NEWS_MOST_TEXT + 1], litter[RL_NEWS_MOST_TEXT + 1], text[RL_NEWS_MOST_TEXT + 1];
};

/* It inherits the other descriptors, one of which may lead to mpiexec. Gives an errno. */
static int spawn(rl_child *out, const rl_orders *orders, int socket, int chatter) {
    rl_arena scratch = {0};
    rl_strings words = {0};
    RL_PUSH(&scratch, &words, rl_program_beside(&scratch, PROGRAM));
    rl_orders_spell(&words, &scratch, orders);
    RL_PUSH(&scratch, &words, NULL);
    int cause =
        rl_child_start(out, &(rl_child_options){words.items, .files = {socket, chatter, chatter},
                                                .file_count = 3});
    rl_arena_release(&scratch);
    return cause;
}

static int launch(rl_envoy *envoy, const rl_orders *orders) {
    int sockets[2], pipes[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return errno;
    envoy->socket = sockets[0];
    int cause = pipe2(pipes, O_CLOEXEC) == 0 ? 0 : errno;
    if (!cause) {
        envoy->chatter.pipe = pipes[0];
        fcntl(pipes[0], F_SETFL, O_NONBLOCK);
        cause = spawn(&envoy->child, orders, sockets[1], pipes[1]);
        close(pipes[1]);
    }
    close(sockets[1]);
    return cause;
}

rl_status rl_envoy_start(rl_envoy **out, const rl_orders *orders, const atomic_bool *stop,
                         rl_error *err) {
    *out = NULL;
    rl_envoy *envoy = malloc(sizeof *envoy);
    if (!envoy)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    *envoy = (rl_envoy){.socket = -1,
                        .chatter.pipe = -1,
                        .stop = stop,
                        .patience_us = rl_orders_start_timeout_us(orders),
                        .doing = "starting ADIOS2"};
    int cause = launch(envoy, orders);
    if (!cause) {
        *out = envoy;
        return RL_OK;
    }
    rl_envoy_end(envoy);
    if (cause != ENOENT)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot run %s: %s", PROGRAM, strerror(cause));
    rl_error_set(err, RL_ERR_SYSTEM, NULL,
                 "%s needs ADIOS2, but there is no %s beside racklens or on the PATH",
                 orders->from.name, PROGRAM);
    rl_error_hint(err, "in racklens's source, './run build --adios2' fetches ADIOS2 and builds it; "
                       "or give CMake your own as ADIOS2_ROOT");
    return RL_ERR_SYSTEM;
}

/* One that is ending already is not changed by being killed. */
static void reap(rl_envoy *envoy) {
    rl_child_end(&envoy->child);
    rl_chatter_hear(&envoy->chatter);
    if (envoy->child.state == RL_CHILD_KILLED && *envoy->litter)
        unlink(envoy->litter);
}

void rl_envoy_end(rl_envoy *envoy) {
    if (!envoy)
        return;
    if (envoy->child.pid)
        reap(envoy);
    if (envoy->socket >= 0)
        close(envoy->socket);
    if (envoy->chatter.pipe >= 0)
        close(envoy->chatter.pipe);
    free(envoy);
}

typedef enum outcome { RECEIVED, CLOSED, STUCK } outcome;

static outcome receive(void *out, size_t size, rl_envoy *envoy) {
    int64_t heard_us = rl_steady_us();
    for (size_t have = 0; have < size;) {
        if (envoy->stop && *envoy->stop) {
            rl_child_signal(&envoy->child, SIGTERM);
            envoy->stop = NULL;
        }
        struct pollfd waits[] = {{envoy->socket, POLLIN, 0}, {envoy->chatter.pipe, POLLIN, 0}};
        poll(waits, RL_COUNT_OF(waits), TICK_MS);
        if (waits[1].revents)
            rl_chatter_hear(&envoy->chatter);
        ssize_t count = recv(envoy->socket, (char *)out + have, size - have, MSG_DONTWAIT);
        if (count > 0) {
            have += (size_t)count;
            heard_us = rl_steady_us();
        } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
            return CLOSED;
        } else if (rl_steady_us() - heard_us > envoy->patience_us + GRACE_US) {
            return STUCK;
        }
    }
    return RECEIVED;
}

/* What it said was wrong outranks whatever became of it afterwards. */
static rl_status conclude(rl_envoy *envoy, outcome last, bool is_finished, rl_error *err) {
    reap(envoy);
    const rl_error *failure = &envoy->failure;
    const char *cause = envoy->chatter.cause, *colon = *cause ? ": " : "";
    char patience[RL_TIME_TEXT_SIZE], fate[RL_CHILD_FATE_SIZE];
    if (failure->status != RL_OK) {
        if (err && *failure->message && *cause) {
            rl_error_set(err, failure->status, NULL, "%s: %s", failure->message, cause);
            rl_error_hint(err, "%s", failure->hint);
        } else if (err) {
            *err = *failure;
        }
        return failure->status;
    }
    if (last == STUCK)
        return rl_fail(err, RL_ERR_TIMEOUT, NULL, "gave up after %s of %s",
                       rl_duration_format(patience, envoy->patience_us), envoy->doing);
    if (envoy->child.state == RL_CHILD_KILLED && sigabbrev_np(envoy->child.code))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "%s died of SIG%s while %s%s%s", PROGRAM,
                       sigabbrev_np(envoy->child.code), envoy->doing, colon, cause);
    if (!is_finished || !rl_child_has_succeeded(&envoy->child))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "%s %s while %s%s%s", PROGRAM,
                       rl_child_fate(fate, &envoy->child), envoy->doing, colon, cause);
    return RL_OK;
}

static outcome receive_news(rl_news *out, rl_envoy *envoy) {
    outcome last = receive(out, sizeof *out, envoy);
    if (last != RECEIVED)
        return last;
    if (out->text_length > RL_NEWS_MOST_TEXT)
        return CLOSED;
    envoy->text[out->text_length] = '\0';
    return receive(envoy->text, out->text_length, envoy);
}

rl_status rl_envoy_next(rl_news *out, const char **text, rl_envoy *envoy, rl_error *err) {
    *text = envoy->text;
    for (bool is_finished = false;;) {
        rl_news news;
        outcome last = receive_news(&news, envoy);
        if (last != RECEIVED) {
            *out = (rl_news){.kind = RL_NEWS_END};
            return conclude(envoy, last, is_finished, err);
        }
        switch (news.kind) {
        case RL_NEWS_DOING:
            envoy->patience_us = news.patience_us;
            memcpy(envoy->doing, envoy->text, news.text_length + 1);
            break;
        case RL_NEWS_LITTER:
            memcpy(envoy->litter, envoy->text, news.text_length + 1);
            break;
        case RL_NEWS_FAILURE:
            envoy->failure = news.failure;
            break;
        case RL_NEWS_END:
            is_finished = true;
            break;
        default:
            *out = news;
            return RL_OK;
        }
    }
}

void rl_envoy_release(rl_envoy *envoy) {
    send(envoy->socket, "", 1, MSG_NOSIGNAL);
}

void rl_envoy_ask(rl_envoy *envoy, const char *variable, int64_t step) {
    rl_field_request request = {.step = step};
    snprintf(request.variable, sizeof request.variable, "%s", variable);
    send(envoy->socket, &request, sizeof request, MSG_NOSIGNAL);
}

rl_status rl_envoy_receive(void *out, size_t size, rl_envoy *envoy, rl_error *err) {
    outcome last = receive(out, size, envoy);
    return last == RECEIVED ? RL_OK : conclude(envoy, last, false, err);
}
