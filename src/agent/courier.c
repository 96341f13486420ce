#include "agent/courier.h"

#include "agent/say.h"
#include "base/thread.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 512 << 10, LONGEST_HOST_TAG = 1024 };

struct rl_courier {
    pthread_t thread;
    atomic_bool is_cancelled;

    pthread_mutex_t lock; /* over this group, and never held during a request */
    pthread_cond_t changed;
    rl_spool *spool;
    int64_t due_us; /* by rl_steady_us */
    bool is_finishing, has_finished;

    char own_tag[LONGEST_HOST_TAG]; /* set once, by the first sample, which wakes the thread */

    rl_uplink *uplink; /* these are the thread's own */
    rl_pace pace;
    rl_spool_batch batch;
    rl_slice rest;       /* of the batch; once any has gone, the rest is kept for the next try */
    size_t largest_body; /* that the server has not refused */
    bool goes_by_table;  /* for the rest of this batch */
    unsigned failures;   /* in a row */
    rl_outcome outcome;
    int said_status;
    size_t refusals;
};

/* Sending a batch */

/* As many whole lines as fit `most` bytes, and at least one. */
static rl_slice first_lines(rl_slice text, size_t most) {
    if (text.length <= most)
        return text;
    const char *end = memrchr(text.data, '\n', most);
    end = end ? end : memchr(text.data, '\n', text.length);
    return end ? (rl_slice){text.data, (size_t)(end + 1 - text.data)} : text;
}

/* The lines at the start that are of one table, whose name ends at the comma before the node. */
static rl_slice first_table(rl_slice text) {
    const char *comma = memchr(text.data, ',', first_lines(text, 0).length);
    size_t prefix = comma ? (size_t)(comma + 1 - text.data) : 0;
    size_t length = 0;
    do
        length += first_lines((rl_slice){text.data + length, text.length - length}, 0).length;
    while (prefix && text.length - length >= prefix &&
           memcmp(text.data, text.data + length, prefix) == 0);
    return (rl_slice){text.data, length};
}

/* The first line's ",host=NAME", as it is spelled; or nothing. */
static rl_slice host_tag(rl_slice text) {
    static const char start[] = ",host=";
    rl_slice line = first_lines(text, 0);
    const char *tag = memmem(line.data, line.length, start, sizeof start - 1);
    size_t most = tag ? (size_t)(line.data + line.length - tag) : 0;
    size_t length = tag ? 1 : 0;
    while (length < most && ((tag[length] != ',' && tag[length] != ' ') || tag[length - 1] == '\\'))
        length++;
    return (rl_slice){tag ? tag : "", length};
}

/* The spool may hold samples from an earlier agent, which had another name for the node. */
static bool has_old_name(const rl_courier *c, rl_slice text) {
    return *c->own_tag && !rl_slice_is(host_tag(text), c->own_tag);
}

/* The lines at the start that all have an old name, or all have this one. */
static rl_slice first_name(const rl_courier *c, rl_slice text) {
    bool is_old = has_old_name(c, text);
    rl_slice rest = text;
    while (rest.length && has_old_name(c, rest) == is_old) {
        size_t line = first_lines(rest, 0).length;
        rest = (rl_slice){rest.data + line, rest.length - line};
    }
    return (rl_slice){text.data, text.length - rest.length};
}

/* A fault that lasts would fill the journal, so only the 1st, 10th, 100th... are said. */
static void note_refusal(rl_courier *c, const char *what) {
    size_t round = ++c->refusals;
    while (round % 10 == 0)
        round /= 10;
    if (round == 1)
        rl_say("dropped %s, in refusal %zu: %s", what, c->refusals, c->outcome.reason.message);
}

/* Sends the start of the rest. False if it must be tried again later. */
static bool send_piece(rl_courier *c) {
    rl_slice piece = first_lines(c->rest, c->largest_body);
    piece = first_name(c, c->goes_by_table ? first_table(piece) : piece);
    rl_uplink_write(&c->outcome, c->uplink, piece);
    switch (c->outcome.verdict) {
    case RL_STORED:
        break;
    case RL_NOT_NOW:
        return false;
    case RL_FORBIDDEN_WRITE: /* a new token may yet allow this name, but is unlikely to an old one
                              */
        if (!has_old_name(c, piece))
            return false;
        note_refusal(c, "samples under another name of the node");
        break;
    case RL_TOO_MUCH:
        if (first_lines(piece, 0).length < piece.length) {
            c->largest_body = piece.length / 2;
            return true;
        }
        note_refusal(c, "a line");
        break;
    case RL_PAST_LIMIT: /* going line by line would swamp a server that refuses them all */
        if (first_table(piece).length < piece.length) {
            c->goes_by_table = true;
            return true;
        }
        note_refusal(c, "a table's lines");
        break;
    case RL_MALFORMED:
        note_refusal(c, "what was malformed");
        break;
    }
    c->rest = (rl_slice){c->rest.data + piece.length, c->rest.length - piece.length};
    return true;
}

