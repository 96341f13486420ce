/* Each key's starts and ends are taken in order, with a list of the spans that are open. */
#include "kernel/sweep.h"

#include "kernel/sort.h"

#include <errno.h>
#include <stdlib.h>

/* A row for rl_sort_rows. */
typedef struct event {
    rl_word time;
    rl_word what; /* twice the span's number, and 1 for its end */
} event;

typedef struct sweep {
    rl_overlay *overlay;
    event *events, *spare;
    size_t *first_event; /* for each key, and then their end */
    uint32_t *open;      /* spans */
    size_t open_count;
    uint32_t *place_of;  /* in `open`, for each span */
    uint32_t *claimants; /* one open span for each distinct claim */
    size_t *claim_seen;  /* for each claim, the last segment that had it, plus one */
    size_t *last_member; /* for each taken key, its last member, plus one */
    bool *is_gapped;     /* for each taken key, whether any part of it is null */
} sweep;

static void list_events(sweep *s) {
    const rl_overlay *o = s->overlay;
    size_t *first = s->first_event;
    for (size_t i = 0; i < o->span_count; i++)
        first[o->spans[i].key + 2] += 2;
    for (size_t key = 0; key < o->keys.count; key++)
        first[key + 2] += first[key + 1];
    for (size_t i = 0; i < o->span_count; i++) {
        size_t *next = &first[o->spans[i].key + 1];
        s->events[(*next)++] = (event){{o->spans[i].from}, {(int64_t)(2 * i)}};
        s->events[(*next)++] = (event){{o->spans[i].to}, {(int64_t)(2 * i + 1)}};
    }
}

static void meet(sweep *s, event met) {
    uint32_t number = (uint32_t)(met.what.whole / 2);
    rl_span *span = &s->overlay->spans[number];
    if (met.what.whole % 2 == 0) {
        span->from = (int64_t)s->overlay->segment_count;
        s->place_of[number] = (uint32_t)s->open_count;
        s->open[s->open_count++] = number;
    } else {
        span->to = (int64_t)s->overlay->segment_count;
        uint32_t last = s->open[--s->open_count];
        s->open[s->place_of[number]] = last;
        s->place_of[last] = s->place_of[number];
    }
}

static void add_share(sweep *s, const rl_segment *segment, uint32_t taken, double share) {
    rl_overlay *o = s->overlay;
    if (s->last_member[taken] > segment->first_member) {
        o->members[s->last_member[taken] - 1].share +=
            o->shape.has_number || o->shape.divides ? share : 0;
        return;
    }
    o->members[o->member_count++] = (rl_member){(uint32_t)segment->number, taken, share};
    s->last_member[taken] = o->member_count;
}

static void divide(sweep *s, rl_segment *segment) {
    const rl_span *spans = s->overlay->spans;
    size_t count = 0;
    double total = 0;
    bool are_weighed = true;
    for (size_t i = 0; i < s->open_count; i++) {
        const rl_span *span = &spans[s->open[i]];
        if (s->claim_seen[span->claim] == (size_t)segment->number + 1)
            continue;
        s->claim_seen[span->claim] = (size_t)segment->number + 1;
        s->claimants[count++] = s->open[i];
        total += span->number;
        are_weighed = are_weighed && span->number >= 0;
    }
    segment->claims = (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        const rl_span *span = &spans[s->claimants[i]];
        add_share(s, segment, span->taken,
                  are_weighed && total > 0 ? span->number / total : 1 / (double)count);
    }
}

static bool is_fuller(const rl_key_index *taken, uint32_t fuller, uint32_t gapped) {
    const rl_key_part *a = rl_key_index_get(taken, fuller);
    const rl_key_part *b = rl_key_index_get(taken, gapped);
    for (size_t i = 0; i < taken->width; i++)
        if (!rl_key_part_is_null(&b[i]) && !rl_key_equal(&a[i], &b[i], 1))
            return false;
    return fuller != gapped;
}

/* Whatever a dropped member repeats, the one that it was dropped for repeats too. */
static void keep_fullest(sweep *s, const rl_segment *segment) {
    rl_overlay *o = s->overlay;
    for (size_t i = o->member_count; i-- > segment->first_member;) {
        uint32_t taken = o->members[i].taken;
        s->last_member[taken] = 0; /* since members move */
        for (size_t j = segment->first_member; s->is_gapped[taken] && j < o->member_count; j++)
            if (is_fuller(&o->taken, o->members[j].taken, taken)) {
                o->members[i] = o->members[--o->member_count];
                break;
            }
    }
}

