#include "backplane/quench.h"

#include "base/index.h"
#include "base/thread.h"

#include <stdlib.h>

typedef struct rl_quenched_symptom {
    TAILQ_ENTRY(rl_quenched_symptom) by_end, by_last_repeat;
    LIST_ENTRY(rl_quenched_symptom) in_bucket;
    int64_t end_us;
    bool has_recurred; /* in this window, so another follows */
    uint64_t repeats;  /* not yet passed on */
    rl_bytes frame;
    rl_event last; /* in the frame */
} rl_quenched_symptom;

static bool share_source(const rl_event *a, const rl_event *b) {
    return rl_equal(a->user, b->user) && rl_equal(a->job, b->job) && rl_equal(a->node, b->node) &&
           rl_equal(a->client, b->client) && rl_equal(a->space, b->space);
}

static bool share_symptom(const rl_event *a, const rl_event *b) {
    return rl_slice_equal(a->payload, b->payload) && rl_equal(a->name, b->name) &&
           rl_equal(a->severity, b->severity) && share_source(a, b);
}

static size_t bucket_of(const rl_quench *q, const rl_event *event) {
    uint64_t hash = rl_index_hash(event->payload) ^ rl_index_hash(rl_slice_of(event->name)) * 3 ^
                    rl_index_hash(rl_slice_of(event->node)) * 5;
    return (hash ^ hash >> 32) % RL_COUNT_OF(q->buckets);
}

/* If memory runs out the frame is as it was, since it grows before anything is written. */
static bool remember(rl_quenched_symptom *symptom, const rl_event *event) {
    symptom->frame.length = 0;
    rl_event_write(&symptom->frame, event);
    rl_slice rest = rl_bytes_from(&symptom->frame, 0);
    return rl_event_take(&symptom->last, NULL, &rest);
}

static void pass_summaries(rl_quench *q, const rl_event *of_source) {
    for (rl_quenched_symptom *s = TAILQ_FIRST(&q->by_last_repeat), *next; s; s = next) {
        next = TAILQ_NEXT(s, by_last_repeat);
        if (!share_source(&s->last, of_source))
            continue;
        TAILQ_REMOVE(&q->by_last_repeat, s, by_last_repeat);
        s->last.repeats = s->repeats;
        s->repeats = 0;
        q->pass(q->context, &s->last);
    }
}

static void count_repeat(rl_quench *q, rl_quenched_symptom *symptom, const rl_event *event) {
    if (symptom->repeats++)
        TAILQ_REMOVE(&q->by_last_repeat, symptom, by_last_repeat);
    TAILQ_INSERT_TAIL(&q->by_last_repeat, symptom, by_last_repeat);
    symptom->has_recurred = true;
    remember(symptom, event);
    q->quenched++;
}

static void open_window(rl_quench *q, const rl_event *event, int64_t now_us) {
    rl_quenched_symptom *symptom = q->count < RL_MOST_SYMPTOMS ? calloc(1, sizeof *symptom) : NULL;
    if (!symptom || !remember(symptom, event)) {
        free(symptom);
        return;
    }
    symptom->end_us = now_us + q->window_us;
    TAILQ_INSERT_TAIL(&q->by_end, symptom, by_end);
    LIST_INSERT_HEAD(&q->buckets[bucket_of(q, event)], symptom, in_bucket);
    q->count++;
}

void rl_quench_open(rl_quench *q) {
    TAILQ_INIT(&q->by_end);
    TAILQ_INIT(&q->by_last_repeat);
}

void rl_quench_take(rl_quench *q, const rl_event *event, int64_t now_us) {
    if (event->may_quench && !event->is_response && q->window_us) {
        rl_quenched_symptom *symptom = LIST_FIRST(&q->buckets[bucket_of(q, event)]);
        while (symptom && !share_symptom(&symptom->last, event))
            symptom = LIST_NEXT(symptom, in_bucket);
        if (symptom) {
            count_repeat(q, symptom, event);
            return;
        }
        open_window(q, event, now_us);
    }
    pass_summaries(q, event);
    q->pass(q->context, event);
}

int64_t rl_quench_advance(rl_quench *q, int64_t now_us) {
    for (rl_quenched_symptom *s = TAILQ_FIRST(&q->by_end), *next; s; s = next) {
        if (s->end_us > now_us)
            return s->end_us;
        if (s->repeats)
            pass_summaries(q, &s->last);
        if (s->has_recurred && now_us != RL_NEVER) {
            TAILQ_REMOVE(&q->by_end, s, by_end);
            TAILQ_INSERT_TAIL(&q->by_end, s, by_end);
            s->has_recurred = false;
            s->end_us = now_us + q->window_us;
            next = TAILQ_FIRST(&q->by_end);
            continue;
        }
        next = TAILQ_NEXT(s, by_end);
        TAILQ_REMOVE(&q->by_end, s, by_end);
        LIST_REMOVE(s, in_bucket);
        rl_bytes_release(&s->frame);
        free(s);
        q->count--;
    }
    return RL_NEVER;
}

void rl_quench_close(rl_quench *q) {
    rl_quench_advance(q, RL_NEVER);
}
