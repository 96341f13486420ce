#include "kernel/op.h"

#include "kernel/cursor.h"

#include <string.h>

static const double SECOND = 1e6;

typedef struct rl_op_memory memory;

/* Dropping rows */

static void move_rows(rl_batch *batch, size_t to, size_t from, size_t count) {
    memmove(batch->starts + to, batch->starts + from, count * sizeof *batch->starts);
    memmove(batch->times + to, batch->times + from, count * sizeof *batch->times);
    for (size_t i = 0; i < batch->slot_count; i++)
        memmove(batch->slots[i] + to, batch->slots[i] + from, count * sizeof **batch->slots);
}

static inline bool is_present(double value) {
    return !isnan(value);
}

static inline bool is_finite(double value) {
    return isfinite(value);
}

/* Rows are dropped seldom and in bursts, so those between are moved together. */
static inline void keep_where(rl_batch *batch, const double *values, bool (*passes)(double)) {
    size_t kept = 0;
    for (size_t first = 0, end; first < batch->count; first = end + 1) {
        for (end = first; end < batch->count && passes(values[end]);)
            end++;
        if (kept < first && first < end)
            move_rows(batch, kept, first, end - first);
        kept += end - first;
    }
    batch->count = kept;
}

/* Keeps the rows that end at or after `from` and start before `to`. Both are in order. */
static void keep_within(rl_batch *batch, const int64_t *starts, int64_t from, int64_t to) {
    size_t first = 0;
    size_t end = batch->count;
    while (first < end && batch->times[first] < from)
        first++;
    while (first < end && starts[end - 1] >= to)
        end--;
    if (first > 0)
        move_rows(batch, 0, first, end - first);
    batch->count = end - first;
}

/* Curves. The last time's samples are held back if the next batch has more of them. */

/* The usual case: there is nothing to hold back, or to change. */
static bool is_curve(const rl_op *op, const memory *m, const rl_batch *batch) {
    const int64_t *times = batch->times;
    const double *values = batch->slots[op->slot];
    const double *others = batch->slots[op->kind == RL_OP_LARGEST ? op->second : op->slot];
    if (m->count || !batch->ends_time)
        return false;
    int64_t faults = batch->count && isunordered(values[0], others[0]);
    for (size_t i = 1; i < batch->count; i++)
        faults |= (times[i] == times[i - 1]) | isunordered(values[i], others[i]);
    return !faults;
}

static void take_means(const rl_op *op, memory *m, rl_batch *batch) {
    int64_t *times = batch->times;
    double *values = batch->slots[op->slot];
    memory held = *m;
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        rl_series_sample sample = {times[i], values[i]};
        if (isnan(sample.value))
            continue;
        if (held.count && sample.time == held.time) {
            held.last.value += sample.value;
            held.count++;
            continue;
        }
        if (held.count) {
            times[count] = held.time;
            values[count++] =
                held.count > 1 ? held.last.value / (double)held.count : held.last.value;
        }
        held = (memory){1, sample.time, {sample.value, 0}, NULL, 0};
    }
    if (batch->ends_time && held.count) {
        times[count] = held.time;
        values[count++] = held.last.value / (double)held.count;
        held.count = 0;
    }
    batch->count = count;
    *m = held;
}

static void take_largest(const rl_op *op, memory *m, rl_batch *batch) {
    int64_t *times = batch->times;
    double *values = batch->slots[op->slot];
    double *residues = batch->slots[op->second];
    memory held = *m;
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        int64_t time = times[i];
        rl_count reading = {values[i], isnan(residues[i]) ? 0 : residues[i]};
        if (isnan(reading.value))
            continue;
        if (held.count && time != held.time) {
            times[count] = held.time;
            values[count] = held.last.value;
            residues[count++] = held.last.residue;
        } else if (held.count &&
                   (reading.value < held.last.value ||
                    (reading.value == held.last.value && reading.residue < held.last.residue))) {
            continue;
        }
        held = (memory){1, time, reading, NULL, 0};
    }
    if (batch->ends_time && held.count) {
        times[count] = held.time;
        values[count] = held.last.value;
        residues[count++] = held.last.residue;
        held.count = 0;
    }
    batch->count = count;
    *m = held;
}

/* Steps */

static double time_in_range(const rl_op *op, int64_t start, int64_t end) {
    start = start > op->from ? start : op->from;
    end = end < op->to ? end : op->to;
    return start < end ? (double)rl_distance(start, end) : 0;
}

static void tally_gap(const rl_op *op, rl_op_tally *tally, int64_t start, int64_t end) {
    double time = time_in_range(op, start, end);
    tally->lost_rows += time > 0;
    tally->lost_time += time;
}

static void tally_fall(const rl_op *op, rl_op_tally *tally, int64_t start, int64_t end,
                       double rise) {
    if (start < op->to && end > op->from)
        *(isnan(rise) ? &tally->resets : &tally->wraps) += 1;
}

