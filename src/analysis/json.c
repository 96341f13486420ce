#include "analysis/json.h"

#include "plan/json.h"
#include "render/json.h"
#include "render/render.h"

static json_t *panel_json(const rl_panel *panel) {
    return json_pack("{ss ss ss? so}", "name", panel->name, "title", panel->title, "about",
                     panel->about, "charts", rl_json_list(panel->charts));
}

static json_t *heading_json(const rl_analysis *analysis) {
    return json_pack("{ss ss ss?}", "name", analysis->name, "title", analysis->title, "about",
                     analysis->about);
}

static json_t *analysis_json(const rl_analysis *analysis) {
    json_t *parameters = json_array();
    json_t *panels = json_array();
    RL_EACH (each, analysis->parameters)
        json_array_append_new(parameters,
                              json_pack("{ss ss ss? ss? sb}", "name", each->name, "kind",
                                        rl_argument_kind_names[each->kind], "about", each->about,
                                        "default", each->fallback, "required", each->is_required));
    RL_EACH (panel, analysis->panels)
        json_array_append_new(panels, panel_json(panel));
    json_t *json = heading_json(analysis);
    json_object_set_new(json, "parameters", parameters);
    json_object_set_new(json, "panels", panels);
    return json;
}

json_t *rl_shelf_json(const rl_shelf *shelf) {
    json_t *analyses = json_array();
    RL_EACH (analysis, shelf->analyses)
        json_array_append_new(analyses, analysis_json(analysis));
    return json_pack("{si so}", "version", 1, "analyses", analyses);
}

/* Writes an object's members, and leaves it open for one more. Takes the reference. */
static void open_object(FILE *out, json_t *members, const char *next) {
    fputc('{', out);
    json_dumpf(members, out, JSON_EMBED | JSON_COMPACT);
    fprintf(out, ",\"%s\":", next);
    json_decref(members);
}

static rl_status write_panel(FILE *out, rl_report *report, size_t index, bool shows_sql,
                             rl_error *err) {
    const rl_panel_plan *plan = rl_report_panel(report, index);
    const rl_error *lack = plan->lack;
    json_t *json = panel_json(plan->panel);
    if (lack) {
        rl_printer printer = {.file = out};
        open_object(out, json, "lacks");
        rl_print(&printer, "{\"message\":");
        rl_print_json_string(&printer, lack->message);
        rl_print(&printer, ",\"hint\":");
        rl_print_json_string(&printer, lack->hint[0] ? lack->hint : NULL);
        rl_print(&printer, "}}");
        return rl_printer_flush(&printer, err);
    }
    json_object_update_new(json,
                           json_pack("{so ss? ss*}", "question", rl_json_list(plan->words), "every",
                                     plan->every, "sql", shows_sql ? plan->sql : NULL));
    open_object(out, json, "answer");
    rl_cursor *rows = NULL;
    rl_render_options options = {.marks_keys = true};
    rl_status status = rl_report_answer(&rows, &options.notes, report, index, err);
    if (status == RL_OK)
        status = rl_render_json(out, rows, &options, err);
    fputc('}', out);
    return status;
}

rl_status rl_report_write_json(FILE *out, rl_report *report, bool shows_sql, rl_error *err) {
    json_t *heading = json_pack("{si}", "version", 1);
    json_object_update_new(heading, heading_json(rl_report_analysis(report)));
    open_object(out, heading, "panels");
    rl_status status = RL_OK;
    for (size_t i = 0; status == RL_OK && rl_report_panel(report, i); i++) {
        fputs(i ? ",\n" : "[\n", out);
        status = write_panel(out, report, i, shows_sql, err);
    }
    rl_printer printer = {.file = out};
    rl_print(&printer, "\n]}\n");
    return status == RL_OK ? rl_printer_flush(&printer, err) : status;
}
