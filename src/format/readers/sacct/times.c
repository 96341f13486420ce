#include "format/readers/sacct/times.h"

#include "base/ascii.h"
#include "base/utf8.h"
#include "format/spelling.h"

#include <math.h>
#include <string.h>

#define HOUR_US (3600 * RL_SECOND_US)

enum { DATE_LENGTH = sizeof "2024-03-01" - 1, DAYS_KEPT = 512 };

typedef struct time_column {
    size_t position;
    char text[RL_TIME_TEXT_SIZE];
} time_column;

struct rl_sacct_times {
    const rl_input *input;
    const rl_sacct_layout *layout;
    rl_job_log *log;
    RL_ARRAY(time_column) columns; /* that are wanted */
    rl_convention chosen, order;   /* by the setting; by that or the file */
    bool is_serial;
    char edges[2][RL_TIME_TEXT_SIZE];
    char calm_days[DAYS_KEPT][DATE_LENGTH]; /* with no change of the clocks */
};

static bool is_wanted(rl_job_log *log, const rl_sacct_column *column) {
    size_t slot = rl_job_log_other(log, rl_slice_of(column->name));
    if (slot != RL_UNWANTED && log->sink->slots.items[slot].kind == RL_CELL_TIME)
        return true;
    if (column->role == RL_SACCT_START || column->role == RL_SACCT_END)
        return log->wanted & RL_JOB_SPAN;
    return column->role == RL_SACCT_SUBMIT && rl_job_wants(log, RL_JOB_SUBMIT);
}

rl_sacct_times *rl_sacct_times_create(const rl_input *input, const rl_sacct_layout *layout,
                                      rl_job_log *log) {
    const char *dates = rl_setting_text(input->settings, "dates");
    rl_sacct_times *t = RL_NEW(input->arena, rl_sacct_times);
    t->input = input;
    t->layout = layout;
    t->log = log;
    t->chosen = t->order = rl_equal(dates, "dmy")   ? RL_DAY_FIRST
                           : rl_equal(dates, "mdy") ? RL_MONTH_FIRST
                                                    : RL_UNSETTLED;
    t->is_serial = rl_equal(dates, "serial");
    for (size_t i = 0; log->sink && i < layout->columns.count; i++)
        if (layout->columns.items[i].shape == RL_SHAPE_TIME &&
            is_wanted(log, &layout->columns.items[i]))
            RL_PUSH(input->arena, &t->columns, {.position = i});
    return t;
}

/* Spellings */

static bool starts_as_iso(rl_slice text) {
    return text.length >= DATE_LENGTH && text.data[4] == '-' && text.data[7] == '-';
}

static bool is_as_sacct_writes(rl_slice text) {
    return starts_as_iso(text) && text.length == strlen("2024-03-01T12:00:00") &&
           text.data[DATE_LENGTH] == 'T';
}

/* Looks through the file for a date that can be read in only one way. */
static rl_status find_order(rl_sacct_times *t, rl_error *err) {
    rl_input ahead = *t->input;
    rl_status status = rl_input_open(&ahead.stream, t->input, err);
    if (status != RL_OK)
        return status;
    rl_job_log quiet = {0};
    rl_sacct_record *record = rl_sacct_record_create(ahead.arena, t->layout);
    rl_sacct_records records = rl_sacct_records_open(&ahead, t->layout, &quiet, err);
    while (!t->order && rl_sacct_records_next(record, &records, err)) {
        for (size_t i = 0; quiet.fault.status == RL_OK && i < t->layout->columns.count; i++)
            if (!t->order && t->layout->columns.items[i].shape == RL_SHAPE_TIME)
                t->order = rl_date_spelling(record->cells[i].text).implies;
        quiet.fault.status = RL_OK;
    }
    rl_stream_close(ahead.stream);
    return records.lines.status;
}

static rl_status refuse(const rl_sacct_cell *cell, const char *cause, const char *setting,
                        rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    rl_error_set(err, RL_ERR_INPUT, NULL, "%s is '%s', which is ambiguous: %s", cell->column,
                 rl_excerpt(shown, cell->text), cause);
    rl_error_hint(err, "set %s on the dataset", setting);
    return RL_ERR_INPUT;
}

static rl_status respell_date(rl_sacct_times *t, rl_sacct_cell *cell, char *out,
                              rl_spelling spelling, rl_error *err) {
    if (!t->order)
        t->order = spelling.implies;
    if (spelling.is_ambiguous && !t->order) {
        rl_status status = find_order(t, err);
        if (status != RL_OK)
            return status;
        if (!t->order)
            return refuse(cell, "no date in the file shows the order of day, month and year",
                          "'dates: dmy' or 'dates: mdy'", err);
    }
    /* Only the setting turns round a date with points. */
    rl_convention order = spelling.is_ambiguous || spelling.implies ? t->order : t->chosen;
    if (rl_date_respell(out, cell->text, order, t->log->sink->zone))
        cell->text = rl_slice_of(out);
    else if (spelling.needs_zone)
        return refuse(cell, "several zones have that abbreviation", "the 'timezone' meant", err);
    else
        rl_job_expect(t->log, NAN, cell->column, cell->text,
                      "a date in the order of the dataset's others");
    return RL_OK;
}

