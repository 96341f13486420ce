#include "format/readers/sacct/layout.h"

#include "base/scanner.h"
#include "base/utf8.h"

#include <string.h>

enum { MAX_WIDTH = 1000000, MAX_TITLE_LINES = 20 };

rl_slice rl_sacct_cut(rl_slice *rest, rl_slice delimiter) {
    rl_slice piece = *rest;
    for (size_t at = 0; at + delimiter.length <= piece.length; at++) {
        if (piece.data[at] == *delimiter.data &&
            (delimiter.length == 1 ||
             memcmp(piece.data + at, delimiter.data, delimiter.length) == 0)) {
            size_t taken = at + delimiter.length;
            *rest = (rl_slice){piece.data + taken, piece.length - taken};
            return (rl_slice){piece.data, at};
        }
    }
    *rest = (rl_slice){0};
    return piece;
}

size_t rl_sacct_count_pieces(rl_slice text, rl_slice delimiter) {
    size_t count = 0;
    do {
        rl_sacct_cut(&text, delimiter);
        count++;
    } while (text.data);
    return count;
}

static rl_slice copy(rl_arena *arena, rl_slice text) {
    return (rl_slice){rl_copy(arena, text), text.length};
}

bool rl_sacct_is_message(rl_slice line) {
    rl_slice_strip_start(&line, "\"");
    return rl_slice_strip_start(&line, "sacct: ");
}

/* The next line that is neither blank nor a message, or else an empty one. */
static rl_slice next_line(rl_slice *rest) {
    while (rest->length) {
        rl_slice line = rl_slice_cut(rest, '\n');
        rl_slice_strip_end(&line, "\r");
        if (rl_slice_trim(line).length && !rl_sacct_is_message(line))
            return line;
    }
    return rl_slice_of("");
}

static bool is_full(const rl_sacct_layout *layout) {
    return layout->columns.count > RL_SACCT_MAX_COLUMNS;
}

/* A `width` of 0 leaves sacct's own. */
static void add_column(rl_sacct_layout *layout, rl_arena *arena, rl_slice name, size_t width) {
    name = rl_slice_trim(name);
    if (rl_slice_strip_start(&name, "\""))
        rl_slice_strip_end(&name, "\"");
    const rl_sacct_column *known = rl_sacct_column_named(name, width && name.length == width);
    rl_sacct_column column = known ? *known : (rl_sacct_column){0};
    column.name = rl_copy(arena, name);
    if (width)
        column.width = width;
    RL_PUSH(arena, &layout->columns, column);
}

static bool is_dash(char c) {
    return c == '-';
}

static bool is_rule(rl_slice line) {
    rl_scanner s = rl_scanner_of(line);
    while (rl_scan_while(&s, is_dash).length && rl_scan_take(&s, ' '))
        continue;
    return line.length && rl_scan_done(&s);
}

static void read_fixed_header(rl_sacct_layout *layout, rl_arena *arena, rl_slice header,
                              rl_slice dashes) {
    size_t at = 0;
    for (rl_slice rest = dashes; rest.length && at < header.length && !is_full(layout);) {
        size_t width = rl_slice_cut(&rest, ' ').length;
        size_t left = header.length - at;
        add_column(layout, arena, (rl_slice){header.data + at, width < left ? width : left}, width);
        at += width + 1;
    }
    layout->dashes = copy(arena, dashes);
    layout->is_closed = dashes.data[dashes.length - 1] == ' ';
}

static bool is_in_delimiter(char c) {
    return !rl_is_letter(c) && c != '"';
}

static void read_header(rl_sacct_layout *layout, rl_arena *arena, rl_slice header,
                        rl_slice delimiter) {
    /* Names are all letters, so the delimiter is what stands between the first two. */
    if (!delimiter.length) {
        rl_scanner s = rl_scanner_of(header);
        rl_scan_take(&s, '"');
        rl_scan_while(&s, rl_is_letter);
        rl_scan_take(&s, '"');
        delimiter = rl_scan_while(&s, is_in_delimiter);
    }
    if (!delimiter.length)
        delimiter = rl_slice_of("|");
    layout->delimiter = copy(arena, delimiter);
    rl_slice rest = header;
    while (rest.length && !is_full(layout))
        add_column(layout, arena, rl_sacct_cut(&rest, delimiter), 0);
    layout->is_closed = rest.data;
}

