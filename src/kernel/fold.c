#include "kernel/fold.h"

#include "kernel/cursor.h"
#include "kernel/totals.h"

#include <stdlib.h>

typedef struct folding {
    const rl_fold *fold;
    rl_key_index groups;
    uint32_t *group_of; /* each of the flow's keys */
    pthread_mutex_t lock;
    rl_totals empty, all;
} folding;

/* One thread's. A series' time is cut into cells: its ticks, or else its buckets, or else all of
 * it. Rows are added up by segment, segments by cell, and cells in the table. */
typedef struct folder {
    const rl_fold *fold;
    uint32_t group;
    rl_totals table;

    rl_bucket cell, bucket;
    rl_total *in_cell; /* by taken key */
    uint32_t *touched; /* those that have rows */
    size_t touched_count;

    rl_segment *segment; /* NULL if the overlay lacks the series' key, or there is none */
    rl_total in_segment;
} folder;

/* Moving through time */

static void give(folder *f, uint32_t taken, double share) {
    if (!f->in_cell[taken].rows) {
        f->in_cell[taken] = RL_NO_TOTAL;
        f->touched[f->touched_count++] = taken;
    }
    rl_total_merge(&f->in_cell[taken], &f->in_segment, share);
}

static void close_segment(folder *f) {
    const rl_overlay *overlay = f->fold->overlay;
    if (!f->in_segment.rows)
        return;
    if (f->segment) {
        atomic_store_explicit(&f->segment->is_reached, true, memory_order_relaxed);
        for (size_t i = f->segment[0].first_member; i < f->segment[1].first_member; i++)
            give(f, overlay->members[i].taken,
                 f->fold->takes_share ? overlay->members[i].share : 1);
    } else if (!overlay || overlay->shape.keeps_unmatched) {
        give(f, overlay ? overlay->nothing : 0, 1);
    }
    f->in_segment = RL_NO_TOTAL;
}

static void close_cell(folder *f) {
    close_segment(f);
    int64_t number = f->fold->is_by_tick ? f->cell.number : f->bucket.number;
    for (size_t i = 0; i < f->touched_count; i++) {
        rl_total *own = &f->in_cell[f->touched[i]];
        if (f->fold->tick && own->count > 1) {
            own->sum = own->min = own->max = own->sum / (double)own->count;
            own->count = 1;
        }
        rl_keyed_total *to =
            rl_totals_find(&f->table, (rl_total_key){number, f->group, f->touched[i]});
        if (to) {
            to->start = f->bucket.start;
            rl_total_merge(&to->total, own, 1);
        }
        own->rows = 0;
    }
    f->touched_count = 0;
}

static void open_cell(folder *f, int64_t time) {
    const rl_fold *fold = f->fold;
    if (fold->tick) {
        f->cell = rl_bucket_at(&(rl_ruler){.width = fold->tick}, time + fold->tick / 2);
        f->cell.end -= fold->tick / 2;
        time = f->cell.start < fold->from  ? fold->from
               : f->cell.start >= fold->to ? fold->to - 1
                                           : f->cell.start;
    }
    if (fold->ruler && (time < f->bucket.start || time >= f->bucket.end))
        f->bucket = rl_bucket_at(fold->ruler, time);
    if (!fold->tick)
        f->cell.end = fold->ruler ? f->bucket.end : INT64_MAX;
}

/* Moves on to the cell and the segment that hold `time`, and gives the first of their ends. The
 * last segment has none. */
static int64_t enter(folder *f, int64_t time) {
    if (time >= f->cell.end) {
        close_cell(f);
        open_cell(f, time);
    }
    if (!f->segment)
        return f->cell.end;
    int64_t forever = f->fold->overlay->shape.forever;
    for (; f->segment->to <= time && f->segment->to < forever; f->segment++)
        close_segment(f);
    return f->segment->to < forever && f->segment->to < f->cell.end ? f->segment->to : f->cell.end;
}

/* Adding rows */

static size_t add_until(folder *f, const rl_batch *batch, size_t first, int64_t end) {
    return rl_total_add_until(&f->in_segment, batch->times, batch->slots[f->fold->slot], first,
                              batch->count, end);
}

static void fold_samples(folder *f, const rl_batch *batch) {
    for (size_t i = 0; i < batch->count;) {
        int64_t edge = enter(f, batch->times[i]);
        rl_total_add(&f->in_segment, batch->slots[f->fold->slot][i++]);
        i = add_until(f, batch, i, edge);
    }
}

