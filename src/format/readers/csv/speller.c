#include "format/readers/csv/speller.h"

#include "base/utf8.h"

#include <inttypes.h>
#include <string.h>

static const char *const descriptions[] = {
    [RL_DECIMAL_POINT] = "a decimal point",
    [RL_DECIMAL_COMMA] = "a decimal comma",
    [RL_DAY_FIRST] = "the day first",
    [RL_MONTH_FIRST] = "the month first",
};

static rl_convention convention_set(rl_settings settings, const char *key) {
    static const char *const words[] = {[RL_DECIMAL_POINT] = "point",
                                        [RL_DECIMAL_COMMA] = "comma",
                                        [RL_DAY_FIRST] = "dmy",
                                        [RL_MONTH_FIRST] = "mdy"};
    const char *word = rl_setting_text(settings, key);
    for (size_t i = 0; word && i < RL_COUNT_OF(words); i++)
        if (rl_equal(word, words[i]))
            return (rl_convention)i;
    return RL_UNSETTLED;
}

rl_speller rl_speller_of(const rl_input *input, rl_sink *sink, rl_strings fields) {
    rl_speller speller = {.input = input,
                          .sink = sink,
                          .fields = fields,
                          .decimals = RL_NEW_ARRAY(input->arena, rl_habit, fields.count),
                          .recent_dates = RL_NEW_ARRAY(input->arena, rl_recent_date, fields.count),
                          .order = {.convention = convention_set(input->settings, "dates")},
                          .has_serial_dates =
                              rl_equal(rl_setting_text(input->settings, "dates"), "serial")};
    for (size_t i = 0; i < fields.count; i++)
        speller.decimals[i].convention = convention_set(input->settings, "decimal");
    return speller;
}

void rl_speller_release(rl_speller *speller) {
    rl_csv_table_release(&speller->ahead);
    rl_stream_close(speller->ahead_stream);
}

/* One cell */

typedef struct cell {
    rl_slot *slot;
    rl_slice text;
    rl_spelling spelling;
    bool is_date;
    rl_habit *habit;
    rl_recent_date *recent;
} cell;

static bool is_iso_date(rl_slice text) {
    int64_t time_us = 0;
    return text.length >= 10 && text.data[4] == '-' &&
           rl_time_parse(&time_us, text, NULL, RL_EPOCH_BY_SIZE);
}

static void examine_time(cell *c) {
    rl_recent_date *recent = c->recent;
    if (!rl_slice_equal(c->text, (rl_slice){recent->text, recent->length})) {
        recent->length = 0;
        recent->is_respelled = false;
        c->spelling = rl_number_spelling(c->text);
        if (c->spelling.is_valid)
            return;
        recent->spelling = rl_date_spelling(c->text);
        recent->length = c->text.length <= sizeof recent->text ? c->text.length : 0;
        memcpy(recent->text, c->text.data, recent->length);
    }
    c->spelling = recent->spelling;
    c->is_date = true;
}

/* The first cell to show a convention sets it. */
static cell examine(rl_speller *speller, const rl_csv_table *table, size_t field) {
    cell c = {.slot = &speller->sink->slots.items[field],
              .text = table->cells[field],
              .habit = &speller->decimals[field],
              .recent = &speller->recent_dates[field]};
    if (c.slot->kind == RL_CELL_TEXT || !c.text.length ||
        (c.slot->kind == RL_CELL_TIME && is_iso_date(c.text)))
        return c;
    if (c.slot->kind == RL_CELL_TIME)
        examine_time(&c);
    else
        c.spelling = rl_number_spelling(c.text);
    if (c.is_date)
        c.habit = &speller->order;
    if (c.spelling.implies && !c.habit->convention)
        *c.habit = (rl_habit){c.spelling.implies, table->csv.line};
    return c;
}

static rl_status refuse(const cell *c, const char *cause, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' in column '%s' %s", rl_excerpt(shown, c->text),
                   c->slot->field, cause);
}

