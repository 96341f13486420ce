#include "analysis/module.h"

static rl_status refuse_panel(rl_report *report, rl_error *err) {
    const rl_analysis *analysis = report->order.analysis;
    rl_strings names = {0};
    RL_EACH (panel, analysis->panels)
        RL_PUSH(&report->arena, &names, panel->name);
    if (report->order.panel)
        rl_error_set(err, RL_ERR_USAGE, NULL, "%s has no panel '%s'", analysis->name,
                     report->order.panel);
    else
        rl_error_set(err, RL_ERR_USAGE, NULL, "that format holds one panel, so choose one of %s's",
                     analysis->name);
    rl_error_hint(err, "it has %s", rl_join_words(&report->arena, names, "and"));
    return RL_ERR_USAGE;
}

static rl_status plan_panels(rl_report *report, rl_error *err) {
    bool has_answer = false;
    RL_EACH (panel, report->order.analysis->panels) {
        if (report->order.panel && !rl_equal(report->order.panel, panel->name))
            continue;
        rl_planned planned;
        rl_status status = report->order.analysis->module
                               ? rl_compute_panel(&planned, report, panel, err)
                               : rl_plan_panel(&planned, report, panel, err);
        if (status != RL_OK)
            return status;
        RL_PUSH(&report->arena, &report->panels, planned);
        has_answer |= !planned.shown.lack;
    }
    if (!report->panels.count)
        return refuse_panel(report, err);
    if (!has_answer)
        *err = *report->panels.items[0].shown.lack;
    return has_answer ? RL_OK : RL_ERR_NO_ANSWER;
}

rl_status rl_report_open(rl_report **out, const rl_report_order *order, rl_error *err) {
    rl_arena arena = {0};
    rl_report *report = RL_NEW(&arena, rl_report);
    *report = (rl_report){.arena = arena, .order = *order};
    rl_status status = order->needs_one_panel && !order->panel && order->analysis->panels.count > 1
                           ? refuse_panel(report, err)
                           : rl_bind_arguments(report, err);
    if (status == RL_OK && rl_argument(report, "job"))
        status = rl_find_extent(report, err);
    if (status == RL_OK)
        status = plan_panels(report, err);
    rl_end_computing(report);
    rl_list_runs(report);
    report->order.catalog = NULL;
    *out = status == RL_OK ? report : NULL;
    if (status != RL_OK)
        rl_report_close(report);
    return status;
}

void rl_report_close(rl_report *report) {
    if (!report)
        return;
    rl_keep_runs(report, 0, 0);
    RL_EACH (planned, report->panels)
        rl_plan_destroy(planned->plan);
    rl_arena_release(&report->arena);
}

const rl_analysis *rl_report_analysis(const rl_report *report) {
    return report->order.analysis;
}

const rl_panel_plan *rl_report_panel(const rl_report *report, size_t index) {
    return index < report->panels.count ? &report->panels.items[index].shown : NULL;
}

static void describe_columns(rl_cursor *rows, const rl_panel *panel) {
    RL_EACH (field, rows->fields) {
        field->is_key |= rl_strings_has(panel->keys, field->name);
        for (size_t i = 0; i < panel->units.count; i += 2)
            if (rl_equal(field->name, panel->units.items[i]))
                field->units = panel->units.items[i + 1];
    }
}

rl_status rl_report_answer(rl_cursor **rows, rl_strings *notes, rl_report *report, size_t index,
                           rl_error *err) {
    const rl_planned *planned = &report->panels.items[index];
    if (planned->computed) {
        *rows = planned->computed;
        *notes = planned->notes;
        return (*rows)->rewind(*rows, err);
    }
    const char *sql = planned->shown.sql;
    rl_answer *answer = NULL;
    rl_status status = rl_answer_of(&answer, report, planned->run, err);
    if (status == RL_OK)
        status =
            sql ? rl_answer_select(rows, answer, sql, err) : rl_answer_cursor(rows, answer, err);
    if (status == RL_ERR_SYSTEM && report->at_once > 1) { /* it may need all the memory */
        rl_keep_runs(report, 0, 0);
        report->at_once = 1;
        return rl_report_answer(rows, notes, report, index, err);
    }
    if (status == RL_ERR_INPUT && answer)
        rl_error_locate(err, &planned->shown.panel->where);
    if (status != RL_OK)
        return status;
    describe_columns(*rows, planned->shown.panel);
    *notes = rl_strings_concat(&report->arena, planned->notes, (rl_strings){0});
    const char *note = NULL;
    for (size_t i = 0; (note = rl_answer_note(answer, i)); i++)
        RL_PUSH(&report->arena, notes, note);
    return RL_OK;
}
