/* The few steps that pick some jobs' spans out of a stored log, worked out row by row. */
#include "base/index.h"
#include "base/list.h"
#include "db/supply.h"
#include "engine/direct/internal.h"
#include "plan/read.h"

#include <stdlib.h>

enum { MOST_ROWS = 100000 };

static size_t position_of(const rl_step *step, const char *column) {
    size_t position = 0;
    while (position < step->columns.count && !rl_equal(step->columns.items[position], column))
        position++;
    return position;
}

static const char *text_of(const rl_step *step, const rl_span_row *row, const char *column) {
    size_t position = position_of(step, column);
    return position < step->columns.count ? row->texts[position] : NULL;
}

/* Reading */

typedef struct reading {
    rl_plan_stage *stage;
    const rl_step *step;
    const rl_plan_dataset *dataset;
    size_t *cells; /* for each of the step's columns */
    size_t start, end;
    rl_bounds bounds;
    rl_span_rows rows;
    double spanless, running;
} reading;

/* As plan/steps/read.c spells it in SQL. `row[i * RL_VECTOR_ROWS]` is the dataset's cell i. */
static void take_row(reading *r, const rl_cell *row) {
    const rl_cell *start = &row[r->start * RL_VECTOR_ROWS];
    const rl_cell *end = &row[r->end * RL_VECTOR_ROWS];
    int64_t offset_us = r->dataset->clock_offset_us;
    rl_span_row span = {start->missing ? 0 : start->integer + offset_us,
                        .end = end->missing ? r->stage->plan->now_us : end->integer + offset_us};
    bool has_span = !start->missing && span.start <= span.end;
    r->spanless += !has_span;
    r->running += has_span && end->missing;
    if (!has_span || span.end < r->bounds.from_us || span.start >= r->bounds.to_us)
        return;
    span.end += rl_step_flag(r->step, "inclusive");
    span.texts = RL_NEW_ARRAY(r->stage->arena, const char *, r->step->columns.count);
    for (size_t i = 0; i < r->step->columns.count; i++) {
        const rl_cell *cell = &row[r->cells[i] * RL_VECTOR_ROWS];
        if (r->cells[i] != r->start && r->cells[i] != r->end && !cell->missing)
            span.texts[i] = rl_copy(r->stage->arena, cell->text);
    }
    RL_PUSH(r->stage->arena, &r->rows, span);
}

static bool take_rows(reading *r, const rl_supply *supply) {
    void *pass = supply->rows <= MOST_ROWS ? supply->begin(supply) : NULL;
    rl_cell *cells = malloc(supply->types.count * RL_VECTOR_ROWS * sizeof *cells);
    rl_status status = pass && cells ? RL_OK : RL_ERR_SYSTEM;
    for (size_t rows = 1; status == RL_OK && rows;) {
        status = supply->next(cells, &rows, pass, &(rl_error){0});
        for (size_t row = 0; status == RL_OK && row < rows; row++)
            take_row(r, cells + row);
    }
    if (pass)
        supply->end(pass);
    free(cells);
    return status == RL_OK;
}

static bool read_spans(rl_span_rows *out, rl_session *session, const rl_step *step) {
    rl_plan_stage *stage = &session->stage;
    const rl_opened *opened = rl_session_open_for(session, step);
    const rl_supply *supply = opened->source.supply;
    reading r = {stage, step, opened->dataset,
                 RL_NEW_ARRAY(stage->arena, size_t, step->columns.count),
                 .bounds = rl_read_bounds(stage, step)};
    if (session->status != RL_OK)
        return false;
    for (size_t i = 0; i < step->columns.count; i++) {
        const char *column = step->columns.items[i];
        bool is_time = rl_equal(column, "_start") || rl_equal(column, "_end");
        r.cells[i] = rl_plan_find_cell(r.dataset, rl_read_cell(step, column));
        if (supply->types.items[r.cells[i]] != (is_time ? RL_TYPE_TIME : RL_TYPE_TEXT))
            return false;
    }
    r.start = r.cells[position_of(step, "_start")];
    r.end = r.cells[position_of(step, "_end")];
    bool is_read = take_rows(&r, supply);
    if (rl_session_wants_reviews(session))
        rl_read_note_spans(stage, step, r.spanless, r.running);
    *out = r.rows;
    return is_read;
}

/* The other steps */

static bool is_listed(const json_t *values, const char *text) {
    RL_EACH_JSON (value, values)
        if (rl_equal(json_string_value(value), text))
            return true;
    return false;
}

static bool passes(const rl_step *step, const rl_span_row *row) {
    const rl_step *input = step->inputs.items[0];
    RL_EACH_JSON (test, json_object_get(step->json, "tests"))
        if (!is_listed(json_object_get(test, "values"),
                       text_of(input, row, rl_json_text(test, "column"))))
            return false;
    RL_EACH_JSON (column, json_object_get(step->json, "present"))
        if (!text_of(input, row, json_string_value(column)))
            return false;
    return true;
}