static size_t count_with_role(const rl_sacct_layout *layout, rl_sacct_role role) {
    size_t count = 0;
    RL_EACH (column, layout->columns)
        count += column->role == role;
    return count;
}

static bool has_id(const rl_sacct_layout *layout) {
    return count_with_role(layout, RL_SACCT_ID) || count_with_role(layout, RL_SACCT_RAW_ID);
}

static bool has_roles(const rl_sacct_layout *layout) {
    return layout->columns.count - count_with_role(layout, RL_SACCT_NOTHING) > 1;
}

/* Each is NAME or NAME%WIDTH, or several with commas between, as `sacct --format` takes them. */
static void read_fields(rl_sacct_layout *layout, rl_arena *arena, rl_strings fields) {
    RL_EACH (field, fields) {
        for (rl_slice rest = rl_slice_of(*field); rest.length && !is_full(layout);) {
            rl_slice suffix = rl_slice_cut(&rest, ',');
            add_column(layout, arena, rl_slice_cut(&suffix, '%'), 0);
            rl_scanner s = rl_scanner_of(suffix);
            rl_scan_take(&s, '-');
            size_t width = 0;
            while (width < MAX_WIDTH && rl_is_digit(rl_scan_peek(&s)))
                width = 10 * width + (size_t)(*s.at++ - '0');
            if (width)
                layout->columns.items[layout->columns.count - 1].width = width;
        }
    }
}

/* 0 if some column's is not known. */
static size_t width_of(const rl_sacct_layout *layout) {
    size_t width = 0;
    RL_EACH (column, layout->columns) {
        if (!column->width)
            return 0;
        width += column->width + 1;
    }
    return width ? width - 1 : 0;
}

/* With no header to show it, most lines decide between -p, -P and fixed width. */
static rl_status find_form(rl_sacct_layout *layout, rl_slice head, rl_slice delimiter,
                           rl_error *err) {
    bool is_chosen = delimiter.length;
    layout->delimiter = is_chosen ? delimiter : rl_slice_of("|");
    size_t count = layout->columns.count;
    size_t width = width_of(layout);
    size_t lines = 0, split = 0, open = 0, closed = 0, padded = 0;
    for (rl_slice line; (line = next_line(&head)).length; lines++) {
        size_t pieces = rl_sacct_count_pieces(line, layout->delimiter);
        split += pieces > 1;
        open += pieces == count;
        padded += width && line.length == width + 1 && line.data[width] == ' ';
        closed += pieces == count + 1 && rl_slice_strip_end(&line, layout->delimiter.data);
    }
    layout->is_closed = closed > open;
    if (!is_chosen && 2 * padded > lines && !closed) {
        layout->delimiter.length = 0;
        layout->is_closed = true;
    } else if (lines && !split && count > 1) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "the lines do not hold the delimiter '%s'%s",
                     layout->delimiter.data,
                     is_chosen ? "" : ", nor have the widths of the fields");
        rl_error_hint(err, "set 'delimiter', or for fixed width write each field as NAME%%WIDTH");
        return RL_ERR_INPUT;
    }
    return RL_OK;
}

static rl_status finish(rl_sacct_layout *layout, rl_error *err) {
    if (is_full(layout))
        return rl_fail(err, RL_ERR_INPUT, NULL, "there are over %d columns", RL_SACCT_MAX_COLUMNS);
    if (!has_id(layout))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'fields' names neither JobID nor JobIDRaw");
    /* The raw id is the shorter, so the less likely to be cut before a step's dot. */
    rl_sacct_role id = count_with_role(layout, RL_SACCT_RAW_ID) ? RL_SACCT_RAW_ID : RL_SACCT_ID;
    layout->first_free = layout->columns.count;
    for (size_t i = layout->columns.count; i--;) {
        if (layout->columns.items[i].role == id)
            layout->id = i;
        if (layout->columns.items[i].shape == RL_SHAPE_FREE)
            layout->first_free = i;
    }
    layout->width = width_of(layout);
    return RL_OK;
}

