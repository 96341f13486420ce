/* Each key's starts and ends are taken in order, with a list of the spans that are open.
 *
 * The keys are divided into a part for each thread. A first pass sorts their events and counts
 * their segments, so that the second can put those straight in place. */
#include "kernel/sweep.h"

#include "kernel/sort.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PARTS = 8, LEAST_PART_SPANS = 1 << 14 };

/* A row for rl_sort_rows. */
typedef struct event {
    rl_word time;
    rl_word what; /* twice the span's number among its key's, and 1 for its end */
} event;

/* One part. Its segments number its own members, until those are gathered. */
typedef struct sweep {
    rl_overlay *overlay;
    uint32_t first_key, end_key;
    size_t most_spans; /* of any one key */
    size_t most_members;
    rl_overlay_member *members;
    size_t member_count, member_capacity;
    bool is_done;

    rl_span *spans; /* of the key in hand */
    size_t next_segment;
    uint32_t *open; /* spans */
    size_t open_count;
    uint32_t *place_of;    /* in `open`, for each span */
    uint32_t *claimants;   /* one open span for each distinct claim */
    uint32_t *claim_seen;  /* for each claim, the last segment that had it, plus one */
    uint32_t *last_member; /* for each taken key, its last member, plus one */
    const bool *is_gapped; /* for each taken key, whether any part of it is null */
} sweep;

typedef struct sweeping {
    rl_overlay *overlay;
    size_t *first_span; /* for each key, and then their end */
    event *events;      /* two for each span */
    sweep parts[MOST_PARTS];
    size_t part_count;
    atomic_size_t claimed;
} sweeping;

/* Sorting */

static bool order_spans_by_key(sweeping *all) {
    rl_overlay *o = all->overlay;
    size_t *first = all->first_span;
    rl_span *ordered = rl_workspace_calloc(o->workspace, o->span_count, sizeof *ordered);
    if (!ordered)
        return false;
    for (size_t i = 0; i < o->span_count; i++)
        first[o->spans[i].key + 2]++;
    for (size_t key = 0; key < o->keys.count; key++)
        first[key + 2] += first[key + 1];
    for (size_t i = 0; i < o->span_count; i++)
        ordered[first[o->spans[i].key + 1]++] = o->spans[i];
    free(o->spans);
    o->spans = ordered;
    o->span_capacity = o->span_count;
    return true;
}

/* Gives the number of the key's segments. */
static size_t sort_events(const sweeping *all, uint32_t key, event *spare) {
    int64_t forever = all->overlay->shape.forever;
    const rl_span *spans = all->overlay->spans + all->first_span[key];
    event *events = all->events + 2 * all->first_span[key];
    size_t count = 2 * (all->first_span[key + 1] - all->first_span[key]);
    for (size_t i = 0; i < count; i++)
        events[i] = (event){{i % 2 ? spans[i / 2].to : spans[i / 2].from}, {(int64_t)i}};
    /* An endless span would crowd all the others into one of the sort's buckets. */
    size_t first = 0;
    size_t end = count;
    for (size_t i = 0; i < end;) {
        event met = events[i];
        size_t place = met.time.whole == forever ? --end : met.time.whole == -forever ? first++ : i;
        events[i] = events[place];
        events[place] = met;
        i += met.time.whole != forever;
    }
    rl_sort_rows((rl_word *)(events + first), (rl_word *)spare, end - first, 2);
    size_t segments = 1;
    for (size_t i = first; i < end; i++)
        segments += i == first || events[i].time.whole != events[i - 1].time.whole;
    return segments;
}

static void *sort_parts(void *context) {
    sweeping *all = context;
    rl_overlay *o = all->overlay;
    for (size_t number; (number = all->claimed++) < all->part_count;) {
        const sweep *s = &all->parts[number];
        event *spare = rl_workspace_calloc(o->workspace, 2 * s->most_spans, sizeof *spare);
        for (uint32_t key = s->first_key; spare && key < s->end_key; key++)
            o->first_segment[key + 1] = sort_events(all, key, spare);
        free(spare);
    }
    return NULL;
}

/* Sweeping */

static void meet(sweep *s, event met) {
    uint32_t number = (uint32_t)(met.what.whole / 2);
    rl_span *span = &s->spans[number];
    if (met.what.whole % 2 == 0) {
        span->from = (int64_t)s->next_segment;
        s->place_of[number] = (uint32_t)s->open_count;
        s->open[s->open_count++] = number;
    } else {
        span->to = (int64_t)s->next_segment;
        uint32_t last = s->open[--s->open_count];
        s->open[s->place_of[number]] = last;
        s->place_of[last] = s->place_of[number];
    }
}

