#include "format/readers/sacct/records.h"

static rl_sacct_cell *create_cells(rl_arena *arena, const rl_sacct_layout *layout) {
    rl_sacct_cell *cells = RL_NEW_ARRAY(arena, rl_sacct_cell, layout->columns.count);
    for (size_t i = 0; i < layout->columns.count; i++)
        cells[i].column = layout->columns.items[i].name;
    return cells;
}

rl_sacct_record *rl_sacct_record_create(rl_arena *arena, const rl_sacct_layout *layout) {
    rl_sacct_record *record = RL_NEW(arena, rl_sacct_record);
    record->text.arena = arena;
    record->cells = create_cells(arena, layout);
    /* Of two columns with one role, as in `--format=ALL,NodeList%200`, the wider is the better. */
    size_t widths[RL_SACCT_ROLE_COUNT] = {0};
    for (size_t i = 0; i < layout->columns.count; i++) {
        const rl_sacct_column *column = &layout->columns.items[i];
        if (column->width > widths[column->role]) {
            widths[column->role] = column->width;
            record->row.of[column->role] = &record->cells[i];
        }
    }
    return record;
}

static void advance(rl_sacct_records *r, rl_error *err) {
    r->has_line = rl_lines_next(&r->lines, err);
}

static void pass_title(rl_sacct_records *r, rl_error *err) {
    if (!r->layout->title_count)
        return;
    for (; r->has_line && !rl_slice_equal(r->lines.text, r->layout->header); advance(r, err))
        if (rl_slice_trim(r->lines.text).length)
            rl_job_note(r->log, r->lines.number, RL_NOTE_TITLE);
}

rl_sacct_records rl_sacct_records_open(const rl_input *input, const rl_sacct_layout *layout,
                                       rl_job_log *log, rl_error *err) {
    rl_sacct_records records = {
        .layout = layout,
        .splitter = rl_sacct_splitter_create(input->arena, layout),
        .log = log,
        .lines = {.stream = input->stream},
        .trial = create_cells(input->arena, layout),
    };
    advance(&records, err);
    pass_title(&records, err);
    return records;
}

/* The header comes again where exports were appended to one file. */
static bool is_no_record(const rl_sacct_records *r) {
    rl_slice line = r->lines.text;
    return !rl_slice_trim(line).length || rl_slice_equal(line, r->layout->header) ||
           rl_slice_equal(line, r->layout->dashes);
}

static rl_slice text_of(const rl_sacct_record *record) {
    return (rl_slice){record->text.data, record->text.length};
}

static bool has_room(const rl_sacct_record *record, const rl_sacct_records *r) {
    return r->has_line && record->text.length + r->lines.text.length < RL_MAX_RECORD_BYTES;
}

/* Takes the next line into the record, and says whether it has no line end. */
static bool take_line(rl_sacct_record *record, rl_sacct_records *r, rl_error *err) {
    bool is_cut = r->lines.is_cut;
    if (record->text.length)
        rl_text_append(&record->text, rl_slice_of("\n"));
    rl_text_append(&record->text, r->lines.text);
    advance(r, err);
    return is_cut;
}

static bool next_is_whole(rl_sacct_records *r) {
    return rl_sacct_split(r->trial, r->splitter, r->lines.text, true, NULL) == RL_OK;
}

/* sacct's messages are among its output wherever stderr was saved too. */
static void pass_other_lines(rl_sacct_records *r, rl_error *err) {
    for (; r->has_line; advance(r, err)) {
        if (rl_sacct_is_message(r->lines.text) && !next_is_whole(r))
            rl_job_note(r->log, r->lines.number, "message{s} from sacct skipped");
        else if (!is_no_record(r))
            return;
    }
}

/* Whether the next line starts as a record does, be it whole or not. */
static bool next_starts_record(const rl_sacct_records *r) {
    const rl_sacct_layout *layout = r->layout;
    rl_slice rest = r->lines.text;
    for (size_t i = 0; i < layout->columns.count; i++) {
        rl_sacct_shape shape = layout->columns.items[i].shape;
        rl_slice piece = rl_sacct_cut(&rest, layout->delimiter);
        if (!rest.data)
            return i > 0;
        if (!rl_sacct_fits(shape, piece))
            return rl_sacct_count_pieces(r->lines.text, layout->delimiter) >= layout->columns.count;
        if (shape == RL_SHAPE_FREE || shape == RL_SHAPE_ID)
            break;
    }
    return true;
}

/* These take the lines that belong to a record which has `*is_cut`, and keep that up to date. */

