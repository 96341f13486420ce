/* What the steps from the summaries on would do: convert, line up, sort and cut. */
#include "base/natural.h"
#include "engine/direct/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where a column of the answer is in a row. */
typedef struct source {
    enum { FROM_KEY, FROM_TIME, FROM_VALUE } kind;
    size_t position;
    bool is_descending;
} source;

typedef RL_ARRAY(source) sources;

/* Its values follow it, with NaN for none. */
typedef struct row {
    size_t group;
    int64_t time;
    double values[];
} row;

typedef struct table {
    rl_cursor cursor; /* first, so that it can find the rest */
    rl_arena *arena;
    const rl_direct_shape *shape;
    rl_key_index groups; /* of all the values */
    rl_key_index places; /* a group and a time for each row */
    rl_slice *natural;   /* for each part of each group */
    RL_ARRAY(row *) rows;
    sources columns, order;
    rl_cell *cells;
    size_t position;
} table;

static void release(void *object) {
    rl_key_index_release(&((table *)object)->groups);
    rl_key_index_release(&((table *)object)->places);
}

/* Lining up */

static double parameter(const rl_step *step, const char *name, double otherwise) {
    const json_t *number = json_object_get(step->json, name);
    return number ? json_number_value(number) : otherwise;
}

static double summarise(const char *summary, const rl_total *total) {
    if (*summary == 'c')
        return (double)total->count;
    if (!total->count)
        return NAN;
    return *summary == 's'     ? total->sum
           : summary[1] == 'e' ? total->sum / (double)total->count
           : summary[1] == 'i' ? total->min
                               : total->max;
}

static void convert(table *t, size_t position, const rl_step *step) {
    double before = parameter(step, "before", -0.0);
    double multiply = parameter(step, "multiply", 1);
    double divide = parameter(step, "divide", 1);
    double after = parameter(step, "after", -0.0);
    RL_EACH (each, t->rows)
        (*each)->values[position] =
            ((*each)->values[position] + before) * multiply / divide + after;
}

/* NULL if memory ran out. */
static row *row_at(table *t, size_t group, int64_t time) {
    rl_key_part place = {.length = RL_KEY_SHORT};
    memcpy(place.head, &(uint32_t){(uint32_t)group}, sizeof place.head);
    memcpy(place.tail, &time, sizeof time);
    size_t number = rl_key_index_add(&t->places, &place);
    if (number == t->rows.count) {
        size_t count = t->shape->values.count;
        row *fresh = rl_arena_alloc(t->arena, 1, sizeof *fresh + count * sizeof(double));
        *fresh = (row){group, time};
        for (size_t i = 0; i < count; i++)
            fresh->values[i] = NAN;
        RL_PUSH(t->arena, &t->rows, fresh);
    }
    return number == RL_KEY_ABSENT ? NULL : t->rows.items[number];
}

static bool lacks_a_part(const rl_key_part *key, size_t width) {
    for (size_t i = 0; i < width; i++)
        if (rl_key_part_is_null(&key[i]))
            return true;
    return false;
}

static bool add_value(table *t, size_t position) {
    const rl_direct_value *value = &t->shape->values.items[position];
    const char *summary = rl_step_text(value->summary, "summary");
    const rl_key_index *own = &value->totals->groups;
    size_t *groups = RL_NEW_ARRAY(t->arena, size_t, own->count); /* each plus 1, once it is met */
    RL_EACH (each, value->totals->totals) {
        size_t *group = &groups[each->key.group];
        if (!*group) {
            const rl_key_part *key = rl_key_index_get(own, each->key.group);
            *group = rl_key_index_add(&t->groups, key) + 1;
            if (!*group || (value->is_matched && lacks_a_part(key, own->width)))
                return false;
        }
        row *at = row_at(t, *group - 1, each->start);
        if (!at || !isfinite(each->total.sum))
            return false;
        at->values[position] = summarise(summary, &each->total);
    }
    for (size_t i = value->conversions.count; i-- > 0;)
        convert(t, position, value->conversions.items[i]);
    return true;
}

static bool line_up(table *t) {
    const rl_direct_shape *shape = t->shape;
    const json_t *settings = json_object_get(shape->line_up->json, "inputs");
    bool has_keys = shape->keys.count || shape->time_key;
    if (!has_keys &&
        (rl_key_index_add(&t->groups, &RL_KEY_NULL) == RL_KEY_ABSENT || !row_at(t, 0, 0)))
        return false;
    for (size_t i = 0; i < shape->values.count; i++)
        if ((has_keys && !rl_json_flag(json_array_get(settings, i), "makes_rows")) ||
            !add_value(t, i))
            return false;
    for (size_t i = 0; i < shape->values.count; i++) {
        double for_none = rl_json_flag(json_array_get(settings, i), "or_zero") ? 0 : NAN;
        RL_EACH (each, t->rows) {
            if (isinf((*each)->values[i]))
                return false;
            (*each)->values[i] = isnan((*each)->values[i]) ? for_none : (*each)->values[i];
        }
    }
    return true;
}

/* Sorting */

static const rl_key_part *part_of(const table *t, const row *r, size_t position) {
    return &rl_key_index_get(&t->groups, r->group)[position];
}

static bool is_missing(const table *t, const row *r, source s) {
    return s.kind == FROM_KEY ? rl_key_part_is_null(part_of(t, r, s.position))
                              : s.kind == FROM_VALUE && isnan(r->values[s.position]);
}

