#include "stage/connection.h"

#include "base/thread.h"
#include "event/descriptor.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum {
    PATIENCE_MS = 5000, /* of silence, after which the service is lost */
    GRACE_MS = 1000,    /* past a time-out, since even one of 0 is owed a busy service's answer */
    TICK_MS = 125,
};

static void shut(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static rl_status lose(rl_stage *stage, const char *what, rl_error *err) {
    shut(&stage->socket);
    shut(&stage->buffer);
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "the staging service at '%s' %s",
                   stage->address.sun_path, what);
}

static void expect_reply(rl_stage *stage, int wait_ms) {
    stage->patience_us = (wait_ms + PATIENCE_MS) * INT64_C(1000);
}

/* No tick counts for more than its length, so that a job which is suspended whole, with its
 * service, does not wake up out of patience. After RL_ERR_TIMEOUT the reply is still owed. */
static rl_status await_reply(rl_stage *stage, int64_t deadline_us, rl_error *err) {
    struct pollfd input = {.fd = stage->socket, .events = POLLIN};
    for (int64_t grace_us = GRACE_MS * 1000; grace_us > 0;) {
        int64_t start_us = rl_steady_us();
        if (poll(&input, 1, TICK_MS) > 0) {
            stage->patience_us = 0;
            return RL_OK;
        }
        int64_t spent_us = rl_steady_us() - start_us;
        spent_us = spent_us < TICK_MS * 1000 ? spent_us : TICK_MS * 1000;
        stage->patience_us -= spent_us;
        if (stage->patience_us <= 0)
            return lose(stage, "does not answer", err);
        if (deadline_us != 0 && start_us >= deadline_us)
            grace_us -= spent_us;
    }
    return rl_fail(err, RL_ERR_TIMEOUT, NULL, "the staging service at '%s' did not answer in time",
                   stage->address.sun_path);
}

static rl_status hear(rl_stage_reply *out, rl_stage *stage, int64_t deadline_us, rl_error *err) {
    rl_status status = await_reply(stage, deadline_us, err);
    if (status != RL_OK)
        return status;
    char packet[sizeof *out];
    ssize_t size = rl_stage_receive(packet, sizeof packet, &stage->buffer, stage->socket);
    if (size < 0 && errno == EMFILE)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot open shared memory: %s", strerror(EMFILE));
    if (size <= 0)
        return lose(stage, "has ended", err);
    if (!rl_stage_reply_read(out, packet, (size_t)size))
        return lose(stage, "speaks another protocol than this libracklens-stage", err);
    if (out->status != RL_OK) {
        rl_error_set(err, (rl_status)out->status, NULL, "%s", out->message);
        rl_error_hint(err, "%s", out->hint);
    }
    return (rl_status)out->status;
}

int64_t rl_stage_deadline(int timeout_ms) {
    return timeout_ms < 0 ? RL_NEVER : rl_steady_us() + timeout_ms * INT64_C(1000);
}

static int next_wait_ms(int64_t deadline_us) {
    int64_t left_us = deadline_us - rl_steady_us();
    if (left_us >= RL_STAGE_LONGEST_WAIT_MS * 1000)
        return RL_STAGE_LONGEST_WAIT_MS;
    return left_us > 0 ? (int)(left_us + 999) / 1000 : 0;
}

/* A reply that an earlier call gave up on comes first, and is dropped. */
static rl_status ask_once(rl_stage_reply *out, rl_stage *stage, rl_stage_request *request,
                          int64_t deadline_us, rl_error *err) {
    if (stage->patience_us > 0) {
        rl_status status = hear(out, stage, deadline_us, err);
        if (stage->patience_us > 0 || stage->socket < 0)
            return status;
    }
    shut(&stage->buffer);
    request->wait_ms = next_wait_ms(deadline_us);
    if (!rl_stage_send(stage->socket, request, sizeof *request, -1))
        return lose(stage, "has ended", err);
    expect_reply(stage, request->wait_ms);
    return hear(out, stage, deadline_us, err);
}

rl_status rl_stage_ask(rl_stage_reply *out, rl_stage *stage, rl_stage_request *request,
                       int64_t deadline_us, rl_error *err) {
    if (!stage || stage->owner != getpid())
        return rl_fail(err, RL_ERR_USAGE, NULL, "this process has not called rl_stage_open");
    if (stage->socket < 0)
        return lose(stage, "was lost by an earlier call", err);
    request->protocol = RL_STAGE_PROTOCOL;
    rl_error cause; /* since `err` is not for a wait that ends well */
    rl_status status;
    do {
        status = ask_once(out, stage, request, deadline_us, &cause);
    } while (status == RL_ERR_TIMEOUT && rl_steady_us() < deadline_us);
    if (status != RL_OK && err)
        *err = cause;
    return status;
}

static const char *job(void) {
    static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", "FLUX_JOB_ID"};
    for (size_t i = 0; i < RL_COUNT_OF(names); i++) {
        const char *id = getenv(names[i]);
        if (id && *id)
            return id;
    }
    return "";
}

static rl_status reach(rl_stage *stage, rl_error *err) {
    stage->socket =
        rl_descriptor_set_apart(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (stage->socket < 0 ||
        connect(stage->socket, (struct sockaddr *)&stage->address, sizeof stage->address)) {
        bool is_absent = errno == ENOENT || errno == ECONNREFUSED;
        rl_error_set(err, RL_ERR_SYSTEM, NULL, "cannot reach a staging service at '%s': %s",
                     stage->address.sun_path, strerror(errno));
        if (is_absent)
            rl_error_hint(err, "start one with 'racklens stage serve'");
        return RL_ERR_SYSTEM;
    }
    if (!rl_stage_peer_is_this_user(stage->socket))
        return lose(stage, "is another user's", err);

    rl_stage_reply reply;
    rl_stage_request hello = {.verb = RL_STAGE_HELLO};
    snprintf(hello.name, RL_STAGE_JOB_SIZE, "%s", job());
    expect_reply(stage, 0);
    rl_status status = hear(&reply, stage, 0, err);
    return status == RL_OK ? rl_stage_ask(&reply, stage, &hello, 0, err) : status;
}

rl_status rl_stage_open(rl_stage **out, const char *socket, rl_error *err) {
    *out = NULL;
    rl_stage *stage = malloc(sizeof *stage);
    if (!stage)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    *stage = (rl_stage){.socket = -1, .buffer = -1, .owner = getpid()};
    rl_status status = rl_stage_address(&stage->address, socket, err);
    if (status == RL_OK)
        status = reach(stage, err);
    if (status == RL_OK)
        *out = stage;
    else
        rl_stage_close(stage);
    return status;
}

void rl_stage_close(rl_stage *stage) {
    if (!stage)
        return;
    shut(&stage->buffer);
    shut(&stage->socket);
    free(stage);
}