/* No job ran in the first day of 1970, so such a number is not the seconds that sacct can print. */
static rl_status respell_number(rl_sacct_times *t, rl_sacct_cell *cell, char *out,
                                rl_spelling spelling, rl_error *err) {
    double days = 0;
    if (!rl_number_respell(out, cell->text,
                           spelling.implies ? spelling.implies : RL_DECIMAL_POINT) ||
        !rl_number_parse(&days, rl_slice_of(out)))
        return RL_OK;
    if (!t->is_serial)
        return rl_is_serial_date(days)
                   ? refuse(cell, "it may count days, as spreadsheets do", "'dates: serial'", err)
                   : RL_OK;
    if (rl_serial_date_respell(out, days))
        cell->text = rl_slice_of(out);
    else
        rl_job_expect(t->log, NAN, cell->column, cell->text, "a spreadsheet's count of days");
    return RL_OK;
}

/* What is no time in any spelling is left for the sink to refuse. */
static rl_status respell(rl_sacct_times *t, rl_sacct_cell *cell, char *out, rl_error *err) {
    if (is_as_sacct_writes(cell->text) || cell->damage != RL_SACCT_SOUND ||
        rl_sacct_is_unset(cell->text))
        return RL_OK;
    rl_spelling spelling = rl_number_spelling(cell->text);
    if (spelling.is_valid)
        return respell_number(t, cell, out, spelling, err);
    spelling = rl_date_spelling(cell->text);
    return spelling.is_valid ? respell_date(t, cell, out, spelling, err) : RL_OK;
}

/* The repeated hour */

/* Remembers its answers, so that the times of an ordinary row are not parsed here. */
static bool is_on_calm_day(rl_sacct_times *t, rl_slice time) {
    if (!starts_as_iso(time))
        return true;
    const unsigned char *c = (const unsigned char *)time.data;
    char *kept = t->calm_days[(320U * c[5] + 32U * c[6] + 10U * c[8] + c[9]) % DAYS_KEPT];
    if (memcmp(kept, time.data, DATE_LENGTH) == 0)
        return true;
    int64_t day_us;
    if (!rl_time_parse(&day_us, (rl_slice){time.data, DATE_LENGTH}, NULL, RL_EPOCH_BY_SIZE))
        return true;
    const rl_zone *zone = t->log->sink->zone;
    int64_t before_us = day_us - 24 * HOUR_US, after_us = day_us + 48 * HOUR_US;
    if (rl_zone_from_local(zone, after_us) - rl_zone_from_local(zone, before_us) !=
        after_us - before_us)
        return false;
    memcpy(kept, time.data, DATE_LENGTH);
    return true;
}

/* Gives the moments that a time may mean, in order, and their number. */
static size_t meanings_of(int64_t out[2], rl_slice time, const rl_zone *zone) {
    int64_t local_us = 0;
    if (!rl_time_parse_local(&out[0], &local_us, time, zone, RL_EPOCH_BY_SIZE))
        return 0;
    if (!local_us || rl_zone_doubt(zone, local_us) != RL_REPEATED)
        return 1;
    int64_t later_us = out[0] + 24 * HOUR_US;
    out[1] = local_us - (rl_zone_to_local(zone, later_us) - later_us);
    return 2;
}

/* Writes in the offsets, if just one choice of them agrees with Elapsed, or else if just one has
 * the job end after it starts. Otherwise the sink takes the first hour, with a note. */
static void settle_edges(rl_sacct_times *t, rl_sacct_cell *edges[2], double elapsed) {
    const double slack_s = 60; /* spreadsheets drop the seconds */
    const rl_zone *zone = t->log->sink->zone;
    int64_t starts_us[2], ends_us[2];
    size_t start_count = meanings_of(starts_us, edges[0]->text, zone);
    size_t choices = start_count * meanings_of(ends_us, edges[1]->text, zone);
    struct {
        size_t count;
        int64_t edges_us[2];
    } agreeing = {0}, possible = {0}, *best = &agreeing;
    for (size_t i = 0; choices > 1 && i < choices; i++) {
        int64_t span_us[2] = {starts_us[i % start_count], ends_us[i / start_count]};
        if (span_us[1] < span_us[0])
            continue;
        possible.count++;
        memcpy(possible.edges_us, span_us, sizeof span_us);
        if (fabs((double)(span_us[1] - span_us[0]) / 1e6 - elapsed) <= slack_s) {
            agreeing.count++;
            memcpy(agreeing.edges_us, span_us, sizeof span_us);
        }
    }
    if (!agreeing.count)
        best = &possible;
    for (size_t i = 0; best->count == 1 && i < 2; i++)
        edges[i]->text = rl_slice_of(rl_time_format(t->edges[i], best->edges_us[i], zone));
}

static void settle_span(rl_sacct_times *t, rl_sacct_record *job) {
    const rl_sacct_cell *start = job->row.of[RL_SACCT_START], *end = job->row.of[RL_SACCT_END];
    if (!start || !end || (is_on_calm_day(t, start->text) && is_on_calm_day(t, end->text)))
        return;
    rl_sacct_cell *edges[2] = {&job->cells[start - job->cells], &job->cells[end - job->cells]};
    settle_edges(t, edges, rl_sacct_elapsed(&job->row));
}

rl_status rl_sacct_times_settle(rl_sacct_times *t, rl_sacct_record *job, rl_error *err) {
    RL_EACH (column, t->columns) {
        rl_status status = respell(t, &job->cells[column->position], column->text, err);
        if (status != RL_OK) {
            rl_location where = rl_stream_location(t->input->stream, job->row.line);
            rl_error_locate(err, &where);
            return status;
        }
    }
    if (t->columns.count && t->log->sink->zone)
        settle_span(t, job);
    return RL_OK;
}