static int compare_at(const table *t, const row *a, const row *b, source s) {
    if (s.kind == FROM_TIME)
        return (a->time > b->time) - (a->time < b->time);
    if (s.kind == FROM_VALUE)
        return (a->values[s.position] > b->values[s.position]) -
               (a->values[s.position] < b->values[s.position]);
    size_t width = t->groups.width;
    int order = rl_slice_compare(t->natural[a->group * width + s.position],
                                 t->natural[b->group * width + s.position]);
    return order ? order
                 : rl_slice_compare(rl_key_part_text(part_of(t, a, s.position)),
                                    rl_key_part_text(part_of(t, b, s.position)));
}

/* What is missing comes last either way. */
static int compare_rows(const void *first, const void *second, void *context) {
    const table *t = context;
    const row *a = *(row *const *)first;
    const row *b = *(row *const *)second;
    RL_EACH (s, t->order) {
        if (s->kind == FROM_KEY && a->group == b->group)
            continue;
        int missing = is_missing(t, a, *s) - is_missing(t, b, *s);
        int order = missing ? 0 : compare_at(t, a, b, *s);
        if (missing || order)
            return missing ? missing : s->is_descending ? -order : order;
    }
    return 0;
}

static void sort(table *t) {
    size_t count = t->groups.count * t->groups.width;
    t->natural = RL_NEW_ARRAY(t->arena, rl_slice, count);
    for (size_t i = 0; i < count; i++) {
        rl_slice text = rl_key_part_text(&t->groups.parts[i]);
        t->natural[i] =
            rl_natural_key(rl_arena_alloc(t->arena, text.length, RL_NATURAL_GROWTH), text);
    }
    if (t->rows.count)
        qsort_r(t->rows.items, t->rows.count, sizeof(row *), compare_rows, t);
    const json_t *limit = json_object_get(t->shape->answer->json, "limit");
    if (limit && (uint64_t)json_integer_value(limit) < t->rows.count)
        t->rows.count = (size_t)json_integer_value(limit);
}

/* The cursor */

static rl_status next(const rl_cell **out, rl_cursor *cursor, rl_error *err) {
    table *t = (table *)cursor;
    (void)err;
    *out = t->position < t->rows.count ? t->cells : NULL;
    for (size_t i = 0; *out && i < t->columns.count; i++) {
        const row *r = t->rows.items[t->position];
        source s = t->columns.items[i];
        rl_cell *cell = &t->cells[i];
        if ((cell->missing = is_missing(t, r, s)))
            continue;
        if (s.kind == FROM_KEY)
            cell->text = rl_key_part_text(part_of(t, r, s.position));
        else if (cursor->fields.items[i].type == RL_TYPE_NUMBER)
            cell->number = r->values[s.position];
        else
            cell->integer = s.kind == FROM_TIME ? r->time : (int64_t)r->values[s.position];
    }
    t->position += *out != NULL;
    return RL_OK;
}

static rl_status rewind_rows(rl_cursor *cursor, rl_error *err) {
    (void)err;
    ((table *)cursor)->position = 0;
    return RL_OK;
}

/* An edited plan may give a column a type that it does not have. */
static bool add_column(table *t, const json_t *column) {
    const rl_direct_shape *shape = t->shape;
    const char *from = rl_json_text(column, "from");
    source s = {.kind = rl_equal(from, shape->time_key)     ? FROM_TIME
                        : rl_strings_has(shape->keys, from) ? FROM_KEY
                                                            : FROM_VALUE};
    while (s.kind == FROM_KEY && !rl_equal(shape->keys.items[s.position], from))
        s.position++;
    s.position = s.kind == FROM_VALUE ? strtoul(from + 1, NULL, 10) - 1 : s.position;
    const rl_direct_value *value = s.kind == FROM_VALUE ? &shape->values.items[s.position] : NULL;
    bool is_count = value && rl_equal(rl_step_text(value->summary, "summary"), "count") &&
                    !value->conversions.count;
    rl_type type = s.kind == FROM_KEY    ? RL_TYPE_TEXT
                   : s.kind == FROM_TIME ? RL_TYPE_TIME
                   : is_count            ? RL_TYPE_INTEGER
                                         : RL_TYPE_NUMBER;
    static const char *const names[] = {[RL_TYPE_TEXT] = "text",
                                        [RL_TYPE_NUMBER] = "number",
                                        [RL_TYPE_INTEGER] = "count",
                                        [RL_TYPE_TIME] = "time"};
    RL_PUSH(t->arena, &t->columns, s);
    RL_PUSH(t->arena, &t->cursor.fields,
            {rl_copy(t->arena, rl_slice_of(rl_json_text(column, "name"))), .type = type});
    return rl_equal(rl_json_text(column, "type"), names[type]);
}

static bool describe(table *t) {
    RL_EACH_JSON (column, json_object_get(t->shape->answer->json, "columns"))
        if (!add_column(t, column))
            return false;
    rl_strings terms = rl_step_list(t->arena, t->shape->answer, "sort");
    RL_EACH (term, terms)
        for (size_t i = 0; i < t->columns.count; i++)
            if (rl_equal(t->cursor.fields.items[i].name, *term + 1))
                RL_PUSH(t->arena, &t->order,
                        {t->columns.items[i].kind, t->columns.items[i].position, **term == '-'});
    t->cells = RL_NEW_ARRAY(t->arena, rl_cell, t->columns.count);
    return true;
}

bool rl_direct_table(rl_session *session, const rl_direct_shape *shape) {
    rl_workspace *workspace = session->stage.kernels->workspace;
    table *t = rl_workspace_object(workspace, sizeof *t, release);
    *t = (table){{.next = next, .rewind = rewind_rows},
                 &workspace->arena,
                 shape,
                 .groups.width = shape->keys.count,
                 .places.width = 1};
    if (!describe(t) || !line_up(t))
        return false;
    sort(t);
    session->answer->rows = &t->cursor;
    return true;
}
