#include "kernel/fold.h"

#include "kernel/cursor.h"

#include <stdlib.h>

typedef struct total {
    int64_t rows, count;
    double sum, min, max;
} total;

static const total NOTHING = {.min = INFINITY, .max = -INFINITY};

typedef struct partial {
    total total;
    uint32_t key, taken;
} partial;

typedef struct folding {
    const rl_fold *fold;
    pthread_mutex_t lock;
    partial *partials;
    size_t count, capacity;
} folding;

/* One thread's totals for the series that it has had since their key last differed. */
typedef struct folder {
    folding *shared;
    uint32_t key;
    total *totals;     /* by taken key */
    uint32_t *touched; /* those that have rows */
    size_t touched_count;

    rl_segment *segment; /* NULL if the overlay lacks the series' key, or there is none */
    total in_segment;
} folder;

static inline void add_value(total *t, double value) {
    t->rows++;
    if (isnan(value))
        return;
    t->count++;
    t->sum += value;
    t->min = value < t->min ? value : t->min;
    t->max = value > t->max ? value : t->max;
}

/* Each sum must wait for the last, so several are kept side by side. A NaN shows in the result. */
static void add_values(total *t, const double *values, size_t count) {
    enum { LANES = 4 };
    double sums[LANES] = {0};
    double least[LANES] = {t->min, t->min, t->min, t->min};
    double most[LANES] = {t->max, t->max, t->max, t->max};
    size_t done = 0;
    for (; done + LANES <= count; done += LANES)
        for (size_t i = 0; i < LANES; i++) {
            double value = values[done + i];
            sums[i] += value;
            least[i] = value < least[i] ? value : least[i];
            most[i] = value > most[i] ? value : most[i];
        }
    total all = *t;
    double sum = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    if (isnan(sum)) {
        done = 0;
    } else {
        all = (total){t->rows + (int64_t)done, t->count + (int64_t)done, t->sum + sum, t->min,
                      t->max};
        for (size_t i = 0; i < LANES; i++) {
            all.min = least[i] < all.min ? least[i] : all.min;
            all.max = most[i] > all.max ? most[i] : all.max;
        }
    }
    for (; done < count; done++)
        add_value(&all, values[done]);
    *t = all;
}

static void give(folder *f, uint32_t taken, double share) {
    total *to = &f->totals[taken];
    const total *part = &f->in_segment;
    if (!to->rows) {
        *to = NOTHING;
        f->touched[f->touched_count++] = taken;
    }
    to->rows += part->rows;
    if (!part->count)
        return;
    to->count += part->count;
    to->sum += part->sum * share;
    to->min = part->min * share < to->min ? part->min * share : to->min;
    to->max = part->max * share > to->max ? part->max * share : to->max;
}

static void close_segment(folder *f) {
    const rl_fold *fold = f->shared->fold;
    const rl_overlay *overlay = fold->overlay;
    if (!f->in_segment.rows)
        return;
    if (f->segment) {
        atomic_store_explicit(&f->segment->is_reached, true, memory_order_relaxed);
        for (size_t i = f->segment[0].first_member; i < f->segment[1].first_member; i++)
            give(f, overlay->members[i].taken, fold->takes_share ? overlay->members[i].share : 1);
    } else if (!overlay || overlay->shape.keeps_unmatched) {
        give(f, overlay ? overlay->nothing : 0, 1);
    }
    f->in_segment = NOTHING;
}

/* Moves on to the segment that holds `time`, and gives its end. The last one has none. */
static int64_t enter_segment(folder *f, int64_t time) {
    if (!f->segment)
        return INT64_MAX;
    int64_t forever = f->shared->fold->overlay->shape.forever;
    for (; f->segment->to <= time && f->segment->to < forever; f->segment++)
        close_segment(f);
    return f->segment->to < forever ? f->segment->to : INT64_MAX;
}

/* The first of the times from `first` on that is at or after `end`, or their count. */
static size_t find_end(const int64_t *times, size_t first, size_t count, int64_t end) {
    if (first == count || times[count - 1] < end)
        return count;
    for (size_t left = count - first; left > 1; left -= left / 2)
        first += times[first + left / 2 - 1] < end ? left / 2 : 0;
    return first;
}

static void fold_samples(folder *f, const rl_batch *batch) {
    const double *values = batch->slots[f->shared->fold->slot];
    for (size_t i = 0, end; i < batch->count; i = end) {
        end = find_end(batch->times, i + 1, batch->count, enter_segment(f, batch->times[i]));
        add_values(&f->in_segment, values + i, end - i);
    }
}

/* As rl_amount_within spells it in SQL. */
static double amount_within(const rl_fold *fold, const rl_batch *batch, size_t row, int64_t from,
                            int64_t to) {
    double value = batch->slots[fold->slot][row];
    if (!fold->is_amount)
        return value;
    int64_t start = batch->starts[row];
    int64_t end = batch->times[row];
    double length = (double)(end - start);
    if (fold->tilt_slot != RL_NO_SLOT)
        value +=
            batch->slots[fold->tilt_slot][row] * ((double)((from - start) - (end - to)) / length);
    return value * ((double)(to - from) / length);
}