__attribute__((always_inline)) static inline void take_steps(rl_op_kind kind, const rl_op *op,
                                                             rl_op_state *state, rl_batch *batch) {
    if (!batch->count)
        return;
    int64_t *starts = batch->starts;
    int64_t *times = batch->times;
    double *values = batch->slots[op->slot];
    double *others = batch->slots[kind == RL_OP_LATER ? op->slot : op->second];
    uint64_t window = (uint64_t)op->window;
    bool is_first = !state->memory.count;
    int64_t end = is_first ? times[0] : state->memory.time;
    rl_count later = is_first ? (rl_count){values[0], others[0]} : state->memory.last;
    state->tally.time += time_in_range(op, end, times[batch->count - 1]);

    size_t count = 0;
    for (size_t i = is_first; i < batch->count; i++) {
        int64_t start = end;
        rl_count earlier = later;
        end = times[i];
        later = (rl_count){values[i], others[i]};
        if (rl_distance(start, end) >= window) {
            tally_gap(op, &state->tally, start, end);
            continue;
        }
        double value = later.value;
        if (kind == RL_OP_INCREASE) {
            rl_increase increase = rl_increase_between(earlier, later, op->modulus);
            value = increase.value;
            if (increase.fell)
                tally_fall(op, &state->tally, start, end, value);
            if (increase.fell && isnan(value))
                continue;
        } else if (kind == RL_OP_INTEGRAL) {
            double length = (double)(end - start) / SECOND;
            value = (later.value + earlier.value) / 2 * length;
            others[count] = (later.value - earlier.value) / 2 * length;
        }
        starts[count] = start;
        times[count] = end;
        values[count++] = value;
    }
    batch->count = count;
    state->memory = (memory){1, end, later, NULL, 0};
}

static void divide_by_seconds(const rl_op *op, const rl_batch *batch) {
    double *values = batch->slots[op->slot];
    for (size_t i = 0; i < batch->count; i++)
        values[i] /= (double)(batch->times[i] - batch->starts[i]) / SECOND;
}

/* Both sides are in order, so the other is read once, in step with the rows. */
static void interpolate(const rl_op *op, rl_op_state *state, const rl_batch *batch) {
    double *values = batch->slots[op->slot];
    const rl_batch *ahead = state->memory.ahead;
    size_t position = state->memory.position;
    bool has_before = state->memory.count;
    rl_series_sample before = {state->memory.time, state->memory.last.value};
    size_t rows = 0;
    size_t lost_rows = 0;
    for (size_t i = 0; i < batch->count; i++) {
        int64_t time = batch->times[i];
        rl_series_sample after = {0};
        while (ahead) {
            after = (rl_series_sample){ahead->times[position], ahead->slots[op->second][position]};
            if (after.time > time)
                break;
            before = after;
            has_before = true;
            if (++position == ahead->count) {
                ahead = rl_flow_cursor_next(state->other);
                position = 0;
            }
        }
        values[i] =
            rl_interpolate(has_before ? &before : NULL, ahead ? &after : NULL, time, op->window);
        bool is_in_range = time >= op->from && time < op->to;
        rows += is_in_range;
        lost_rows += is_in_range && isnan(values[i]);
    }
    state->memory = (memory){has_before, before.time, {before.value, 0}, ahead, position};
    state->tally.rows += (double)rows;
    state->tally.lost_rows += (double)lost_rows;
}

void rl_op_apply(const rl_op *op, rl_op_state *state, rl_batch *batch) {
    size_t count = batch->count;
    switch (op->kind) {
    case RL_OP_CLIP:
        keep_within(batch, batch->times, op->from, op->to);
        break;
    case RL_OP_TOUCH:
        keep_within(batch, batch->starts, op->from + 1, op->to);
        break;
    case RL_OP_PRESENT:
        keep_where(batch, batch->slots[op->slot], is_present);
        break;
    case RL_OP_FINITE:
        keep_where(batch, batch->slots[op->slot], is_finite);
        state->tally.lost_rows += (double)(count - batch->count);
        break;
    case RL_OP_CALCULATE:
        rl_calculate(batch->slots[op->slot], op->calculation, batch->slots, count, state->stack);
        break;
    case RL_OP_RATE:
        divide_by_seconds(op, batch);
        break;
    case RL_OP_MEAN:
        if (!is_curve(op, &state->memory, batch))
            take_means(op, &state->memory, batch);
        break;
    case RL_OP_LARGEST:
        if (!is_curve(op, &state->memory, batch))
            take_largest(op, &state->memory, batch);
        break;
    case RL_OP_LATER:
        take_steps(RL_OP_LATER, op, state, batch);
        break;
    case RL_OP_INCREASE:
        take_steps(RL_OP_INCREASE, op, state, batch);
        break;
    case RL_OP_INTEGRAL:
        take_steps(RL_OP_INTEGRAL, op, state, batch);
        break;
    case RL_OP_INTERPOLATE:
        interpolate(op, state, batch);
        break;
    }
}
