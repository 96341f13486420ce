/* Taking in spans, and giving out what kernel/sweep.c makes of them. */
#include "kernel/overlay.h"

#include "kernel/sweep.h"

#include <errno.h>
#include <stdlib.h>

/* Roughly, for a span itself with its segments, their members and the room to sort. */
enum { BYTES_FOR_SPAN = 320 };

void rl_overlay_abandon(rl_overlay *overlay) {
    rl_key_index_release(&overlay->keys);
    rl_key_index_release(&overlay->taken);
    rl_key_index_release(&overlay->claims);
    rl_key_index_release(&overlay->labels);
    free(overlay->spans);
    free(overlay->segments);
    free(overlay->first_segment);
    free(overlay->members);
    *overlay = (rl_overlay){0};
}

static void release(void *overlay) {
    rl_overlay_abandon(overlay);
}

rl_overlay *rl_overlay_create(rl_workspace *workspace, rl_overlay_shape shape) {
    rl_overlay *overlay = rl_workspace_object(workspace, sizeof *overlay, release);
    *overlay = (rl_overlay){.workspace = workspace,
                            .shape = shape,
                            .keys.width = shape.key_width,
                            .taken.width = shape.taken_width,
                            .claims.width = shape.claim_width,
                            .labels.width = shape.has_label};
    return overlay;
}

static int64_t clamp(int64_t time, int64_t forever) {
    return time < -forever ? -forever : time > forever ? forever : time;
}

bool rl_overlay_add(void *overlay, const rl_vector *columns, size_t rows) {
    rl_overlay *o = overlay;
    const rl_vector *key = columns + 2;
    const rl_vector *taken = key + o->keys.width;
    const rl_vector *claim = taken + o->taken.width;
    const rl_vector *number = claim + o->claims.width;
    const rl_vector *label = number + o->shape.has_number;
    o->is_too_large =
        o->span_count + rows > rl_workspace_memory_left(o->workspace) / BYTES_FOR_SPAN ||
        o->span_count + rows > UINT32_MAX / 4;
    if (o->is_too_large || !rl_workspace_grow(o->workspace, (void *)&o->spans, &o->span_capacity,
                                              o->span_count + rows, sizeof *o->spans))
        return false;
    for (size_t i = 0; i < o->taken.width; i++)
        o->taken_types[i] = taken[i].type;

    uint32_t numbers[4][RL_VECTOR_ROWS];
    if (!rl_key_index_add_rows(numbers[0], &o->keys, key, rows) ||
        !rl_key_index_add_rows(numbers[1], &o->taken, taken, rows) ||
        !rl_key_index_add_rows(numbers[2], &o->claims, claim, rows) ||
        !rl_key_index_add_rows(numbers[3], &o->labels, label, rows))
        return rl_workspace_fail(o->workspace, ENOMEM);
    int64_t forever = o->shape.forever;
    for (size_t row = 0; row < rows; row++) {
        rl_span span = {clamp(rl_vector_whole(&columns[0], row, forever), forever),
                        clamp(rl_vector_whole(&columns[1], row, -forever), forever),
                        o->shape.has_number ? rl_vector_real(number, row, NAN) : NAN,
                        numbers[0][row],
                        numbers[1][row],
                        numbers[2][row],
                        numbers[3][row]};
        if (span.from < span.to)
            o->spans[o->span_count++] = span;
    }
    return true;
}

bool rl_overlay_finish(rl_overlay *overlay) {
    rl_workspace *workspace = overlay->workspace;
    if (overlay->is_too_large || !rl_workspace_goes_on(workspace) || !rl_sweep(overlay))
        return false;
    workspace->memory_used += overlay->span_count * sizeof *overlay->spans +
                              overlay->segment_count * sizeof *overlay->segments +
                              overlay->member_count * sizeof *overlay->members;
    return true;
}

