/* sacct prints a job and then its steps, so a job is held until the next one comes. */
#include "base/ascii.h"
#include "base/utf8.h"
#include "format/readers/sacct/forms.h"
#include "format/readers/sacct/times.h"

#include <math.h>
#include <string.h>

/* A column that is wanted under its own name. */
typedef struct other {
    size_t column, slot;
    bool is_peak; /* a number such as MaxVMSize, which only steps have */
    double peak;
} other;

typedef struct walk {
    rl_job_log *log;
    rl_sacct_layout layout;
    RL_ARRAY(other) others;
    rl_sacct_times *times;
    rl_sacct_record *next, *job;
    bool has_job;
    double memory_used; /* by that job's steps so far */
} walk;

static void find_others(walk *w, rl_arena *arena) {
    for (size_t i = 0; i < w->layout.columns.count; i++) {
        const rl_sacct_column *column = &w->layout.columns.items[i];
        size_t slot = rl_job_log_other(w->log, rl_slice_of(column->name));
        rl_job_log_trace(w->log, column->name, rl_sacct_fields_from(column->role));
        if (slot == RL_UNWANTED)
            continue;
        bool is_peak = column->shape == RL_SHAPE_NUMBER &&
                       w->log->sink->slots.items[slot].kind == RL_CELL_NUMBER &&
                       rl_is_word((rl_slice){column->name, 3}, "max");
        RL_PUSH(arena, &w->others, {.column = i, .slot = slot, .is_peak = is_peak});
    }
}

/* In seconds, or without its K, M or G. NaN leaves the cell to the sink. */
static double number_in(const rl_sacct_column *column, rl_slice text) {
    if (column->shape == RL_SHAPE_DURATION)
        return rl_job_duration(text);
    if (column->shape == RL_SHAPE_NUMBER)
        return rl_job_scaled(text, column->role == RL_SACCT_ENERGY ? 1000 : 1024, 1);
    return NAN;
}

static void give_other(walk *w, const other *o) {
    rl_sink *sink = w->log->sink;
    const rl_sacct_column *column = &w->layout.columns.items[o->column];
    const rl_sacct_cell *cell = &w->job->cells[o->column];
    rl_cell_kind kind = sink->slots.items[o->slot].kind;
    bool is_name =
        kind == RL_CELL_TEXT && column->shape != RL_SHAPE_ID && column->role != RL_SACCT_NODES;
    rl_slice text =
        is_name ? rl_sacct_name(w->log, cell, w->job->row.line) : rl_sacct_text(w->log, cell);
    double number = kind == RL_CELL_NUMBER ? fmax(o->peak, number_in(column, text)) : NAN;
    if (isfinite(number))
        rl_sink_set_number(sink, o->slot, number);
    else if (kind == RL_CELL_TEXT || !rl_sacct_is_unset(text))
        rl_sink_set(sink, o->slot, text);
}

static rl_status emit_job(walk *w, rl_error *err) {
    if (!w->has_job)
        return RL_OK;
    w->has_job = false;
    rl_status status = rl_sacct_times_settle(w->times, w->job, err);
    if (status != RL_OK)
        return status;
    rl_sacct_give(w->log, &w->job->row);
    if (rl_job_wants(w->log, RL_JOB_MEMORY_USED))
        rl_job_set_number(w->log, RL_JOB_MEMORY_USED,
                          fmax(w->memory_used, rl_sacct_peak_memory(w->log, &w->job->row)));
    RL_EACH (o, w->others)
        give_other(w, o);
    return rl_job_emit(w->log, w->job->row.line, err);
}

static void hold_job(walk *w) {
    rl_sacct_record *spare = w->job;
    w->job = w->next;
    w->next = spare;
    w->has_job = true;
    w->memory_used = NAN;
    RL_EACH (o, w->others)
        o->peak = NAN;
}