static void take_quoted_rest(rl_sacct_record *record, rl_sacct_records *r, bool *is_cut,
                             rl_error *err) {
    bool is_open = rl_sacct_ends_in_quotes(r->layout, text_of(record));
    while (is_open && has_room(record, r) && !next_is_whole(r)) {
        for (size_t i = 0; i < r->lines.text.length; i++)
            is_open ^= r->lines.text.data[i] == '"';
        *is_cut = take_line(record, r, err);
    }
}

static void take_fixed_rest(rl_sacct_record *record, rl_sacct_records *r, bool *is_cut,
                            rl_error *err) {
    const rl_sacct_layout *layout = r->layout;
    while (layout->is_closed && layout->first_free < layout->columns.count && has_room(record, r) &&
           record->text.length < layout->width && r->lines.text.length < layout->width)
        *is_cut = take_line(record, r, err);
}

static void take_delimited_rest(rl_sacct_record *record, rl_sacct_records *r, bool *is_cut,
                                rl_error *err) {
    const rl_sacct_layout *layout = r->layout;
    size_t count = rl_sacct_count_pieces(text_of(record), layout->delimiter);
    while (count > layout->first_free && has_room(record, r)) {
        rl_slice text = text_of(record);
        bool is_open = layout->is_closed && !rl_slice_strip_end(&text, layout->delimiter.data);
        /* After a break in the first column, the rest looks like a record by itself. */
        if ((count >= layout->columns.count + layout->is_closed && !is_open) ||
            (count > 1 && next_is_whole(r)))
            break;
        count += rl_sacct_count_pieces(r->lines.text, layout->delimiter) - 1;
        *is_cut = take_line(record, r, err);
    }
}

/* Nothing marks the end of a last column of free text, other than the start of the next record. */
static bool last_cell_goes_on(const rl_sacct_record *record, rl_sacct_records *r, rl_error *err) {
    const rl_sacct_layout *layout = r->layout;
    if (layout->is_closed || !layout->delimiter.length ||
        layout->columns.items[layout->columns.count - 1].shape != RL_SHAPE_FREE)
        return false;
    pass_other_lines(r, err);
    return has_room(record, r) && !r->lines.is_cut && !next_starts_record(r);
}

static rl_status split(rl_sacct_record *record, rl_sacct_records *r, bool is_suspect) {
    return rl_sacct_split(record->cells, r->splitter, text_of(record), is_suspect, &r->log->fault);
}

static void undouble_quotes(rl_sacct_record *record, const rl_sacct_layout *layout) {
    for (rl_sacct_cell *cell = record->cells; cell < record->cells + layout->columns.count;
         cell++) {
        if (!cell->is_quoted)
            continue;
        char *text = record->text.data + (cell->text.data - record->text.data);
        size_t length = 0;
        for (size_t i = 0; i < cell->text.length; i += 1U + (text[i] == '"'))
            text[length++] = text[i];
        cell->text.length = length;
    }
}

bool rl_sacct_records_next(rl_sacct_record *out, rl_sacct_records *r, rl_error *err) {
    pass_other_lines(r, err);
    if (!r->has_line)
        return false;
    out->text.length = 0;
    out->row.line = r->lines.number;
    bool is_cut = take_line(out, r, err);
    size_t first_length = out->text.length;
    take_quoted_rest(out, r, &is_cut, err);

    rl_status status = split(out, r, is_cut);
    if (status != RL_OK) {
        (r->layout->delimiter.length ? take_delimited_rest : take_fixed_rest)(out, r, &is_cut, err);
        status = split(out, r, true);
    }
    if (status == RL_OK) {
        size_t length = out->text.length;
        while (last_cell_goes_on(out, r, err))
            take_line(out, r, err);
        if (out->text.length > length)
            status = split(out, r, false);
    }
    if (status == RL_OK && r->layout->may_quote)
        undouble_quotes(out, r->layout);
    if (status == RL_OK || is_cut)
        r->log->fault.status = RL_OK;

    if (status != RL_OK && is_cut) {
        rl_job_note(r->log, out->row.line, RL_NOTE_CUT_OFF);
        return false;
    }
    if (is_cut && !r->layout->is_closed)
        rl_job_note(r->log, out->row.line, "last line{s} with no line end taken to be whole");
    if (status == RL_OK && out->text.length > first_length)
        rl_job_note(r->log, out->row.line, "record{s} read with a line break inside a cell");
    return r->lines.status == RL_OK;
}