static rl_results *list_segments(const rl_overlay *overlay) {
    rl_arena *arena = &overlay->workspace->arena;
    rl_results *results = RL_NEW(arena, rl_results);
    *results = (rl_results){.rows = overlay->segments,
                            .row_count = overlay->segment_count,
                            .row_size = sizeof(rl_segment)};
    rl_results_add_key(arena, results, offsetof(rl_segment, key), &overlay->keys, NULL);
    rl_results_add(arena, results, offsetof(rl_segment, number), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(rl_segment, from), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(rl_segment, to), RL_VECTOR_WHOLE);
    rl_results_add(arena, results, offsetof(rl_segment, claims), RL_VECTOR_WHOLE);
    return results;
}

const rl_results *rl_overlay_keys(const rl_overlay *overlay) {
    uint32_t *numbers =
        rl_workspace_array(overlay->workspace, overlay->keys.count, sizeof *numbers);
    if (!numbers)
        return NULL;
    for (uint32_t i = 0; i < overlay->keys.count; i++)
        numbers[i] = i;
    rl_results *results = RL_NEW(&overlay->workspace->arena, rl_results);
    *results = (rl_results){numbers, overlay->keys.count, .row_size = sizeof *numbers};
    rl_results_add_key(&overlay->workspace->arena, results, 0, &overlay->keys, NULL);
    return results;
}

const rl_results *rl_overlay_segments(const rl_overlay *overlay) {
    return list_segments(overlay);
}

const rl_results *rl_overlay_members(const rl_overlay *overlay) {
    rl_arena *arena = &overlay->workspace->arena;
    rl_results *results = list_segments(overlay);
    RL_EACH (column, results->columns)
        column->is_inherited = true;
    *results = (rl_results){overlay->members, overlay->member_count, sizeof(rl_overlay_member),
                            results->columns, overlay->segments,     sizeof(rl_segment)};
    rl_results_add_key(arena, results, offsetof(rl_overlay_member, taken), &overlay->taken,
                       overlay->taken_types);
    rl_results_add(arena, results, offsetof(rl_overlay_member, share), RL_VECTOR_REAL);
    return results;
}

rl_series_set *rl_overlay_index(const rl_overlay *overlay) {
    rl_workspace *workspace = overlay->workspace;
    rl_series_set *set = rl_series_set_create(workspace, &overlay->keys);
    rl_series_sample *starts =
        rl_workspace_array(workspace, overlay->segment_count, sizeof *starts);
    if (!set || !starts)
        return NULL;
    for (size_t i = 0; i < overlay->segment_count; i++)
        starts[i] = (rl_series_sample){overlay->segments[i].from, (double)i};
    const size_t *first = overlay->first_segment;
    for (size_t key = 0; key < overlay->keys.count; key++)
        set->series[key] = (rl_series){starts + first[key], first[key + 1] - first[key]};
    return set;
}

bool rl_overlay_reach(void *overlay, const rl_vector *columns, size_t rows) {
    rl_overlay *o = overlay;
    for (size_t row = 0; row < rows; row++) {
        size_t number = (size_t)rl_vector_whole(columns, row, -1);
        if (number < o->segment_count)
            o->segments[number].is_reached = true;
    }
    return true;
}

rl_label_counts rl_overlay_count_labels(const rl_overlay *overlay, int64_t from, int64_t to) {
    enum { UNSEEN, HELD, REACHED };
    rl_label_counts counts = {0};
    unsigned char *states = rl_workspace_calloc(overlay->workspace, overlay->labels.count, 1);
    for (size_t i = 0; states && i < overlay->span_count; i++) {
        const rl_span *span = &overlay->spans[i];
        unsigned char *state = &states[span->label];
        if (*state == REACHED ||
            rl_key_part_is_null(rl_key_index_get(&overlay->labels, span->label)))
            continue;
        for (int64_t number = span->from; number < span->to && *state != REACHED; number++) {
            const rl_segment *segment = &overlay->segments[number];
            if (segment->from >= to || segment->to <= from)
                continue;
            counts.held += *state == UNSEEN;
            counts.reached += segment->is_reached;
            *state = segment->is_reached ? REACHED : HELD;
        }
    }
    free(states);
    return counts;
}
