#include "cli/show.h"

#include "cli/diagnostic.h"
#include "cli/progress.h"
#include "cli/saving.h"
#include "cli/signals.h"
#include "cli/terminal.h"

#include <unistd.h>

const char *const rl_answer_formats[] = {"table", "csv", "json", "parquet", NULL};
const char *const rl_row_formats[] = {"table", "csv", "json", NULL};

/* A cursor that fails once the user has asked to stop. */
typedef struct stoppable {
    rl_cursor cursor;
    rl_cursor *rows;
} stoppable;

static rl_status stoppable_next(const rl_cell **row, rl_cursor *cursor, rl_error *err) {
    rl_cursor *rows = ((stoppable *)cursor)->rows;
    if (rl_signals_stop())
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "interrupted");
    return rows->next(row, rows, err);
}

static rl_status stoppable_rewind(rl_cursor *cursor, rl_error *err) {
    rl_cursor *rows = ((stoppable *)cursor)->rows;
    return rows->rewind(rows, err);
}

static rl_renderer *choose_renderer(const rl_invocation *call) {
    if (rl_equal(call->format, "csv"))
        return rl_render_csv;
    if (rl_equal(call->format, "json"))
        return rl_render_json;
    return call->plot ? rl_render_plot : rl_render_table;
}

rl_status rl_show_rows(const rl_invocation *call, const rl_output *output, rl_cursor *rows,
                       rl_render_options options, rl_error *err) {
    options.width = rl_terminal_width(output->file);
    options.color = rl_terminal_has_color(call, output->file);
    options.is_terminal = isatty(fileno(output->file));
    stoppable guarded = {{rows->fields, stoppable_next, stoppable_rewind}, rows};
    return choose_renderer(call)(output->file, &guarded.cursor, &options, err);
}

static rl_status refuse_terminal(FILE *file, rl_error *err) {
    if (!isatty(fileno(file)))
        return RL_OK;
    rl_error_set(err, RL_ERR_USAGE, NULL, "Parquet is binary, so it is not written to a terminal");
    rl_error_hint(err, "add -o answer.parquet, or redirect the output");
    return RL_ERR_USAGE;
}

static rl_status write_parquet(void *answer, const char *path, rl_error *err) {
    return rl_answer_write_parquet(answer, path, err);
}

static rl_status write_answer(const rl_invocation *call, rl_output *output, rl_answer *answer,
                              rl_render_options options, rl_error *err) {
    rl_status status = rl_output_open(output, err);
    if (status != RL_OK)
        return status;
    if (rl_equal(call->format, "parquet")) {
        status = refuse_terminal(output->file, err);
        return status == RL_OK ? rl_output_by_name(output, write_parquet, answer, err) : status;
    }
    rl_cursor *rows = NULL;
    status = rl_answer_cursor(&rows, answer, err);
    return status == RL_OK ? rl_show_rows(call, output, rows, options, err) : status;
}

static rl_status compute(rl_answer **out, const rl_invocation *call, rl_plan *plan, rl_error *err) {
    bool carries_notes = rl_equal(call->format, "json") || rl_equal(call->format, "parquet");
    rl_engine_options options = rl_progress_begin(call);
    options.only_cursor = !rl_equal(call->format, "parquet");
    options.no_notes = call->quiet && !carries_notes;
    rl_status status = rl_engine_run(out, plan, &options, err);
    rl_progress_end();
    return status;
}

static rl_strings notes_of(const rl_invocation *call, const rl_answer *answer) {
    rl_strings notes = {0};
    for (const char *note = NULL; (note = rl_answer_note(answer, notes.count));)
        RL_PUSH(call->arena, &notes, note);
    return notes;
}

static rl_status store_answer(const rl_invocation *call, rl_plan *plan, rl_error *err) {
    rl_saving saving;
    rl_answer *answer = NULL;
    rl_cursor *rows = NULL;
    rl_status status = rl_saving_prepare(&saving, call, err);
    if (status == RL_OK)
        status = compute(&answer, call, plan, err);
    if (status == RL_OK)
        status = rl_answer_cursor(&rows, answer, err);
    if (status == RL_OK) {
        stoppable guarded = {{rows->fields, stoppable_next, stoppable_rewind}, rows};
        status = rl_saving_rows(&saving, &guarded.cursor, err);
    }
    if (status == RL_OK)
        rl_report_notes(call, notes_of(call, answer));
    rl_answer_destroy(answer);
    return status;
}

static rl_status leave_answer(const rl_invocation *call, rl_plan *plan, rl_error *err) {
    rl_answer *answer = NULL;
    rl_status status = compute(&answer, call, plan, err);
    if (status == RL_OK)
        rl_report_notes(call, notes_of(call, answer));
    rl_answer_destroy(answer);
    return status;
}

rl_status rl_show_answer(const rl_invocation *call, rl_plan *plan, rl_error *err) {
    if (call->leave_in)
        return leave_answer(call, plan, err);
    if (call->table || call->if_exists)
        return store_answer(call, plan, err);
    rl_output output;
    rl_answer *answer = NULL;
    rl_render_options options = {.zone_name = rl_plan_timezone(plan)};

    rl_status status = rl_output_prepare(&output, call, err);
    if (status == RL_OK && !output.name && rl_equal(call->format, "parquet"))
        status = refuse_terminal(stdout, err);
    if (status == RL_OK && options.zone_name)
        status = rl_zone_load(&options.zone, call->arena, options.zone_name, err);
    if (status == RL_OK)
        status = compute(&answer, call, plan, err);
    if (status != RL_OK)
        return status;

    options.notes = notes_of(call, answer);
    status = rl_output_finish(&output, write_answer(call, &output, answer, options, err), err);
    if (status == RL_OK)
        rl_report_notes(call, options.notes);
    rl_answer_destroy(answer);
    return status;
}

rl_status rl_cli_show_sheet(const rl_invocation *call, rl_sheet *sheet, rl_strings notes,
                            rl_error *err) {
    rl_output output;
    rl_status status = rl_output_prepare(&output, call, err);
    if (status == RL_OK)
        status = rl_output_open(&output, err);
    if (status == RL_OK)
        status =
            rl_show_rows(call, &output, &sheet->cursor, (rl_render_options){.notes = notes}, err);
    status = rl_output_finish(&output, status, err);
    if (status == RL_OK)
        rl_report_notes(call, notes);
    return status;
}