/* With the lock, which it lets go of meanwhile. */
static bool send_batch(rl_courier *c) {
    pthread_mutex_unlock(&c->lock);
    bool is_heard = true;
    while (is_heard && c->rest.length)
        is_heard = !c->is_cancelled && send_piece(c);
    pthread_mutex_lock(&c->lock);
    if (is_heard)
        rl_spool_remove(c->spool, &c->batch);
    return is_heard;
}

/* The thread */

static bool find_batch(rl_courier *c) {
    if (c->rest.length && c->rest.length < c->batch.lines.length)
        return true;
    bool is_found = rl_spool_peek(&c->batch, c->spool, BATCH_BYTES);
    c->rest = is_found ? c->batch.lines : (rl_slice){0};
    c->goes_by_table = false;
    return is_found;
}

static void back_off(rl_courier *c) {
    if (!c->is_cancelled && (!c->failures || c->outcome.http_status != c->said_status))
        rl_say("samples must wait: %s", c->outcome.reason.message);
    c->said_status = c->outcome.http_status;
    c->failures++;
    c->due_us = rl_steady_us() + rl_pace_backoff(c->pace, c->failures, c->outcome.retry_after_us);
}

/* Empties the spool, or else sets the time of the next try. */
static void deliver(rl_courier *c) {
    while (find_batch(c)) {
        size_t waiting = rl_spool_count(c->spool).waiting;
        if (!send_batch(c)) {
            back_off(c);
            return;
        }
        if (c->failures)
            rl_say("the server answers again: catching up on %zu sample%s", waiting,
                   rl_plural(waiting));
        c->failures = 0;
    }
    c->due_us = RL_NEVER;
}

static void *run(void *context) {
    rl_courier *c = context;
    pthread_mutex_lock(&c->lock);
    while (!c->has_finished) {
        while (!c->is_finishing && rl_steady_cond_wait(&c->changed, &c->lock, c->due_us))
            continue;
        bool is_last = c->is_finishing;
        deliver(c);
        c->has_finished = is_last;
    }
    pthread_cond_broadcast(&c->changed);
    pthread_mutex_unlock(&c->lock);
    return NULL;
}

/* Its owner's side */

static void destroy(rl_courier *c) {
    rl_uplink_destroy(c->uplink);
    pthread_cond_destroy(&c->changed);
    pthread_mutex_destroy(&c->lock);
    free(c);
}

rl_status rl_courier_start(rl_courier **out, rl_spool *spool, const rl_uplink_options *options,
                           rl_pace pace, rl_error *err) {
    *out = NULL;
    rl_courier *c = malloc(sizeof *c);
    if (!c)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    *c = (rl_courier){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .spool = spool,
                      .due_us = RL_NEVER,
                      .pace = pace,
                      .largest_body = SIZE_MAX};
    rl_steady_cond_init(&c->changed);
    rl_status status = rl_uplink_create(&c->uplink, options, &c->is_cancelled, err);
    if (status == RL_OK)
        status = rl_thread_start(&c->thread, run, c, err);
    if (status == RL_OK)
        *out = c;
    else
        destroy(c);
    return status;
}

void rl_courier_take(rl_courier *courier, rl_slice sample) {
    pthread_mutex_lock(&courier->lock);
    rl_slice tag = host_tag(sample);
    if (!*courier->own_tag && tag.length < sizeof courier->own_tag)
        memcpy(courier->own_tag, tag.data, tag.length);
    rl_spool_put(courier->spool, sample);
    if (courier->due_us == RL_NEVER) {
        courier->due_us = rl_steady_us() + rl_pace_delay(courier->pace);
        pthread_cond_broadcast(&courier->changed);
    }
    pthread_mutex_unlock(&courier->lock);
}

size_t rl_courier_finish(rl_courier *courier, int64_t patience_us) {
    int64_t deadline_us = rl_steady_us() + patience_us;
    pthread_mutex_lock(&courier->lock);
    courier->is_finishing = true;
    pthread_cond_broadcast(&courier->changed);
    while (!courier->has_finished &&
           rl_steady_cond_wait(&courier->changed, &courier->lock, deadline_us))
        continue;
    pthread_mutex_unlock(&courier->lock);
    courier->is_cancelled = true;
    pthread_join(courier->thread, NULL);
    size_t refusals = courier->refusals;
    destroy(courier);
    return refusals;
}
