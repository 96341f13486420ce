#include "kernel/buckets.h"

#include "base/calendar.h"
#include "kernel/cursor.h"

#include <stdlib.h>

typedef struct summing {
    rl_bucket_totals result; /* first, so that it can be released */
    const rl_bucketing *bucketing;
    uint32_t *groups; /* for each of the flow's keys */
    pthread_mutex_t lock;
    rl_totals empty, all;
} summing;

static bool add_rows(rl_totals *t, summing *s, uint32_t group, const int64_t *times,
                     const double *values, size_t count) {
    int64_t width = s->bucketing->width;
    int64_t number = 0;
    int64_t end = INT64_MIN;
    rl_keyed_total *at = NULL;
    for (size_t i = 0; i < count;) {
        /* The next bucket is the usual one, and needs no division. */
        number = !width                        ? 0
                 : i && times[i] < end + width ? number + 1
                                               : rl_floor_divide(times[i], width);
        end = width ? (number + 1) * width : INT64_MAX;
        bool is_next = at && ++at != t->slots + t->slot_count && at->key.number == number &&
                       at->key.group == group && at->total.rows;
        if (!is_next) {
            if (!(at = rl_totals_find(t, (rl_total_key){number, group, 0})))
                return false;
            at->start = number * width;
        }
        rl_total_add(&at->total, values[i++]);
        i = rl_total_add_until(&at->total, times, values, i, count, end);
    }
    return true;
}

static size_t first_from(const rl_batch *batch, int64_t time) {
    size_t low = 0;
    for (size_t high = batch->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (batch->times[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The spans are in order of their starts, so a row that two hold is added only by the first. */
static bool add_batch(rl_totals *t, summing *s, uint32_t key, const rl_batch *batch) {
    const double *values = batch->slots[s->bucketing->slot];
    if (!s->bucketing->gates)
        return add_rows(t, s, s->groups[key], batch->times, values, batch->count);
    size_t done = 0;
    RL_EACH (span, s->bucketing->gates[key]) {
        if (span->to <= batch->times[0])
            continue;
        size_t first = first_from(batch, span->from);
        size_t end = first_from(batch, span->to);
        if (first == batch->count)
            break;
        if (first < end)
            atomic_store_explicit(span->is_reached, true, memory_order_relaxed);
        first = first > done ? first : done;
        if (first < end &&
            !add_rows(t, s, s->groups[key], batch->times + first, values + first, end - first))
            return false;
        done = end > done ? end : done;
    }
    return true;
}

static void add_series(void *context, rl_flow_cursor *cursor) {
    summing *s = context;
    rl_totals own = s->empty;
    bool goes_on = true;
    for (const rl_flow_series *series; goes_on && (series = rl_flow_cursor_advance(cursor));)
        for (const rl_batch *batch; goes_on && (batch = rl_flow_cursor_next(cursor));)
            goes_on = add_batch(&own, s, series->key, batch);
    pthread_mutex_lock(&s->lock);
    rl_totals_absorb(&s->all, &own);
    pthread_mutex_unlock(&s->lock);
}

static void release(void *object) {
    summing *s = object;
    rl_key_index_release(&s->result.groups);
    free(s->all.slots);
}

const rl_bucket_totals *rl_bucketing_run(const rl_bucketing *bucketing) {
    rl_workspace *workspace = bucketing->flow->stock->workspace;
    summing *s = rl_workspace_object(workspace, sizeof *s, release);
    *s = (summing){.bucketing = bucketing,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .empty = {workspace, bucketing->most_bytes, .is_dense = bucketing->width > 1}};
    s->all = s->empty;
    if (!(s->groups = rl_number_groups(&s->result.groups, bucketing->flow, bucketing->by)) ||
        !rl_flow_pass(bucketing->flow, RL_PASS_WHOLLY, add_series, s) || s->all.is_full)
        return NULL;
    rl_totals_pack(&s->all);
    s->result.totals.items = s->all.slots;
    s->result.totals.count = s->all.count;
    return &s->result;
}
