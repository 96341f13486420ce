#include "worker/worker.h"

#include "base/number.h"
#include "base/small_file.h"
#include "base/time.h"
#include "base/utf8.h"
#include "worker/process.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* The files of python/ that a worker runs, embedded by the build: a path, then its text, and at
 * last NULL. */
extern const char *const rl_worker_runtime[];

enum { NAP_MS = 50, WAITS_IN_ALL = 20, FIRST_ROOM = 1 << 18, LONGEST_MESSAGE = 64 << 20 };

static const int64_t USUAL_PATIENCE_US = 30 * RL_SECOND_US;
static const int64_t URGENT_PATIENCE_US = 10 * RL_SECOND_US;
static const int64_t INQUEST_US = 5 * RL_SECOND_US;
static const int64_t USUAL_MEMORY_BYTES = 1000000000;
/* Starts the keeper's message, which may follow half of the module's. */
static const char LAST_WORD = '\x1e';

struct rl_worker {
    rl_worker_options options;
    rl_process process;
    int64_t patience_us, waited_us;
    int64_t deadline_us; /* of the message that is on its way */
    char *received;
    size_t length, room;
    json_t *message;
};

rl_status rl_module_read(rl_module *out, rl_arena *arena, const char *path, rl_error *err) {
    *out = (rl_module){.file = path};
    rl_status status = rl_small_file_read(&out->text, arena, path, err);
    if (status != RL_OK || rl_utf8_is_valid(out->text))
        return status;
    size_t valid = rl_utf8_valid_length(out->text);
    rl_location where = {path, .line = 1};
    for (size_t i = 0; i < valid; i++)
        where.line += out->text.data[i] == '\n';
    return rl_fail(err, RL_ERR_INPUT, &where, "a module must be UTF-8 text");
}

static rl_status blame(const rl_worker *worker, rl_error *err) {
    rl_error_locate(err, &(rl_location){.file = worker->options.module.file});
    return err->status;
}

rl_status rl_worker_garbled(const rl_worker *worker, rl_error *err) {
    rl_error_set(err, RL_ERR_INPUT, NULL, "the module has garbled its messages to racklens");
    return blame(worker, err);
}

/* Waiting */

typedef enum outcome { READY, ENDED, OVERDUE, TOO_LONG, CANCELLED } outcome;

static outcome await(rl_worker *worker, short events) {
    rl_stopper stopper = worker->options.stopper;
    for (bool is_ready = false; !is_ready;) {
        int64_t began_us = rl_steady_us();
        if (stopper.should_stop && stopper.should_stop(stopper.context))
            return CANCELLED;
        bool is_late = began_us > worker->deadline_us;
        struct pollfd socket = {.fd = worker->process.socket, .events = events};
        is_ready = poll(&socket, 1, is_late ? 0 : NAP_MS) > 0;
        worker->waited_us += rl_steady_us() - began_us;
        if (is_late && !is_ready)
            return OVERDUE;
    }
    return READY;
}

static void set_deadline(rl_worker *worker) {
    if (worker->options.is_urgent && worker->deadline_us)
        return;
    int64_t left_us = WAITS_IN_ALL * worker->patience_us - worker->waited_us;
    worker->deadline_us =
        rl_steady_us() + (left_us < worker->patience_us ? left_us : worker->patience_us);
}

static outcome receive_more(rl_worker *worker) {
    if (worker->length == worker->room) {
        size_t room = worker->room ? 2 * worker->room : FIRST_ROOM;
        char *larger = room <= LONGEST_MESSAGE ? realloc(worker->received, room) : NULL;
        if (!larger)
            return TOO_LONG;
        worker->received = larger;
        worker->room = room;
    }
    outcome how = await(worker, POLLIN);
    if (how != READY)
        return how;
    ssize_t length = recv(worker->process.socket, worker->received + worker->length,
                          worker->room - worker->length, MSG_DONTWAIT);
    worker->length += length > 0 ? (size_t)length : 0;
    return length > 0 || (length < 0 && (errno == EINTR || errno == EAGAIN)) ? READY : ENDED;
}

/* Sets `message`, to NULL if the line is not JSON. */
static outcome receive_line(rl_worker *worker) {
    json_decref(worker->message);
    worker->message = NULL;
    const char *end = NULL;
    for (size_t seen = 0; !end;) {
        outcome how = seen < worker->length ? READY : receive_more(worker);
        if (how != READY)
            return how;
        end = memchr(worker->received + seen, '\n', worker->length - seen);
        seen = worker->length;
    }
    const char *mark = memchr(worker->received, LAST_WORD, (size_t)(end - worker->received));
    const char *start = mark ? mark + 1 : worker->received;
    worker->message = json_loadb(start, (size_t)(end - start), JSON_ALLOW_NUL, NULL);
    worker->length -= (size_t)(end + 1 - worker->received);
    memmove(worker->received, end + 1, worker->length);
    return READY;
}

/* Failures */

/* Says whether the latest message reports one. */
static bool take_error(rl_worker *worker, rl_error *err) {
    const char *status = NULL;
    const char *message = "";
    const char *hint = "";
    rl_location where = {0};
    if (json_unpack(worker->message, "{s{s?s s?s s?s s?s s?i}}", "error", "status", &status,
                    "message", &message, "hint", &hint, "file", &where.file, "line",
                    &where.line) != 0)
        return false;
    rl_error_set(err,
                 rl_equal(status, "usage")       ? RL_ERR_USAGE
                 : rl_equal(status, "no_answer") ? RL_ERR_NO_ANSWER
                 : rl_equal(status, "system")    ? RL_ERR_SYSTEM
                                                 : RL_ERR_INPUT,
                 &where, "%s", message);
    rl_error_hint(err, "%s", hint);
    return true;
}