/* The id of the job that the next record is a step of, perhaps cut short; else empty. */
static rl_slice parent_of_next(const walk *w) {
    const rl_sacct_cell *id = &w->next->cells[w->layout.id];
    rl_slice rest = id->text;
    rl_slice parent = rl_slice_cut(&rest, '.');
    /* The dots in 7_[1,3,5...] are no step's. */
    if (rest.data)
        return memchr(parent.data, '[', parent.length) ? (rl_slice){0} : parent;
    /* Where the dot was cut off, a step still shows by having no partition or user. */
    const rl_sacct_row *row = &w->next->row;
    const rl_sacct_cell *owner =
        row->of[row->of[RL_SACCT_USER] ? RL_SACCT_USER : RL_SACCT_PARTITION];
    return id->damage == RL_SACCT_CUT && owner && !owner->text.length ? parent : (rl_slice){0};
}

static bool is_held(const walk *w, rl_slice parent) {
    if (!w->has_job)
        return false;
    rl_slice id = w->job->cells[w->layout.id].text;
    if (rl_slice_strip_end(&parent, "+") && id.length > parent.length)
        id.length = parent.length;
    return rl_slice_equal(id, parent);
}

static void add_step(walk *w) {
    if (rl_job_wants(w->log, RL_JOB_MEMORY_USED))
        w->memory_used = fmax(w->memory_used, rl_sacct_peak_memory(w->log, &w->next->row));
    RL_EACH (o, w->others) {
        if (!o->is_peak)
            continue;
        const rl_sacct_cell *cell = &w->next->cells[o->column];
        rl_slice text = rl_sacct_text(w->log, cell);
        o->peak = fmax(o->peak, rl_job_expect(w->log, rl_job_scaled(text, 1024, 1), cell->column,
                                              text, "a number as sacct writes it"));
    }
}

/* The held job goes first, so that faults come in the order of their lines. */
static rl_status drop_next(walk *w, rl_error *err) {
    rl_error fault = w->log->fault;
    w->log->fault.status = RL_OK;
    rl_status status = emit_job(w, err);
    if (status != RL_OK)
        return status;
    w->log->fault = fault;
    return rl_job_check(w->log, w->next->row.line, err);
}

static rl_status take_next(walk *w, rl_error *err) {
    char shown[RL_EXCERPT_SIZE];
    const rl_sacct_cell *id = &w->next->cells[w->layout.id];
    if (w->log->fault.status == RL_OK && !rl_sacct_fits(RL_SHAPE_ID, id->text))
        rl_job_spoil(w->log, NULL, "%s is '%s', which is not a job's id", id->column,
                     rl_excerpt(shown, id->text));
    if (w->log->fault.status == RL_OK && id->damage == RL_SACCT_UNSURE)
        rl_sacct_text(w->log, id);
    if (w->log->fault.status != RL_OK)
        return drop_next(w, err);

    rl_slice parent = parent_of_next(w);
    if (!parent.length) {
        rl_status status = emit_job(w, err);
        hold_job(w);
        return status;
    }
    if (is_held(w, parent))
        add_step(w);
    else
        rl_job_note(w->log, w->next->row.line, "step{s} left out for not following the job's line");
    return rl_job_check(w->log, w->next->row.line, err);
}

rl_status rl_sacct_walk_text(rl_job_log *log, const rl_input *input, rl_error *err) {
    walk w = {.log = log};
    rl_status status = rl_sacct_layout_find(&w.layout, input->arena,
                                            rl_stream_window(input->stream), input->settings, err);
    if (status != RL_OK)
        return status;
    w.next = rl_sacct_record_create(input->arena, &w.layout);
    w.job = rl_sacct_record_create(input->arena, &w.layout);
    rl_sacct_declare(log, &w.next->row);
    find_others(&w, input->arena);
    w.times = rl_sacct_times_create(input, &w.layout, log);

    rl_sacct_records records = rl_sacct_records_open(input, &w.layout, log, err);
    while (status == RL_OK && !rl_job_log_has_enough(log, records.lines.bytes) &&
           rl_sacct_records_next(w.next, &records, err))
        status = take_next(&w, err);
    if (status == RL_OK)
        status = records.lines.status;
    return status == RL_OK ? emit_job(&w, err) : status;
}