/* As rl_amount_within spells it in SQL. */
static double amount_within(const rl_fold *fold, const rl_batch *batch, size_t row, int64_t from,
                            int64_t to) {
    if (fold->takes_seconds)
        return (double)(to - from) / RL_SECOND_US;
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

static bool goes_on(const folder *f) {
    return !f->table.is_full && rl_workspace_goes_on(f->table.workspace);
}

/* Gives the end of the cell or segment that it ends in. One step may cross billions of buckets. */
static int64_t cut_step(folder *f, const rl_batch *batch, size_t row) {
    const rl_fold *fold = f->fold;
    int64_t from = batch->starts[row] > fold->from ? batch->starts[row] : fold->from;
    int64_t end = batch->times[row] < fold->to ? batch->times[row] : fold->to;
    int64_t edge = 0;
    do {
        edge = enter(f, from);
        int64_t to = edge < end ? edge : end;
        rl_total_add(&f->in_segment, amount_within(fold, batch, row, from, to));
        from = to;
    } while (from < end && goes_on(f));
    return edge < fold->to ? edge : fold->to;
}

/* After one step that may need cutting, most of those that follow lie whole where it ended. */
static void fold_steps(folder *f, const rl_batch *batch) {
    for (size_t i = 0; i < batch->count;) {
        int64_t edge = cut_step(f, batch, i++);
        if (!f->fold->takes_seconds)
            i = add_until(f, batch, i, edge + 1);
    }
}

static void begin_series(folder *f, const folding *shared, const rl_flow_series *series) {
    rl_overlay *overlay = f->fold->overlay;
    rl_key_part on[RL_KEY_MOST_PARTS];
    rl_key_pick(on, rl_key_index_get(f->fold->flow->keys, series->key), f->fold->on);
    size_t number = overlay ? rl_key_index_find(&overlay->keys, on) : RL_KEY_ABSENT;
    f->segment =
        number == RL_KEY_ABSENT ? NULL : &overlay->segments[overlay->first_segment[number]];
    f->group = shared->group_of[series->key];
    f->cell.end = INT64_MIN;
}

/* Once the table is full the rows are still read, since the operations' tallies count on that. */
static void fold_series(void *context, rl_flow_cursor *cursor) {
    folding *shared = context;
    folder f = {shared->fold, .table = shared->empty, .in_segment = RL_NO_TOTAL};
    size_t members = f.fold->overlay ? f.fold->overlay->taken.count : 1;
    f.in_cell = rl_workspace_calloc(f.table.workspace, members, sizeof *f.in_cell);
    f.touched = rl_workspace_calloc(f.table.workspace, members, sizeof *f.touched);
    for (const rl_flow_series *series;
         f.in_cell && f.touched && (series = rl_flow_cursor_advance(cursor));) {
        begin_series(&f, shared, series);
        for (const rl_batch *batch; (batch = rl_flow_cursor_next(cursor));)
            if (!f.table.is_full)
                (f.fold->of_steps ? fold_steps : fold_samples)(&f, batch);
        close_cell(&f);
    }
    pthread_mutex_lock(&shared->lock);
    rl_totals_absorb(&shared->all, &f.table);
    pthread_mutex_unlock(&shared->lock);
    free(f.in_cell);
    free(f.touched);
}

/* The results */

static const rl_results *results_of(folding *shared) {
    const rl_fold *fold = shared->fold;
    rl_totals *all = &shared->all;
    rl_totals_pack(all);
    for (size_t i = 0; i < all->count; i++) {
        rl_keyed_total *each = &all->slots[i];
        each->key.number = fold->is_by_tick ? each->key.number * fold->tick : 0;
        if (!each->total.count)
            each->total.sum = each->total.min = each->total.max = NAN;
    }
    rl_arena *arena = &all->workspace->arena;
    rl_results *results = RL_NEW(arena, rl_results);
    *results =
        (rl_results){.rows = all->slots, .row_count = all->count, .row_size = sizeof *all->slots};
    rl_results_add_key(arena, results, offsetof(rl_keyed_total, key.group), &shared->groups, NULL);
    if (fold->overlay)
        rl_results_add_key(arena, results, offsetof(rl_keyed_total, key.taken),
                           &fold->overlay->taken, fold->overlay->taken_types);
    rl_results_add(arena, results, offsetof(rl_keyed_total, key.number), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(rl_keyed_total, start), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(rl_keyed_total, total.rows), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(rl_keyed_total, total.count), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(rl_keyed_total, total.sum), RL_VECTOR_REAL);
    rl_results_add(arena, results, offsetof(rl_keyed_total, total.min), RL_VECTOR_REAL);
    rl_results_add(arena, results, offsetof(rl_keyed_total, total.max), RL_VECTOR_REAL);
    return results;
}

static void release(void *object) {
    folding *shared = object;
    rl_key_index_release(&shared->groups);
    free(shared->all.slots);
}

const rl_results *rl_fold_run(const rl_fold *fold) {
    rl_workspace *workspace = fold->flow->stock->workspace;
    bool is_by_time = fold->ruler || fold->is_by_tick;
    size_t room = is_by_time ? rl_workspace_memory_left(workspace) / workspace->threads : SIZE_MAX;
    folding *shared = rl_workspace_object(workspace, sizeof *shared, release);
    *shared = (folding){fold, .lock = PTHREAD_MUTEX_INITIALIZER,
                        .empty = {workspace, room, .is_dense = is_by_time}};
    shared->all = shared->empty;
    bool is_done = (shared->group_of = rl_number_groups(&shared->groups, fold->flow, fold->by)) &&
                   rl_flow_pass(fold->flow, RL_PASS_WHOLLY, fold_series, shared) &&
                   !shared->all.is_full;
    pthread_mutex_destroy(&shared->lock);
    if (!is_done) {
        free(shared->all.slots);
        shared->all.slots = NULL;
        return NULL;
    }
    if (is_by_time)
        workspace->memory_used += shared->all.slot_count * sizeof *shared->all.slots;
    if (fold->overlay)
        fold->overlay->is_reached_known = true;
    return results_of(shared);
}
