#include "kernel/buckets.h"

#include "base/calendar.h"
#include "kernel/cursor.h"

#include <stdlib.h>

enum { FEWEST_SLOTS = 1024 };

/* A hash table in which a group's buckets follow each other, as its samples do. */
typedef struct table {
    rl_bucket_total *slots;
    size_t count, slot_count;
} table;

typedef struct summing {
    rl_bucket_totals result; /* first, so that it can be released */
    const rl_bucketing *bucketing;
    rl_workspace *workspace;
    uint32_t *groups; /* for each of the flow's keys */
    pthread_mutex_t lock;
    table all;
    atomic_bool has_too_many;
} summing;

/* While it is in a table, a total's `start` is its bucket's number. */
static inline rl_bucket_total *slot_for(const table *t, uint32_t group, int64_t number,
                                        bool is_dense) {
    uint64_t spread =
        ((uint64_t)(is_dense ? number >> 4 : number) * 31 + group) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t at = (spread >> 32) + (is_dense ? (size_t)number & 15 : 0);; at++) {
        rl_bucket_total *slot = &t->slots[at & (t->slot_count - 1)];
        if (!slot->is_used || (slot->start == number && slot->group == group))
            return slot;
    }
}

static bool is_dense(const summing *s) {
    return s->bucketing->width > 1;
}

static bool grow(table *t, summing *s) {
    table grown = {NULL, t->count, t->slot_count ? 4 * t->slot_count : FEWEST_SLOTS};
    if (t->count > s->bucketing->most_totals)
        s->has_too_many = true;
    else
        grown.slots = rl_workspace_calloc(s->workspace, grown.slot_count, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (const rl_bucket_total *each = t->slots; t->count && each != t->slots + t->slot_count;
         each++)
        if (each->is_used)
            *slot_for(&grown, each->group, each->start, is_dense(s)) = *each;
    free(t->slots);
    *t = grown;
    return true;
}

/* NULL after failing. */
static inline rl_bucket_total *total_for(table *t, summing *s, uint32_t group, int64_t number) {
    if (2 * t->count >= t->slot_count && !grow(t, s))
        return NULL;
    rl_bucket_total *total = slot_for(t, group, number, is_dense(s));
    if (!total->is_used) {
        *total = (rl_bucket_total){number, group, true, .min = INFINITY, .max = -INFINITY};
        t->count++;
    }
    return total;
}

static bool add_rows(table *t, summing *s, uint32_t group, const int64_t *times,
                     const double *values, size_t count) {
    int64_t width = s->bucketing->width;
    int64_t number = 0;
    int64_t end = INT64_MIN;
    rl_bucket_total *total = NULL;
    for (size_t i = 0; i < count;) {
        /* The next bucket is the usual one, and needs no division. */
        number = !width                        ? 0
                 : i && times[i] < end + width ? number + 1
                                               : rl_floor_divide(times[i], width);
        end = width ? (number + 1) * width : INT64_MAX;
        bool is_next = total && ++total != t->slots + t->slot_count && total->start == number &&
                       total->group == group && total->is_used;
        if (!is_next && !(total = total_for(t, s, group, number)))
            return false;
        int64_t present = 0;
        double sum = 0;
        double min = total->min;
        double max = total->max;
        for (; i < count && times[i] < end; i++) {
            double value = values[i];
            present += !isnan(value);
            sum += isnan(value) ? 0 : value;
            min = value < min ? value : min;
            max = value > max ? value : max;
        }
        total->count += present;
        total->sum += sum;
        total->min = min;
        total->max = max;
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
static bool add_batch(table *t, summing *s, uint32_t key, const rl_batch *batch) {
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

static void hand_in(table *own, summing *s) {
    pthread_mutex_lock(&s->lock);
    if (!s->all.slots) {
        s->all = *own;
        *own = (table){0};
    }
    for (size_t i = 0; i < own->slot_count; i++) {
        const rl_bucket_total *part = &own->slots[i];
        rl_bucket_total *total =
            part->is_used ? total_for(&s->all, s, part->group, part->start) : NULL;
        if (!total)
            continue;
        total->count += part->count;
        total->sum += part->sum;
        total->min = fmin(total->min, part->min);
        total->max = fmax(total->max, part->max);
    }
    pthread_mutex_unlock(&s->lock);
    free(own->slots);
}

static void add_series(void *context, rl_flow_cursor *cursor) {
    summing *s = context;
    table own = {0};
    bool goes_on = true;
    for (const rl_flow_series *series;
         goes_on && !s->has_too_many && (series = rl_flow_cursor_advance(cursor));)
        for (const rl_batch *batch; goes_on && (batch = rl_flow_cursor_next(cursor));)
            goes_on = add_batch(&own, s, series->key, batch);
    hand_in(&own, s);
}

static bool number_groups(summing *s) {
    const rl_key_index *keys = s->bucketing->flow->keys;
    s->result.groups.width = s->bucketing->by.count;
    s->groups = rl_workspace_array(s->workspace, keys->count + 1, sizeof *s->groups);
    for (size_t i = 0; s->groups && i < keys->count; i++) {
        rl_key_part group[RL_KEY_MOST_PARTS];
        rl_key_pick(group, rl_key_index_get(keys, i), s->bucketing->by);
        size_t number = rl_key_index_add(&s->result.groups, group);
        if (number == RL_KEY_ABSENT)
            return false;
        s->groups[i] = (uint32_t)number;
    }
    return s->groups;
}

static void release(void *object) {
    summing *s = object;
    rl_key_index_release(&s->result.groups);
    free(s->all.slots);
}

const rl_bucket_totals *rl_bucketing_run(const rl_bucketing *bucketing) {
    rl_workspace *workspace = bucketing->flow->stock->workspace;
    summing *s = rl_workspace_object(workspace, sizeof *s, release);
    *s = (summing){
        .bucketing = bucketing, .workspace = workspace, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!number_groups(s) || !rl_flow_pass(bucketing->flow, RL_PASS_WHOLLY, add_series, s) ||
        s->has_too_many)
        return NULL;
    s->result.totals.items = s->all.slots;
    for (size_t i = 0; i < s->all.slot_count; i++) {
        rl_bucket_total total = s->all.slots[i];
        total.start *= bucketing->width;
        if (total.is_used)
            s->all.slots[s->result.totals.count++] = total;
    }
    return &s->result;
}
