/* The text between two delimiters is a piece. With more pieces than columns, giving them out is a
 * path through a grid: at (column, shift), that column has the piece column + shift, which either
 * opens its cell or extends it. All paths lie between the one that opens cells as early as it can
 * and the one that opens them as late, so a cell is sure where those two agree. */
#include "format/readers/sacct/split.h"

#include "base/scanner.h"
#include "base/utf8.h"
#include "format/csv_field.h"

#include <string.h>

enum { OPENS = 1, EXTENDS = 2 };

struct rl_sacct_splitter {
    const rl_sacct_layout *layout;
    rl_arena *arena;
    rl_slice *pieces;
    bool *is_in_range;   /* for each piece: a comma inside n[1,3] precedes it */
    unsigned char *ways; /* for each point of the grid, how a path can arrive */
    size_t surplus;
    bool splits_at_commas;
};

rl_sacct_splitter *rl_sacct_splitter_create(rl_arena *arena, const rl_sacct_layout *layout) {
    rl_sacct_splitter *splitter = RL_NEW(arena, rl_sacct_splitter);
    size_t most = layout->columns.count + RL_SACCT_MAX_SURPLUS;
    *splitter = (rl_sacct_splitter){
        .layout = layout,
        .arena = arena,
        .pieces = RL_NEW_ARRAY(arena, rl_slice, most),
        .is_in_range = RL_NEW_ARRAY(arena, bool, most),
        .splits_at_commas = rl_slice_is(layout->delimiter, ","),
    };
    return splitter;
}

static rl_status check_shapes(const rl_sacct_layout *layout, const rl_sacct_cell *cells,
                              rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    for (size_t i = 0; i < layout->columns.count; i++)
        if (!rl_sacct_fits(layout->columns.items[i].shape, cells[i].text))
            return rl_fail(err, RL_ERR_INPUT, NULL, "the columns do not line up: %s would be '%s'",
                           layout->columns.items[i].name, rl_excerpt(shown, cells[i].text));
    return RL_OK;
}

/* Fixed width */

static bool is_cut(const rl_sacct_column *column, rl_slice text) {
    if (text.length != column->width)
        return false;
    /* A time gets no +. */
    if (column->shape == RL_SHAPE_TIME)
        return text.length < strlen("2024-03-01T12:00:00") && memchr(text.data, '-', text.length);
    return text.data[text.length - 1] == '+';
}

static rl_status split_fixed(rl_sacct_cell *out, const rl_sacct_layout *layout, rl_slice text,
                             bool is_suspect, rl_error *err) {
    if (layout->is_closed && text.length < layout->width)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line has %zu bytes, but the columns take %zu",
                       text.length, layout->width);
    rl_scanner s = rl_scanner_of(text);
    for (size_t i = 0; i < layout->columns.count; i++) {
        const rl_sacct_column *column = &layout->columns.items[i];
        const char *start = s.at;
        size_t left = rl_scan_rest(&s).length;
        s.at += column->width < left ? column->width : left;
        /* A number or a duration is never cut: it pushes the rest of the line along. */
        for (; !rl_scan_done(&s) && *s.at != ' '; s.at++)
            is_suspect = true;
        out[i].text = rl_slice_trim(rl_scan_since(&s, start));
        out[i].damage = is_cut(column, out[i].text) ? RL_SACCT_CUT : RL_SACCT_SOUND;
        rl_scan_take(&s, ' ');
    }
    if (rl_slice_trim(rl_scan_rest(&s)).length)
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line goes on past its last column");
    return is_suspect ? check_shapes(layout, out, err) : RL_OK;
}

/* Quotes */

static bool has_quotes(const rl_sacct_layout *layout, rl_slice text) {
    return layout->may_quote && text.length && memchr(text.data, '"', text.length);
}

bool rl_sacct_ends_in_quotes(const rl_sacct_layout *layout, rl_slice text) {
    if (!has_quotes(layout, text))
        return false;
    rl_scanner s = rl_scanner_of(text);
    rl_csv_field field;
    rl_field_fault fault;
    do
        fault = rl_scan_field(&field, &s, *layout->delimiter.data);
    while (!fault && rl_scan_take(&s, *layout->delimiter.data));
    return fault == RL_UNCLOSED_QUOTE;
}

/* False unless the text is sound CSV with a cell for each column. */
static bool split_quoted(rl_sacct_cell *out, const rl_sacct_layout *layout, rl_slice text) {
    char delimiter = *layout->delimiter.data;
    rl_scanner s = rl_scanner_of(text);
    for (size_t i = 0; i < layout->columns.count; i++) {
        rl_csv_field field;
        if ((i && !rl_scan_take(&s, delimiter)) || rl_scan_field(&field, &s, delimiter))
            return false;
        out[i] = (rl_sacct_cell){out[i].column, field.text, RL_SACCT_SOUND, field.is_quoted};
    }
    return rl_scan_done(&s);
}

/* Delimiters */

static void mark_ranges(rl_sacct_splitter *s, size_t count) {
    bool is_open = false;
    for (size_t i = 0; i < count; i++) {
        s->is_in_range[i] = is_open;
        for (size_t at = 0; at < s->pieces[i].length; at++) {
            char c = s->pieces[i].data[at];
            is_open = c == '[' || (is_open && (rl_is_digit(c) || c == '-'));
        }
    }
}

