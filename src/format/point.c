#include "format/point.h"

#include "base/utf8.h"

#include <string.h>

rl_point *rl_point_create(rl_arena *arena) {
    rl_point *point = RL_NEW(arena, rl_point);
    point->labels.items = RL_NEW_ARRAY(arena, rl_point_label, RL_POINT_MAX_LABELS);
    point->values.items = rl_arena_reserve(arena, RL_POINT_MAX_VALUES * sizeof(rl_point_value));
    point->scratch.arena = arena;
    return point;
}

void rl_point_clear(rl_point *point) {
    point->name = point->time = rl_slice_of("");
    point->labels.count = point->values.count = point->scratch.length = 0;
}

rl_status rl_point_add_label(rl_point *point, rl_point_label label, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    if (point->labels.count == RL_POINT_MAX_LABELS)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line has more than %d labels",
                       RL_POINT_MAX_LABELS);
    /* Most writers sort their labels, so the place is usually the end. */
    rl_point_label *items = point->labels.items;
    size_t at = point->labels.count;
    int order = 1;
    while (at && (order = rl_slice_compare(label.name, items[at - 1].name)) < 0)
        at--;
    if (order == 0)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line has the label '%s' twice",
                       rl_excerpt(shown, label.name));
    memmove(items + at + 1, items + at, (point->labels.count++ - at) * sizeof *items);
    items[at] = label;
    return RL_OK;
}

rl_status rl_point_add_value(rl_point *point, rl_point_value value, rl_error *err) {
    if (point->values.count == RL_POINT_MAX_VALUES)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line has more than %d fields",
                       RL_POINT_MAX_VALUES);
    point->values.items[point->values.count++] = value;
    return RL_OK;
}

static rl_point_label *label_named(const rl_point *point, const char *name) {
    rl_slice wanted = rl_slice_of(name);
    RL_EACH (label, point->labels)
        if (rl_slice_equal(label->name, wanted))
            return label;
    return NULL;
}

rl_slice rl_point_label_text(const rl_point *point, const char *name) {
    const rl_point_label *label = label_named(point, name);
    return label ? label->text : rl_slice_of("");
}

rl_slice rl_point_take_label(rl_point *point, const char *name) {
    rl_point_label *label = label_named(point, name);
    if (!label)
        return rl_slice_of("");
    rl_slice text = label->text;
    size_t later = --point->labels.count - (size_t)(label - point->labels.items);
    memmove(label, label + 1, later * sizeof *label);
    return text;
}

/* When the scratch space grows its old copy stays in the arena, so earlier slices stay valid. */
static rl_slice scratch_since(const rl_point *point, size_t start) {
    return (rl_slice){point->scratch.data + start, point->scratch.length - start};
}

rl_slice rl_point_keep(rl_point *point, rl_slice text) {
    size_t start = point->scratch.length;
    rl_text_append(&point->scratch, text);
    return scratch_since(point, start);
}

rl_slice rl_point_join(rl_point *point, rl_slice a, const char *separator, rl_slice b) {
    if (!a.length || !b.length)
        return a.length ? a : b;
    size_t start = point->scratch.length;
    rl_text_append(&point->scratch, a);
    rl_text_append(&point->scratch, rl_slice_of(separator));
    rl_text_append(&point->scratch, b);
    return scratch_since(point, start);
}

rl_slice rl_point_unescape(rl_point *point, rl_slice text, const char *escapes) {
    if (!text.length || !memchr(text.data, '\\', text.length))
        return text;
    size_t start = point->scratch.length;
    for (rl_scanner s = rl_scanner_of(text); !rl_scan_done(&s);) {
        const char *c = s.at++;
        char next = rl_scan_peek(&s);
        if (*c == '\\' && next && strchr(escapes, next)) {
            c = next == 'n' ? "\n" : next == 'r' ? "\r" : next == 't' ? "\t" : s.at;
            s.at++;
        }
        rl_text_append(&point->scratch, (rl_slice){c, 1});
    }
    return scratch_since(point, start);
}

bool rl_point_scan_string(rl_slice *out, rl_point *point, rl_scanner *s, const char *escapes) {
    rl_scanner inside = *s;
    if (!rl_scan_take(&inside, '"'))
        return false;
    const char *start = inside.at;
    while (!rl_scan_done(&inside) && *inside.at != '"')
        if (*inside.at++ == '\\' && !rl_scan_done(&inside))
            inside.at++;
    rl_slice body = rl_scan_since(&inside, start);
    if (!rl_scan_take(&inside, '"'))
        return false;
    *out = rl_point_unescape(point, body, escapes);
    *s = inside;
    return true;
}

rl_slice rl_point_scan_number(rl_scanner *s) {
    const char *start = s->at;
    rl_scan_minus(s);
    size_t digits = rl_scan_while(s, rl_is_digit).length;
    if (rl_scan_take(s, '.'))
        digits += rl_scan_while(s, rl_is_digit).length;
    if (digits && (rl_scan_take(s, 'e') || rl_scan_take(s, 'E'))) {
        rl_scan_minus(s);
        digits = rl_scan_while(s, rl_is_digit).length;
    }
    if (!digits)
        s->at = start;
    return rl_scan_since(s, start);
}

rl_status rl_point_expected(const rl_scanner *s, const char *what, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    if (rl_scan_done(s))
        return rl_fail(err, RL_ERR_INPUT, NULL, "expected %s, but the line ends", what);
    return rl_fail(err, RL_ERR_INPUT, NULL, "expected %s at '%s'", what,
                   rl_excerpt(shown, rl_scan_rest(s)));
}
