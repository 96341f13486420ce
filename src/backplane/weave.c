#include "backplane/weave.h"

#include "base/time.h"

#include <stdlib.h>
#include <string.h>

#define HOLD_US (60 * RL_SECOND_US)
#define REMEMBER_US (8 * 24 * 3600 * RL_SECOND_US)

enum { MOST_HELD_BYTES = 8 << 20 };

typedef struct rl_held_event {
    struct rl_held_event *next;
    size_t size;
    int64_t since_us;
    rl_parcel parcel;
    char frames[];
} rl_held_event;

static rl_origin *origin_of(rl_weave *w, uint64_t id) {
    size_t low = 0;
    for (size_t high = w->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (w->origins[middle].id < id)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == w->count || w->origins[low].id != id) {
        rl_origin *more = reallocarray(w->origins, w->count + 1, sizeof *more);
        if (!more)
            return NULL;
        w->origins = more;
        memmove(&more[low + 1], &more[low], (w->count++ - low) * sizeof *more);
        more[low] = (rl_origin){.id = id};
    }
    w->origins[low].heard_us = rl_steady_us();
    return &w->origins[low];
}

static void hold(rl_weave *w, rl_origin *origin, const rl_parcel *parcel) {
    size_t length = parcel->trail.length + parcel->events.length,
           size = sizeof(rl_held_event) + length;
    rl_held_event *held = w->held_bytes + size <= MOST_HELD_BYTES ? malloc(size) : NULL;
    if (!held)
        return;
    *held = (rl_held_event){NULL, size, origin->heard_us, *parcel};
    held->parcel.trail.data = memcpy(held->frames, parcel->trail.data, length);
    held->parcel.events.data = held->frames + parcel->trail.length;
    w->held_bytes += size;

    bool is_latest = origin->held && origin->last_held->parcel.first <= parcel->first;
    rl_held_event **link = is_latest ? &origin->last_held->next : &origin->held;
    while (*link && (*link)->parcel.first <= parcel->first)
        link = &(*link)->next;
    held->next = *link;
    *link = held;
    origin->last_held = held->next ? origin->last_held : held;
}

static void drop_first_held(rl_weave *w, rl_origin *origin) {
    rl_held_event *held = origin->held;
    origin->held = held->next;
    w->held_bytes -= held->size;
    free(held);
}

static void pass_parcel(rl_weave *w, rl_origin *origin, const rl_parcel *parcel) {
    rl_slice rest = parcel->events;
    for (rl_event event; rl_event_take(&event, NULL, &rest);)
        if (event.sequence > origin->watermark) {
            origin->watermark = event.sequence;
            w->pass(w->context, &event);
        }
}

/* Nothing that is wanted is missing before `sure_of`, whatever a trail says. */
static void release(rl_weave *w, rl_origin *origin, uint64_t sure_of) {
    for (; origin->held; drop_first_held(w, origin)) {
        const rl_parcel *parcel = &origin->held->parcel;
        if (parcel->first > sure_of && parcel->first > origin->watermark &&
            rl_parcel_needs(parcel, w->interests) > origin->watermark)
            break;
        pass_parcel(w, origin, parcel);
    }
}

bool rl_weave_direct(rl_weave *w, const rl_parcel *parcel) {
    rl_origin *origin = origin_of(w, parcel->origin);
    if (!origin)
        return false;
    if (rl_parcel_needs(parcel, w->interests) > origin->watermark) {
        hold(w, origin, parcel);
        return false;
    }
    pass_parcel(w, origin, parcel);
    release(w, origin, 0);
    return true;
}

bool rl_weave_journaled(rl_weave *w, const rl_parcel *parcel) {
    rl_origin *origin = origin_of(w, parcel->origin);
    if (!origin)
        return false;
    rl_slice rest = parcel->events;
    for (rl_event event; parcel->last > origin->watermark && rl_event_take(&event, NULL, &rest);) {
        release(w, origin, event.sequence);
        if (event.sequence <= origin->watermark)
            continue;
        origin->watermark = event.sequence;
        if (!w->interests ||
            rl_interests_want(w->interests, parcel->topic.text, event.accepted_us)) {
            w->repaired++;
            w->pass(w->context, &event);
        }
    }
    release(w, origin, 0);
    return true;
}

void rl_weave_recall(rl_weave *w, uint64_t id, uint64_t sequence) {
    rl_origin *origin = origin_of(w, id);
    if (origin && origin->watermark < sequence)
        origin->watermark = sequence;
}

void rl_weave_prune(rl_weave *w, int64_t now_us) {
    size_t kept = 0;
    for (size_t i = 0; i < w->count; i++) {
        rl_origin *origin = &w->origins[i];
        while (origin->held && origin->held->since_us <= now_us - HOLD_US)
            drop_first_held(w, origin);
        if (origin->held || origin->heard_us > now_us - REMEMBER_US)
            w->origins[kept++] = *origin;
    }
    w->count = kept;
}

void rl_weave_release(rl_weave *w) {
    rl_weave_prune(w, INT64_MAX);
    free(w->origins);
    w->origins = NULL;
}