/* Repeats do no harm, so a `distinct` only drops columns. */
static bool pass_on(rl_span_rows *out, rl_arena *arena, const rl_step *step, rl_span_rows rows) {
    const rl_step *input = step->inputs.items[0];
    const char *list = rl_step_text(step, "list");
    const char *into = rl_step_text(step, "into");
    RL_EACH (row, rows) {
        if (!passes(step, row))
            continue;
        rl_strings members = {0};
        const char *listed = list ? text_of(input, row, list) : NULL;
        if ((listed && rl_list_expand(&members, arena, rl_slice_of(listed), NULL) != RL_OK) ||
            out->count + members.count > MOST_ROWS)
            return false;
        for (size_t m = 0; m == 0 || m < members.count; m++) {
            const char **texts = RL_NEW_ARRAY(arena, const char *, step->columns.count);
            for (size_t i = 0; i < step->columns.count; i++) {
                const char *column = step->columns.items[i];
                texts[i] = !rl_equal(column, into) ? text_of(input, row, column)
                           : members.count         ? members.items[m]
                                                   : NULL;
            }
            RL_PUSH(arena, out, {row->start, row->end, texts});
        }
    }
    return true;
}

/* What a read that keeps near these spans would ask of them. */
static void answer_readers(rl_plan_stage *stage, const rl_step *step, rl_span_rows rows) {
    rl_holding *holding = &stage->kernels->steps[step->index];
    holding->has_extent = true;
    RL_EACH (row, rows) {
        bool is_first = row == rows.items;
        holding->from_us =
            is_first || row->start < holding->from_us ? row->start : holding->from_us;
        holding->to_us = is_first || row->end > holding->to_us ? row->end : holding->to_us;
    }
    RL_EACH_TAKER (read, stage->plan, step) {
        const char *column = rl_step_text(read, "near_members");
        if (!column || holding->members_of)
            continue;
        holding->members_of = column;
        RL_EACH (row, rows)
            if (text_of(step, row, column))
                RL_PUSH(stage->arena, &holding->members, text_of(step, row, column));
    }
}

bool rl_direct_spans(rl_span_rows *all, rl_session *session, const rl_step *step) {
    rl_span_rows *rows = &all[step->index];
    bool is_done = rl_step_is(step, "read") ? read_spans(rows, session, step)
                                            : pass_on(rows, session->stage.arena, step,
                                                      all[step->inputs.items[0]->index]);
    answer_readers(&session->stage, step, *rows);
    return is_done;
}

/* Gates */

static int by_start(const void *a, const void *b) {
    int64_t first = ((const rl_span_row *)a)->start;
    int64_t second = ((const rl_span_row *)b)->start;
    return (first > second) - (first < second);
}

static void add_part(rl_text *key, rl_slice text) {
    rl_text_append(key, text);
    rl_text_append(key, (rl_slice){"", 1});
}

rl_direct_gate rl_direct_gate_of(rl_plan_stage *stage, const rl_step *join, rl_held samples,
                                 rl_span_rows spans) {
    rl_arena *arena = stage->arena;
    const rl_step *link = join->inputs.items[1];
    const char *label = rl_json_text(json_object_get(join->json, "expect"), "label");
    rl_strings on = rl_step_list(arena, join, "on");
    rl_positions parts = rl_held_parts(stage, &samples, on);
    rl_direct_gate gate = {.is_reached = RL_NEW_ARRAY(arena, atomic_bool, spans.count + 1)};
    if (!samples.flow)
        return gate;
    if (spans.count)
        qsort(spans.items, spans.count, sizeof *spans.items, by_start);

    rl_index labels = {0};
    rl_index places = {0};
    rl_text key = {.arena = arena};
    rl_gate_spans *at_places = RL_NEW_ARRAY(arena, rl_gate_spans, spans.count + 1);
    RL_EACH (span, spans) {
        const char *name = text_of(link, span, label);
        if (span->start == span->end || span->start >= stage->plan->to_us ||
            span->end <= stage->plan->from_us)
            continue;
        if (!name)
            return gate;
        key.length = 0;
        RL_EACH (column, on) {
            const char *member = text_of(link, span, *column);
            if (!member)
                return gate;
            add_part(&key, rl_slice_of(member));
        }
        rl_gate_spans *own =
            &at_places[rl_index_add(&places, arena, (rl_slice){key.data, key.length})];
        RL_PUSH(arena, own,
                {span->start, span->end,
                 &gate.is_reached[rl_index_add(&labels, arena, rl_slice_of(name))]});
    }

    const rl_key_index *keys = samples.flow->keys;
    rl_gate_spans *of_keys = RL_NEW_ARRAY(arena, rl_gate_spans, keys->count + 1);
    for (size_t i = 0; i < keys->count; i++) {
        key.length = 0;
        RL_EACH (part, parts)
            add_part(&key, rl_key_part_text(&rl_key_index_get(keys, i)[*part]));
        of_keys[i] = at_places[rl_index_find(&places, (rl_slice){key.data, key.length})];
    }
    gate.spans = of_keys;
    gate.label_count = labels.names.count;
    return gate;
}