static rl_status refuse_conflict(const cell *c, rl_error *err) {
    rl_arena scratch = {0};
    const char *witness = c->habit->line
                              ? rl_format(&scratch, "line %" PRId64 " has", c->habit->line)
                              : "the dataset has";
    refuse(c,
           rl_format(&scratch, "has %s, but %s %s", descriptions[c->spelling.implies], witness,
                     descriptions[c->habit->convention]),
           err);
    rl_error_hint(err, "%s",
                  c->is_date ? "a file writes all its dates in one order"
                             : "a column writes all its numbers in one way");
    rl_arena_release(&scratch);
    return RL_ERR_INPUT;
}

static rl_status refuse_ambiguity(const cell *c, rl_error *err) {
    refuse(c,
           c->is_date ? "is ambiguous: no date in the file shows the order of day, month and year"
                      : "is ambiguous: nothing shows whether that is a decimal mark or sets off "
                        "thousands",
           err);
    rl_error_hint(err, "set %s on the dataset",
                  c->is_date ? "'dates: dmy' or 'dates: mdy'"
                             : "'decimal: point' or 'decimal: comma'");
    return RL_ERR_INPUT;
}

/* Settling. The reading ahead never starts again, so it costs one pass at most. */

static rl_status read_ahead(rl_speller *speller, const rl_habit *habit, rl_error *err) {
    rl_csv_table *ahead = &speller->ahead;
    if (!speller->ahead_stream) {
        rl_status status = rl_input_open(&speller->ahead_stream, speller->input, err);
        if (status == RL_OK)
            status = rl_csv_table_open(ahead, speller->input, speller->ahead_stream,
                                       speller->fields, err);
        if (status != RL_OK)
            return status;
    }
    while (!habit->convention && !speller->has_read_all) {
        rl_row_outcome outcome = rl_csv_table_next(ahead, err);
        speller->has_read_all = outcome == RL_ROW_END;
        for (size_t field = 0; outcome == RL_ROW_READ && field < speller->fields.count; field++)
            examine(speller, ahead, field);
    }
    return ahead->status;
}

static rl_status take_sample(rl_speller *speller, rl_error *err) {
    if (speller->sample.columns)
        return RL_OK;
    rl_stream *stream = NULL;
    rl_csv_table table = {0};
    rl_status status = rl_input_open(&stream, speller->input, err);
    if (status == RL_OK)
        status = rl_csv_table_open(&table, speller->input, stream, speller->fields, err);
    if (status == RL_OK)
        speller->sample = rl_csv_take_sample(speller->input->arena, &table.csv, &table.header);
    speller->sample_width = table.header.names.count;
    rl_csv_table_release(&table);
    rl_stream_close(stream);
    return status;
}

/* Other columns count for less than a column's own cells, since 1,2 may be a list and 12.5 a job's
 * id: they never overrule the usual reading, and what only they show gets a note. */
static void settle_by_others(rl_speller *speller, const cell *c, const rl_csv *csv) {
    const rl_csv_sample *sample = &speller->sample;
    if (c->spelling.is_plain && rl_csv_presumes_point(sample, csv->delimiter)) {
        c->habit->convention = RL_DECIMAL_POINT;
    } else if (sample->shows_point != sample->shows_comma &&
               (!c->spelling.is_plain || csv->delimiter == ';')) {
        c->habit->convention = sample->shows_point ? RL_DECIMAL_POINT : RL_DECIMAL_COMMA;
        rl_sink_note(speller->sink, csv->line,
                     "column{s} read with the decimal mark of the others, for want of 'decimal'");
    }
}

static rl_status settle(rl_speller *speller, const cell *c, const rl_csv *csv, rl_error *err) {
    rl_status status = read_ahead(speller, c->habit, err);
    if (status == RL_OK && !c->habit->convention && !c->is_date) {
        status = take_sample(speller, err);
        if (status == RL_OK)
            settle_by_others(speller, c, csv);
    }
    if (status == RL_OK && !c->habit->convention)
        status = refuse_ambiguity(c, err);
    speller->is_undecided = status != RL_OK;
    return status;
}