static bool add_segment(sweep *s, uint32_t key, int64_t from, int64_t to) {
    rl_overlay *o = s->overlay;
    size_t most_members = o->member_count + s->open_count + 1;
    if (most_members > rl_workspace_memory_left(o->workspace) / sizeof *o->members ||
        !rl_workspace_grow(o->workspace, (void *)&o->members, &o->member_capacity, most_members,
                           sizeof *o->members))
        return false;
    rl_segment *segment = &o->segments[o->segment_count];
    *segment = (rl_segment){(int64_t)o->segment_count++, from, to, 0, o->member_count, key, false};
    if (!s->open_count && o->shape.keeps_unmatched)
        add_share(s, segment, o->nothing, 1);
    if (o->shape.divides)
        divide(s, segment);
    for (size_t i = 0; !o->shape.divides && i < s->open_count; i++) {
        const rl_span *span = &o->spans[s->open[i]];
        add_share(s, segment, span->taken, isnan(span->number) ? 1 : span->number);
    }
    if (o->shape.is_once)
        keep_fullest(s, segment);
    return rl_workspace_goes_on(o->workspace);
}

static bool sweep_key(sweep *s, uint32_t key) {
    int64_t forever = s->overlay->shape.forever;
    event *next = s->events + s->first_event[key];
    const event *end = s->events + s->first_event[key + 1];
    rl_sort_rows((rl_word *)next, (rl_word *)s->spare, (size_t)(end - next), 2);
    for (int64_t from = -forever;;) {
        for (; next < end && next->time.whole == from; next++)
            meet(s, *next);
        if (from == forever)
            return true;
        int64_t to = next < end ? next->time.whole : forever;
        if (!add_segment(s, key, from, to))
            return false;
        from = to;
    }
}

static bool add_nothing(rl_overlay *o) {
    rl_key_part nulls[RL_KEY_MOST_PARTS];
    for (size_t i = 0; i < o->taken.width; i++)
        nulls[i] = RL_KEY_NULL;
    size_t number = rl_key_index_add(&o->taken, nulls);
    o->nothing = (uint32_t)number;
    return number != RL_KEY_ABSENT || rl_workspace_fail(o->workspace, ENOMEM);
}

static bool begin(sweep *s) {
    rl_overlay *o = s->overlay;
    rl_workspace *w = o->workspace;
    size_t spans = o->span_count;
    o->segments = rl_workspace_calloc(w, 2 * spans + o->keys.count + 1, sizeof *o->segments);
    o->first_segment = rl_workspace_calloc(w, o->keys.count + 1, sizeof *o->first_segment);
    s->events = rl_workspace_calloc(w, 2 * spans, sizeof *s->events);
    s->spare = rl_workspace_calloc(w, 2 * spans, sizeof *s->spare);
    s->first_event = rl_workspace_calloc(w, o->keys.count + 2, sizeof *s->first_event);
    s->open = rl_workspace_calloc(w, spans, sizeof *s->open);
    s->place_of = rl_workspace_calloc(w, spans, sizeof *s->place_of);
    s->claimants = rl_workspace_calloc(w, spans, sizeof *s->claimants);
    s->claim_seen = rl_workspace_calloc(w, o->claims.count, sizeof *s->claim_seen);
    s->last_member = rl_workspace_calloc(w, o->taken.count, sizeof *s->last_member);
    s->is_gapped = rl_workspace_calloc(w, o->taken.count, sizeof *s->is_gapped);
    if (!rl_workspace_goes_on(w))
        return false;
    for (size_t i = 0; i < o->taken.count * o->taken.width; i++)
        s->is_gapped[i / o->taken.width] |= rl_key_part_is_null(&o->taken.parts[i]);
    list_events(s);
    return true;
}

bool rl_sweep(rl_overlay *overlay) {
    sweep s = {.overlay = overlay};
    bool ok = add_nothing(overlay) && begin(&s);
    for (uint32_t key = 0; ok && key < overlay->keys.count; key++) {
        ok = sweep_key(&s, key);
        overlay->first_segment[key + 1] = overlay->segment_count;
    }
    if (ok)
        overlay->segments[overlay->segment_count].first_member = overlay->member_count;
    free(s.events);
    free(s.spare);
    free(s.first_event);
    free(s.open);
    free(s.place_of);
    free(s.claimants);
    free(s.claim_seen);
    free(s.last_member);
    free(s.is_gapped);
    return ok;
}