static bool can_extend(const rl_sacct_splitter *s, rl_sacct_shape shape, size_t position) {
    rl_slice before = s->pieces[position - 1];
    rl_slice piece = s->pieces[position];
    if (shape == RL_SHAPE_FREE)
        return true;
    if (!before.length || !piece.length)
        return false;
    if (rl_slice_is(s->layout->delimiter, " "))
        return rl_slice_is(piece, "assigned") || rl_slice_is(piece, "by") ||
               rl_slice_is(before, "by");
    if (!s->splits_at_commas)
        return false;
    if (s->is_in_range[position])
        return shape == RL_SHAPE_ID || shape == RL_SHAPE_LIST;
    return (shape == RL_SHAPE_LIST || shape == RL_SHAPE_TRES) && rl_is_letter(*piece.data) &&
           rl_sacct_fits(shape, piece);
}

static unsigned char *ways_at(const rl_sacct_splitter *s, size_t column, size_t shift) {
    return &s->ways[column * (s->surplus + 1) + shift];
}

/* Whether any path reaches the last piece. */
static bool find_ways(rl_sacct_splitter *s) {
    size_t count = s->layout->columns.count;
    if (!s->ways)
        s->ways = RL_NEW_ARRAY(s->arena, unsigned char, count *(RL_SACCT_MAX_SURPLUS + 1));
    if (s->splits_at_commas)
        mark_ranges(s, count + s->surplus);
    for (size_t column = 0; column < count; column++) {
        rl_sacct_shape shape = s->layout->columns.items[column].shape;
        for (size_t shift = 0; shift <= s->surplus; shift++) {
            size_t position = column + shift;
            bool opens = (column ? *ways_at(s, column - 1, shift) : !shift) &&
                         !s->is_in_range[position] && rl_sacct_fits(shape, s->pieces[position]);
            bool extends =
                shift && *ways_at(s, column, shift - 1) && can_extend(s, shape, position);
            *ways_at(s, column, shift) = (opens ? OPENS : 0) | (extends ? EXTENDS : 0);
        }
    }
    return *ways_at(s, count - 1, s->surplus);
}

/* Walks back over a column's pieces from its last, which has `*shift`, and gives its cell. */
static rl_slice walk_back(const rl_sacct_splitter *s, size_t column, size_t *shift,
                          bool opens_early) {
    rl_slice last = s->pieces[column + *shift];
    while (opens_early ? *ways_at(s, column, *shift) & EXTENDS
                       : !(*ways_at(s, column, *shift) & OPENS))
        --*shift;
    const char *start = s->pieces[column + *shift].data;
    return (rl_slice){start, (size_t)(last.data - start) + last.length};
}

static void follow_ways(rl_sacct_cell *out, const rl_sacct_splitter *s) {
    size_t early = s->surplus;
    size_t late = s->surplus;
    for (size_t column = s->layout->columns.count; column--;) {
        out[column].text = walk_back(s, column, &early, true);
        rl_slice other = walk_back(s, column, &late, false);
        bool is_sure =
            other.data == out[column].text.data && other.length == out[column].text.length;
        out[column].damage = is_sure ? RL_SACCT_SOUND : RL_SACCT_UNSURE;
    }
}

static rl_status split_delimited(rl_sacct_cell *out, rl_sacct_splitter *s, rl_slice text,
                                 bool is_suspect, rl_error *err) {
    const rl_sacct_layout *layout = s->layout;
    size_t columns = layout->columns.count;
    if (layout->is_closed && !rl_slice_strip_end(&text, layout->delimiter.data))
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line does not end with the delimiter");
    if (has_quotes(layout, text)) {
        if (split_quoted(out, layout, text))
            return is_suspect ? check_shapes(layout, out, err) : RL_OK;
        is_suspect = true;
    }
    for (size_t i = 0; layout->may_quote && i < columns; i++)
        out[i].is_quoted = false;
    size_t count = 0;
    for (rl_slice rest = text; rest.data; count++) {
        if (count == columns + RL_SACCT_MAX_SURPLUS)
            return rl_fail(err, RL_ERR_INPUT, NULL, "the line has over %d delimiters too many",
                           RL_SACCT_MAX_SURPLUS);
        s->pieces[count] = rl_sacct_cut(&rest, layout->delimiter);
    }
    if (count == columns) {
        for (size_t i = 0; i < count; i++) {
            out[i].text = s->pieces[i];
            out[i].damage = RL_SACCT_SOUND;
        }
        return is_suspect ? check_shapes(layout, out, err) : RL_OK;
    }
    s->surplus = count - columns;
    if (count < columns || !find_ways(s))
        return rl_fail(err, RL_ERR_INPUT, NULL, "the line has %zu field%s, but %s names %zu", count,
                       count == 1 ? "" : "s", layout->header.length ? "the header" : "'fields'",
                       columns);
    follow_ways(out, s);
    return RL_OK;
}

rl_status rl_sacct_split(rl_sacct_cell *out, rl_sacct_splitter *splitter, rl_slice text,
                         bool is_suspect, rl_error *err) {
    if (splitter->layout->delimiter.length)
        return split_delimited(out, splitter, text, is_suspect, err);
    return split_fixed(out, splitter->layout, text, is_suspect, err);
}