static rl_status refuse_serial_dates(rl_speller *speller, const cell *c, size_t position,
                                     rl_error *err) {
    rl_status status = take_sample(speller, err);
    if (status == RL_OK && position < speller->sample_width &&
        rl_has_serial_dates(&speller->sample.columns[position])) {
        status = refuse(c, "is ambiguous: it may count days, as spreadsheets do, or seconds", err);
        rl_error_hint(err, "set 'dates: serial' on the dataset, or 'units: s' on the column");
    }
    speller->is_undecided = status != RL_OK;
    return status;
}

/* Respelling */

static rl_status respell_date(rl_speller *speller, const cell *c, rl_error *err) {
    /* Only the setting turns round a date with points, which does not wait for a habit. */
    bool follows_habit = c->spelling.is_ambiguous || c->spelling.implies || !c->habit->line;
    rl_convention order = follows_habit ? c->habit->convention : RL_UNSETTLED;
    if (c->recent->is_respelled ||
        rl_date_respell(c->slot->text, c->text, order, speller->sink->zone)) {
        /* Reading ahead may have put another date in its place. */
        c->recent->is_respelled =
            rl_slice_equal(c->text, (rl_slice){c->recent->text, c->recent->length});
        c->slot->cell = rl_slice_of(c->slot->text);
        return RL_OK;
    }
    if (!c->spelling.needs_zone)
        return refuse(c, "is no date in the order of the dataset's others", err);
    speller->is_undecided = true;
    refuse(c, "is ambiguous: several zones have that abbreviation, but not the dataset's", err);
    rl_error_hint(err, "set 'timezone' on the dataset to the zone meant, such as America/Chicago");
    return RL_ERR_INPUT;
}

static rl_status respell_number(const rl_speller *speller, const cell *c, rl_error *err) {
    rl_slot *slot = c->slot;
    if (!c->spelling.is_plain || c->habit->convention == RL_DECIMAL_COMMA) {
        if (!rl_number_respell(slot->text, c->text, c->habit->convention))
            return refuse(c, "has too many digits", err);
        slot->cell = rl_slice_of(slot->text);
    }
    if (slot->kind != RL_CELL_TIME || !speller->has_serial_dates)
        return RL_OK;
    double days = 0;
    if (!rl_number_parse(&days, slot->cell) || !rl_serial_date_respell(slot->text, days))
        return refuse(c, "is not a spreadsheet's count of days, as 'dates: serial' says", err);
    slot->cell = rl_slice_of(slot->text);
    return RL_OK;
}

static rl_status fill(rl_speller *speller, const rl_csv_table *table, size_t field, rl_error *err) {
    cell c = examine(speller, table, field);
    bool is_absent = c.slot->kind != RL_CELL_TEXT && rl_slice_is(c.text, "#N/A");
    c.slot->cell = is_absent ? (rl_slice){0} : c.text;
    if (!c.spelling.is_valid)
        return RL_OK;
    if (c.spelling.implies && c.spelling.implies != c.habit->convention)
        return refuse_conflict(&c, err);
    rl_status status = RL_OK;
    if (c.spelling.is_ambiguous && !c.habit->convention)
        status = settle(speller, &c, &table->csv, err);
    if (status == RL_OK && c.slot->kind == RL_CELL_TIME && !c.is_date && !c.slot->has_units &&
        !speller->has_serial_dates)
        status = refuse_serial_dates(speller, &c, table->positions[field], err);
    if (status != RL_OK)
        return status;
    return c.is_date ? respell_date(speller, &c, err) : respell_number(speller, &c, err);
}

rl_status rl_speller_fill(rl_speller *speller, const rl_csv_table *table, rl_error *err) {
    rl_status status = RL_OK;
    for (size_t field = 0; field < speller->fields.count && status == RL_OK; field++)
        status = fill(speller, table, field, err);
    return status;
}