/* Passes over what else is on its way, for the message that says how and where it ended. */
static bool hear_last_word(rl_worker *worker, rl_error *err) {
    shutdown(worker->process.socket, SHUT_WR);
    worker->deadline_us = rl_steady_us() + INQUEST_US;
    while (receive_line(worker) == READY)
        if (take_error(worker, err))
            return true;
    return false;
}

static rl_status fail_as_overdue(rl_worker *worker, rl_error *err) {
    bool is_spent = worker->waited_us >= (WAITS_IN_ALL - 1) * worker->patience_us;
    char limit[RL_TIME_TEXT_SIZE];
    rl_duration_format(limit, worker->patience_us * (is_spent ? WAITS_IN_ALL : 1));
    rl_error last = {0};
    hear_last_word(worker, &last);
    rl_error_set(err, RL_ERR_INPUT, &(rl_location){last.file, .line = last.line},
                 "the module kept racklens waiting for %s%s", limit, is_spent ? " in all" : "");
    rl_error_hint(err, worker->patience_us == URGENT_PATIENCE_US && worker->options.is_urgent
                           ? "do slow work in a panel, and not while the module is loaded"
                           : "$RACKLENS_MODULE_TIME sets the limit");
    return blame(worker, err);
}

static rl_status fail_as(outcome how, rl_worker *worker, rl_error *err) {
    if (how == CANCELLED)
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
    if (how == OVERDUE)
        return fail_as_overdue(worker, err);
    if (how == TOO_LONG) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "the module gave more than 64 MiB at once");
    } else if (!hear_last_word(worker, err)) {
        rl_error_set(err, RL_ERR_SYSTEM, NULL, "%s ended without running the module to its end",
                     rl_python());
        rl_error_hint(err, "RACKLENS_MODULE_LOG=/dev/stderr shows what it prints");
    }
    return blame(worker, err);
}

/* Messages */

static outcome send_all(rl_worker *worker, rl_slice rest) {
    while (rest.length) {
        outcome how = await(worker, POLLOUT);
        if (how != READY)
            return how;
        ssize_t length =
            send(worker->process.socket, rest.data, rest.length, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (length < 0 && errno != EINTR && errno != EAGAIN)
            return ENDED;
        if (length > 0)
            rest = (rl_slice){rest.data + length, rest.length - (size_t)length};
    }
    return READY;
}

rl_status rl_worker_send(rl_worker *worker, json_t *message, rl_error *err) {
    char *text = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (!text)
        return rl_fail(err, RL_ERR_USAGE, NULL, "a module can be given only UTF-8 text");
    size_t length = strlen(text);
    text[length] = '\n';
    set_deadline(worker);
    outcome how = send_all(worker, (rl_slice){text, length + 1});
    free(text);
    return how == READY ? RL_OK : fail_as(how, worker, err);
}

rl_status rl_worker_receive(json_t **out, rl_worker *worker, rl_error *err) {
    set_deadline(worker);
    outcome how = receive_line(worker);
    *out = worker->message;
    if (how != READY)
        return fail_as(how, worker, err);
    if (!json_is_object(*out))
        return rl_worker_garbled(worker, err);
    return take_error(worker, err) ? err->status : RL_OK;
}

/* Its life */

static rl_status read_limit(int64_t *out, const char *name, bool (*parse)(int64_t *, const char *),
                            const char *form, rl_error *err) {
    const char *text = getenv(name);
    if (!text || !*text || (parse(out, text) && *out > 0))
        return RL_OK;
    return rl_fail(err, RL_ERR_INPUT, NULL, "$%s is %s, not '%s'", name, form, text);
}

static void add_files(json_t *texts, const char *const *files) {
    for (; files && *files; files += 2)
        json_object_set_new(texts, files[0], json_string(files[1]));
}

static json_t *opening_for(rl_module module, int64_t memory_bytes) {
    json_t *runtime = json_object();
    add_files(runtime, rl_worker_runtime);
    add_files(runtime, module.neighbours);
    return json_pack("{so ss% sI}", "runtime", runtime, "text", module.text.data,
                     module.text.length, "memory", (json_int_t)memory_bytes);
}

rl_status rl_worker_start(rl_worker **out, const rl_worker_options *options, rl_error *err) {
    *out = NULL;
    int64_t patience_us = USUAL_PATIENCE_US;
    int64_t memory_bytes = USUAL_MEMORY_BYTES;
    if (read_limit(&patience_us, "RACKLENS_MODULE_TIME", rl_duration_parse,
                   "a duration, such as 2m", err) != RL_OK ||
        read_limit(&memory_bytes, "RACKLENS_MODULE_MEMORY", rl_size_parse, "a size, such as 4GB",
                   err) != RL_OK)
        return RL_ERR_INPUT;
    rl_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    worker->options = *options;
    worker->patience_us =
        options->is_urgent && patience_us > URGENT_PATIENCE_US ? URGENT_PATIENCE_US : patience_us;
    rl_status status = rl_process_start(&worker->process, options->module.file, err);
    if (status != RL_OK) {
        free(worker);
        return status;
    }
    status = rl_worker_send(worker, opening_for(options->module, memory_bytes), err);
    *out = status == RL_OK ? worker : NULL;
    if (status != RL_OK)
        rl_worker_stop(worker);
    return status;
}

void rl_worker_stop(rl_worker *worker) {
    if (!worker)
        return;
    rl_process_end(worker->process);
    json_decref(worker->message);
    free(worker->received);
    free(worker);
}