static inline void add_share(sweep *s, const rl_segment *segment, uint32_t taken, double share) {
    const rl_overlay *o = s->overlay;
    if (s->last_member[taken] > segment->first_member) {
        s->members[s->last_member[taken] - 1].share +=
            o->shape.has_number || o->shape.divides ? share : 0;
        return;
    }
    s->members[s->member_count++] = (rl_overlay_member){(uint32_t)segment->number, taken, share};
    s->last_member[taken] = (uint32_t)s->member_count;
}

static void divide(sweep *s, rl_segment *segment) {
    const rl_span *spans = s->spans;
    size_t count = 0;
    double total = 0;
    bool are_weighed = true;
    for (size_t i = 0; i < s->open_count; i++) {
        const rl_span *span = &spans[s->open[i]];
        if (s->claim_seen[span->claim] == (uint32_t)segment->number + 1)
            continue;
        s->claim_seen[span->claim] = (uint32_t)segment->number + 1;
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
    const rl_overlay *o = s->overlay;
    for (size_t i = s->member_count; i-- > segment->first_member;) {
        uint32_t taken = s->members[i].taken;
        s->last_member[taken] = 0; /* since members move */
        for (size_t j = segment->first_member; s->is_gapped[taken] && j < s->member_count; j++)
            if (is_fuller(&o->taken, s->members[j].taken, taken)) {
                s->members[i] = s->members[--s->member_count];
                break;
            }
    }
}

static bool add_segment(sweep *s, uint32_t key, int64_t from, int64_t to) {
    rl_overlay *o = s->overlay;
    size_t most_members = s->member_count + s->open_count + 1;
    if (most_members > s->most_members ||
        (most_members >= s->member_capacity &&
         !rl_workspace_grow(o->workspace, (void *)&s->members, &s->member_capacity, most_members,
                            sizeof *s->members)))
        return false;
    rl_segment *segment = &o->segments[s->next_segment];
    *segment = (rl_segment){(int64_t)s->next_segment++, from, to, 0, s->member_count, key, false};
    if (!s->open_count && o->shape.keeps_unmatched)
        add_share(s, segment, o->nothing, 1);
    if (o->shape.divides)
        divide(s, segment);
    for (size_t i = 0; !o->shape.divides && i < s->open_count; i++) {
        const rl_span *span = &s->spans[s->open[i]];
        add_share(s, segment, span->taken, isnan(span->number) ? 1 : span->number);
    }
    if (o->shape.is_once)
        keep_fullest(s, segment);
    return rl_workspace_goes_on(o->workspace);
}

static bool sweep_key(sweep *s, const sweeping *all, uint32_t key) {
    int64_t forever = s->overlay->shape.forever;
    const event *next = all->events + 2 * all->first_span[key];
    const event *end = all->events + 2 * all->first_span[key + 1];
    s->spans = s->overlay->spans + all->first_span[key];
    s->next_segment = s->overlay->first_segment[key];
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

/* On a copy, since the parts lie side by side in memory. */
static void sweep_part(sweep *part, const sweeping *all) {
    sweep s = *part;
    rl_workspace *w = s.overlay->workspace;
    s.open = rl_workspace_calloc(w, s.most_spans, sizeof *s.open);
    s.place_of = rl_workspace_calloc(w, s.most_spans, sizeof *s.place_of);
    s.claimants = rl_workspace_calloc(w, s.most_spans, sizeof *s.claimants);
    s.claim_seen = rl_workspace_calloc(w, s.overlay->claims.count, sizeof *s.claim_seen);
    s.last_member = rl_workspace_calloc(w, s.overlay->taken.count, sizeof *s.last_member);
    s.is_done = rl_workspace_goes_on(w);
    for (uint32_t key = s.first_key; s.is_done && key < s.end_key; key++)
        s.is_done = sweep_key(&s, all, key);
    free(s.open);
    free(s.place_of);
    free(s.claimants);
    free(s.claim_seen);
    free(s.last_member);
    *part = s;
}

static void *sweep_parts(void *context) {
    sweeping *all = context;
    for (size_t number; (number = all->claimed++) < all->part_count;)
        sweep_part(&all->parts[number], all);
    return NULL;
}

/* The whole */

static bool add_nothing(rl_overlay *o) {
    rl_key_part nulls[RL_KEY_MOST_PARTS];
    for (size_t i = 0; i < o->taken.width; i++)
        nulls[i] = RL_KEY_NULL;
    size_t number = rl_key_index_add(&o->taken, nulls);
    o->nothing = (uint32_t)number;
    return number != RL_KEY_ABSENT || rl_workspace_fail(o->workspace, ENOMEM);
}

static void make_parts(sweeping *all, const bool *is_gapped) {
    rl_overlay *o = all->overlay;
    size_t count = o->span_count / LEAST_PART_SPANS + 1;
    count = count < o->workspace->threads ? count : o->workspace->threads;
    all->part_count = count < MOST_PARTS ? count : MOST_PARTS;
    size_t room =
        rl_workspace_memory_left(o->workspace) / sizeof(rl_overlay_member) / all->part_count;
    uint32_t key = 0;
    for (size_t i = 1; i <= all->part_count; i++) {
        sweep *s = &all->parts[i - 1];
        *s = (sweep){o, key, .most_members = room < UINT32_MAX ? room : UINT32_MAX,
                     .is_gapped = is_gapped};
        for (; key < o->keys.count && all->first_span[key] <= o->span_count * i / all->part_count;
             key++) {
            size_t spans = all->first_span[key + 1] - all->first_span[key];
            s->most_spans = spans > s->most_spans ? spans : s->most_spans;
        }
        s->end_key = key;
    }
}

static bool run_pass(sweeping *all, void *(*pass)(void *)) {
    all->claimed = 0;
    rl_workspace_share(all->overlay->workspace, 2 * all->overlay->span_count, pass, all);
    return rl_workspace_goes_on(all->overlay->workspace);
}

static bool make_room_for_segments(rl_overlay *o) {
    for (size_t key = 0; key < o->keys.count; key++)
        o->first_segment[key + 1] += o->first_segment[key];
    o->segment_count = o->first_segment[o->keys.count];
    o->segments = rl_workspace_calloc(o->workspace, o->segment_count + 1, sizeof *o->segments);
    return o->segments != NULL;
}

static bool gather_members(rl_overlay *o, sweep *s) {
    if (!s->is_done)
        return false;
    for (size_t i = o->first_segment[s->first_key];
         o->member_count && i < o->first_segment[s->end_key]; i++)
        o->segments[i].first_member += o->member_count;
    if (!o->members) {
        o->members = s->members;
        s->members = NULL;
    } else if (s->member_count) {
        rl_overlay_member *more =
            reallocarray(o->members, o->member_count + s->member_count, sizeof *more);
        if (!more)
            return rl_workspace_fail(o->workspace, ENOMEM);
        o->members = more;
        memcpy(more + o->member_count, s->members, s->member_count * sizeof *more);
    }
    o->member_count += s->member_count;
    o->segments[o->segment_count].first_member = o->member_count;
    return true;
}

bool rl_sweep(rl_overlay *overlay) {
    rl_workspace *w = overlay->workspace;
    const rl_key_index *taken = &overlay->taken;
    bool ok = add_nothing(overlay);
    sweeping all = {overlay, rl_workspace_calloc(w, overlay->keys.count + 2, sizeof(size_t)),
                    .events = rl_workspace_calloc(w, 2 * overlay->span_count, sizeof(event))};
    bool *is_gapped = rl_workspace_calloc(w, taken->count, sizeof *is_gapped);
    overlay->first_segment = rl_workspace_calloc(w, overlay->keys.count + 1, sizeof(size_t));
    ok = ok && rl_workspace_goes_on(w) && order_spans_by_key(&all);
    for (size_t i = 0; ok && i < taken->count * taken->width; i++)
        is_gapped[i / taken->width] |= rl_key_part_is_null(&taken->parts[i]);
    if (ok)
        make_parts(&all, is_gapped);
    ok = ok && run_pass(&all, sort_parts) && make_room_for_segments(overlay) &&
         run_pass(&all, sweep_parts);
    for (size_t i = 0; i < all.part_count; i++) {
        ok = ok && gather_members(overlay, &all.parts[i]);
        free(all.parts[i].members);
    }
    free(all.first_span);
    free(all.events);
    free(is_gapped);
    return ok;
}