static rl_status lacks_header(const rl_sacct_layout *layout, rl_slice line, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    if (has_roles(layout)) {
        rl_error_set(err, RL_ERR_INPUT, NULL, "the header has neither JobID nor JobIDRaw");
        rl_error_hint(err, "export again with JobID in `sacct --format`");
    } else {
        rl_error_set(err, RL_ERR_INPUT, NULL, "the first line is not a header from sacct: '%s'",
                     rl_excerpt(shown, line));
        rl_error_hint(err, "after --noheader, list the columns: fields: [JobID, User, Start, ...]");
    }
    return RL_ERR_INPUT;
}

/* Takes a line off `*rest`, and reads it as the header. */
static rl_slice try_header(rl_sacct_layout *out, rl_arena *arena, rl_slice *rest,
                           rl_slice delimiter) {
    rl_slice line = next_line(rest);
    rl_slice after = *rest;
    rl_slice second = next_line(&after);
    *out = (rl_sacct_layout){0};
    if (is_rule(second))
        read_fixed_header(out, arena, line, second);
    else
        read_header(out, arena, line, delimiter);
    return line;
}

/* Whether any of the first lines could be a job's, as when output with no header comes first. */
static bool has_record(const rl_sacct_layout *layout, rl_slice head, size_t lines) {
    while (lines--) {
        rl_slice rest = next_line(&head);
        if (!layout->delimiter.length) {
            if (rest.length - layout->is_closed == layout->width)
                return true;
            continue;
        }
        size_t filled = 0, count = 0;
        for (; rest.data; count++) {
            rl_slice cell = rl_sacct_cut(&rest, layout->delimiter);
            filled += cell.length && !rl_slice_is(cell, "\"\"");
        }
        if (count >= layout->columns.count && 2 * filled > layout->columns.count)
            return true;
    }
    return false;
}

/* A title may well say "JobID", so a header below the first line must name another column too. */
static bool find_under_title(rl_sacct_layout *out, rl_arena *arena, rl_slice head,
                             rl_slice delimiter) {
    rl_slice rest = head;
    for (size_t above = 0; above <= MAX_TITLE_LINES && rest.length; above++) {
        rl_slice line = try_header(out, arena, &rest, delimiter);
        /* A line that `head` cuts short would not be found again in the file. */
        if (!rest.data || !has_id(out) || !has_roles(out))
            continue;
        out->header = copy(arena, line);
        out->title_count = above;
        return finish(out, NULL) == RL_OK && !has_record(out, head, above);
    }
    return false;
}

static rl_status find_columns(rl_sacct_layout *out, rl_arena *arena, rl_slice head,
                              rl_settings settings, rl_error *err) {
    const char *chosen = rl_setting_text(settings, "delimiter");
    rl_slice delimiter = rl_slice_of(chosen ? chosen : "");
    rl_strings fields = rl_setting_list(settings, "fields");
    if (find_under_title(out, arena, head, delimiter))
        return RL_OK;

    rl_slice rest = head;
    rl_slice first = try_header(out, arena, &rest, delimiter);
    if (has_id(out)) {
        out->header = copy(arena, first);
        return finish(out, err);
    }
    if (!fields.count)
        return lacks_header(out, first, err);
    *out = (rl_sacct_layout){0};
    read_fields(out, arena, fields);
    rl_status status = finish(out, err);
    return status == RL_OK ? find_form(out, head, delimiter, err) : status;
}

rl_status rl_sacct_layout_find(rl_sacct_layout *out, rl_arena *arena, rl_slice head,
                               rl_settings settings, rl_error *err) {
    rl_status status = find_columns(out, arena, head, settings, err);
    out->may_quote =
        out->delimiter.length == 1 &&
        (strchr(",;\t", *out->delimiter.data) || (out->header.length && *out->header.data == '"'));
    return status;
}
