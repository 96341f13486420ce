/* A report comes as JSON and is rendered here, as an answer is. */
#include "cli/arguments.h"
#include "cli/remote.h"
#include "cli/reporting.h"
#include "plan/json.h"
#include "render/printer.h"

static const char *route_of(const rl_invocation *call, rl_strings arguments) {
    const char *panel = rl_own_argument(call, "--panel");
    rl_text url = {.arena = call->arena};
    rl_remote_add_encoded(&url, "/api/v1/report/", call->words.items[0]);
    rl_remote_add_encoded(&url,
                          "?format=", rl_equal(call->format, "csv") && !panel ? "csv" : "json");
    for (size_t i = 0; i < arguments.count; i++)
        rl_remote_add_encoded(&url, i % 2 ? "=" : "&", arguments.items[i]);
    if (panel)
        rl_remote_add_encoded(&url, "&panel=", panel);
    return rl_text_get(&url);
}

static rl_status show_panel(rl_report_view *view, const json_t *json, rl_error *err) {
    rl_arena *arena = view->call->arena;
    const json_t *answer = json_object_get(json, "answer");
    rl_panel_view panel = {
        .name = rl_json_text(json, "name"),
        .title = rl_json_text(json, "title"),
        .about = rl_json_text(json, "about"),
        .chart = json_string_value(json_array_get(json_object_get(json, "charts"), 0)),
        .lack = rl_json_text(json_object_get(json, "lacks"), "message"),
        .rows = rl_remote_rows(arena, answer),
        .notes = rl_json_texts(arena, answer, "notes"),
    };
    if (!panel.name || !panel.title || !panel.lack == !panel.rows)
        return rl_remote_unreadable(err);
    return rl_show_panel(view, &panel, err);
}

rl_status rl_remote_show_report(rl_report_view *view, rl_strings arguments, rl_error *err) {
    const rl_invocation *call = view->call;
    const char *text = NULL;
    rl_status status = rl_remote_get(&text, call, route_of(call, arguments), err);
    if (status != RL_OK)
        return status;
    if (rl_equal(call->format, "json") ||
        (rl_equal(call->format, "csv") && !rl_own_argument(call, "--panel"))) {
        rl_printer printer = {.file = view->output->file};
        rl_print(&printer, text);
        return rl_printer_flush(&printer, err);
    }
    json_t *report = json_loads(text, JSON_ALLOW_NUL, NULL);
    const json_t *panels = json_object_get(report, "panels");
    status = json_array_size(panels) ? RL_OK : rl_remote_unreadable(err);
    for (size_t i = 0; status == RL_OK && i < json_array_size(panels); i++)
        status = show_panel(view, json_array_get(panels, i), err);
    json_decref(report);
    return status;
}