static void cut_step(folder *f, const rl_batch *batch, size_t row) {
    const rl_fold *fold = f->shared->fold;
    int64_t from = batch->starts[row] > fold->from ? batch->starts[row] : fold->from;
    int64_t end = batch->times[row] < fold->to ? batch->times[row] : fold->to;
    do {
        int64_t to = enter_segment(f, from);
        to = to < end ? to : end;
        add_value(&f->in_segment, amount_within(fold, batch, row, from, to));
        from = to;
    } while (from < end);
}

/* After one step that may need cutting, most of those that follow lie whole in its last segment. */
static void fold_steps(folder *f, const rl_batch *batch) {
    const rl_fold *fold = f->shared->fold;
    const double *values = batch->slots[fold->slot];
    for (size_t i = 0; i < batch->count;) {
        cut_step(f, batch, i++);
        int64_t end = f->segment && f->segment->to < fold->to ? f->segment->to : fold->to;
        size_t whole = find_end(batch->times, i, batch->count, end + 1) - i;
        add_values(&f->in_segment, values + i, whole);
        i += whole;
    }
}

static void hand_in(folder *f) {
    folding *shared = f->shared;
    pthread_mutex_lock(&shared->lock);
    bool has_room = rl_workspace_grow(shared->fold->flow->stock->workspace,
                                      (void *)&shared->partials, &shared->capacity,
                                      shared->count + f->touched_count, sizeof *shared->partials);
    for (size_t i = 0; has_room && i < f->touched_count; i++) {
        total t = f->totals[f->touched[i]];
        if (!t.count)
            t.sum = t.min = t.max = NAN;
        shared->partials[shared->count++] = (partial){t, f->key, f->touched[i]};
        f->totals[f->touched[i]].rows = 0;
    }
    pthread_mutex_unlock(&shared->lock);
    f->touched_count = 0;
}

static void begin_series(folder *f, const rl_flow_series *series) {
    const rl_fold *fold = f->shared->fold;
    const rl_key_part *key = rl_key_index_get(fold->flow->keys, series->key);
    const rl_key_part *last_key = rl_key_index_get(fold->flow->keys, f->key);
    RL_EACH (part, fold->by)
        if (f->touched_count && !rl_key_equal(&key[*part], &last_key[*part], 1))
            hand_in(f);
    f->key = series->key;

    rl_key_part on[RL_KEY_MOST_PARTS];
    rl_key_pick(on, key, fold->on);
    rl_overlay *overlay = fold->overlay;
    size_t number = overlay ? rl_key_index_find(&overlay->keys, on) : RL_KEY_ABSENT;
    f->segment =
        number == RL_KEY_ABSENT ? NULL : &overlay->segments[overlay->first_segment[number]];
}

static void fold_series(void *context, rl_flow_cursor *cursor) {
    folder f = {.shared = context, .in_segment = NOTHING};
    const rl_fold *fold = f.shared->fold;
    rl_workspace *workspace = fold->flow->stock->workspace;
    size_t groups = fold->overlay ? fold->overlay->taken.count : 1;
    f.totals = rl_workspace_calloc(workspace, groups, sizeof *f.totals);
    f.touched = rl_workspace_calloc(workspace, groups, sizeof *f.touched);
    for (const rl_flow_series *series;
         f.totals && f.touched && (series = rl_flow_cursor_advance(cursor));) {
        begin_series(&f, series);
        for (const rl_batch *batch; (batch = rl_flow_cursor_next(cursor));)
            (fold->of_steps ? fold_steps : fold_samples)(&f, batch);
        close_segment(&f);
    }
    if (f.totals && f.touched)
        hand_in(&f);
    free(f.totals);
    free(f.touched);
}

static void release(void *object) {
    free(((folding *)object)->partials);
}

const rl_results *rl_fold_run(const rl_fold *fold) {
    rl_workspace *workspace = fold->flow->stock->workspace;
    folding *shared = rl_workspace_object(workspace, sizeof *shared, release);
    *shared = (folding){.fold = fold, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool ok = rl_flow_pass(fold->flow, RL_PASS_WHOLLY, fold_series, shared);
    pthread_mutex_destroy(&shared->lock);
    if (!ok)
        return NULL;

    rl_arena *arena = &workspace->arena;
    rl_results *results = RL_NEW(arena, rl_results);
    *results = (rl_results){
        .rows = shared->partials, .row_count = shared->count, .row_size = sizeof(partial)};
    RL_EACH (part, fold->by)
        RL_PUSH(arena, &results->columns,
                {RL_VECTOR_TEXT, offsetof(partial, key), fold->flow->keys, *part, false});
    if (fold->overlay) {
        fold->overlay->is_reached_known = true;
        rl_results_add_key(arena, results, offsetof(partial, taken), &fold->overlay->taken,
                           fold->overlay->taken_types);
    }
    rl_results_add(arena, results, offsetof(partial, total.rows), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(partial, total.count), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(partial, total.sum), RL_VECTOR_REAL);
    rl_results_add(arena, results, offsetof(partial, total.min), RL_VECTOR_REAL);
    rl_results_add(arena, results, offsetof(partial, total.max), RL_VECTOR_REAL);
    return results;
}
