/* The history of a MapReduce job. A later event can undo an attempt's success, so the rows come
 * only once the whole file has been read. */
#include "format/jhist/history.h"
#include "format/jhist/table.h"
#include "format/reader.h"

typedef struct reader {
    rl_sink *sink;
    size_t slots[RL_MR_FIELD_COUNT];
    RL_ARRAY(size_t) counters; /* the slots that want one under its own name */
} reader;

static bool recognises(rl_slice head, const char *path) {
    (void)path;
    return rl_jhist_recognises(head);
}

/* Every history has the same fields, so that all can be one dataset, whatever their counters. */
static rl_status survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    (void)input, (void)err;
    rl_found_table *table = rl_file_facts_table(findings, "");
    for (size_t i = 0; i < RL_MR_FIELD_COUNT; i++)
        rl_file_facts_add(findings, table, rl_slice_of(rl_mr_fields[i].name),
                          rl_mr_fields[i].meaning);
    return RL_OK;
}

static bool is_field(const char *name) {
    for (size_t i = 0; i < RL_MR_FIELD_COUNT; i++)
        if (rl_equal(rl_mr_fields[i].name, name))
            return true;
    return false;
}

static void find_counters(reader *r, rl_arena *arena, const rl_jhist *history) {
    RL_EACH (slot, r->sink->slots) {
        if (is_field(slot->field))
            continue;
        bool is_there = false;
        for (size_t i = 0; i < history->attempts.count && !is_there; i++)
            is_there = rl_mr_counter_named(history->attempts.items[i].counters, slot->field);
        if (is_there)
            RL_PUSH(arena, &r->counters, rl_sink_slot(r->sink, rl_slice_of(slot->field)));
    }
}

static void set_cells(const reader *r, const rl_mr_row *row) {
    for (size_t i = 0; i < RL_MR_FIELD_COUNT; i++) {
        const rl_mr_cell *cell = &row->cells[i];
        if (!cell->is_set)
            continue;
        if (rl_mr_fields[i].kind == RL_CELL_TEXT)
            rl_sink_set(r->sink, r->slots[i], rl_slice_of(cell->text));
        else if (rl_mr_fields[i].kind == RL_CELL_TIME)
            rl_sink_set_time(r->sink, r->slots[i], cell->number);
        else
            rl_sink_set_integer(r->sink, r->slots[i], cell->number);
    }
}

static void set_counters(const reader *r, const rl_mr_attempt *attempt) {
    RL_EACH (slot, r->counters) {
        const rl_mr_counter *counter =
            rl_mr_counter_named(attempt->counters, r->sink->slots.items[*slot].field);
        if (counter)
            rl_sink_set_integer(r->sink, *slot, counter->value);
    }
}

static rl_status give_attempt(const reader *r, rl_mr_attempt attempt, int64_t latest_ms,
                              rl_error *err) {
    /* With no end, it would run until now. */
    if (attempt.start_ms && !attempt.end_ms) {
        attempt.end_ms = latest_ms;
        rl_sink_note(r->sink, 0, "running attempt{s} counted up to the history's last event");
    }
    rl_mr_row rows[RL_MR_MOST_PHASES];
    size_t count = rl_mr_rows(rows, &attempt);
    rl_status status = RL_OK;
    for (size_t i = 0; i < count && status == RL_OK; i++) {
        set_cells(r, &rows[i]);
        if (i + 1 == count)
            set_counters(r, &attempt);
        status = rl_sink_emit(r->sink, 0, err);
    }
    return status;
}

static rl_status read_rows(rl_sink *sink, const rl_input *input, rl_error *err) {
    reader r = {.sink = sink};
    for (size_t i = 0; i < RL_MR_FIELD_COUNT; i++)
        r.slots[i] = rl_sink_slot(sink, rl_slice_of(rl_mr_fields[i].name));
    const rl_jhist *history = NULL;
    rl_status status = rl_jhist_read(&history, input->arena, input->stream, err);
    if (status != RL_OK)
        return status == RL_ERR_INPUT ? rl_sink_fault(sink, err->line, err) : status;
    if (history->is_cut)
        rl_sink_note(sink, 0, "cut-off last event{s} skipped");
    find_counters(&r, input->arena, history);
    for (size_t i = 0; i < history->attempts.count && status == RL_OK; i++)
        status = give_attempt(&r, history->attempts.items[i], history->latest_ms, err);
    return status;
}

const rl_record_format rl_format_jhist = {
    .name = "jhist",
    .recognises = recognises,
    .survey = survey,
    .read = read_rows,
    .is_binary = true,
};
