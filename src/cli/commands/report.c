#include "analysis/json.h"
#include "catalog/catalog.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/progress.h"
#include "cli/remote.h"
#include "cli/reporting.h"
#include "cli/show.h"
#include "cli/signals.h"
#include "plan/json.h"
#include "render/sheet.h"

#include <string.h>

enum { ARGUMENT_FLAGS = 9 };

/* The first are the parameters that every analysis has. */
static const rl_cli_flag flags[] = {
    {RL_CLI_OWN, "--cluster", NULL, "NAME,...", "only these clusters"},
    {RL_CLI_OWN, "--job", NULL, "ID,...", "only these jobs"},
    {RL_CLI_OWN, "--user", NULL, "NAME,...", "only these users' jobs"},
    {RL_CLI_OWN, "--node", NULL, "HOSTLIST", "only these nodes"},
    {RL_CLI_OWN, "--from", NULL, "TIME", "from this time on: 2024-03-01, now, -24h"},
    {RL_CLI_OWN, "--to", NULL, "TIME", "up to this time, which is left out"},
    {RL_CLI_OWN, "--every", NULL, "PERIOD", "the buckets of time; by default they fit the range"},
    {RL_CLI_OWN, "--timezone", NULL, "ZONE", "for times and calendar buckets (UTC)"},
    {RL_CLI_OWN, "--using", NULL, "DATASET,...", "use only these datasets"},
    {RL_CLI_OWN, "--panel", NULL, "NAME", "only this panel, with all its rows"},
    {RL_CLI_OWN, "--explain", NULL, NULL,
     "show each panel's 'racklens query' in place of its rows"},
    RL_ANALYSES_FLAG,
    RL_REMOTE_FLAGS,
    {0},
};

static rl_shelf_place place_of(const rl_invocation *call) {
    return (rl_shelf_place){rl_cli_analyses(call), {rl_signals_should_stop, NULL}};
}

/* Listing */

static const char *own_parameters(rl_arena *arena, const json_t *analysis) {
    rl_strings words = {0};
    RL_EACH_JSON (parameter, json_object_get(analysis, "parameters")) {
        const char *name = rl_json_text(parameter, "name");
        const char *fallback = rl_json_text(parameter, "default");
        bool is_common = false;
        for (size_t i = 0; i < ARGUMENT_FLAGS; i++)
            is_common |= rl_equal(flags[i].name + strlen("--"), name);
        if (name && (!is_common || fallback || rl_json_flag(parameter, "required")))
            RL_PUSH(arena, &words, rl_format(arena, "%s=%s", name, fallback ? fallback : ""));
    }
    return rl_join(arena, words, " ");
}

static rl_status read_shelf(json_t **out, const rl_invocation *call, rl_error *err) {
    rl_shelf shelf = {0};
    const char *text = NULL;
    rl_status status = rl_is_remote(call)
                           ? rl_remote_get(&text, call, "/api/v1/analyses", err)
                           : rl_shelf_open_all(&shelf, call->arena, place_of(call), err);
    if (status != RL_OK)
        return status;
    *out = text ? json_loads(text, 0, NULL) : rl_shelf_json(&shelf);
    for (size_t i = 0; !text && i < shelf.faults.count; i++)
        rl_report_error(call, &shelf.faults.items[i]);
    return json_is_array(json_object_get(*out, "analyses")) ? RL_OK : rl_remote_unreadable(err);
}

static rl_status list_analyses(const rl_invocation *call, const rl_output *output, rl_error *err) {
    static const rl_heading fields[] = {
        {.name = "name"}, {.name = "title"}, {.name = "parameters"}};
    json_t *shelf = NULL;
    rl_status status = read_shelf(&shelf, call, err);
    rl_sheet *sheet = rl_sheet_create(call->arena, fields, RL_COUNT_OF(fields));
    RL_EACH_JSON (analysis, json_object_get(shelf, "analyses")) {
        rl_sheet_add_text(sheet, rl_json_text(analysis, "name"));
        rl_sheet_add_text(sheet, rl_json_text(analysis, "title"));
        rl_sheet_add_text(sheet, own_parameters(call->arena, analysis));
    }
    if (status == RL_OK)
        status = rl_show_rows(call, output, &sheet->cursor, (rl_render_options){0}, err);
    json_decref(shelf);
    return status;
}

/* Reporting */

static rl_status read_arguments(rl_strings *out, const rl_invocation *call, rl_error *err) {
    for (size_t i = 0; i < ARGUMENT_FLAGS; i++) {
        rl_strings values = rl_own_arguments(call, flags[i].name);
        RL_EACH (value, values) {
            RL_PUSH(call->arena, out, flags[i].name + strlen("--"));
            RL_PUSH(call->arena, out, *value);
        }
    }
    for (size_t i = 1; i < call->words.count; i++) {
        rl_slice value = rl_slice_of(call->words.items[i]);
        RL_PUSH(call->arena, out, rl_copy(call->arena, rl_slice_cut(&value, '=')));
        RL_PUSH(call->arena, out, value.data);
        if (!value.data) {
            rl_error_set(err, RL_ERR_USAGE, NULL, "'%s' is not PARAMETER=VALUE",
                         call->words.items[i]);
            rl_error_hint(err, "'racklens report' shows each analysis's parameters");
            return RL_ERR_USAGE;
        }
    }
    return RL_OK;
}

static rl_status show_panels(rl_report_view *view, rl_report *report, rl_error *err) {
    rl_status status = RL_OK;
    const rl_panel_plan *plan = NULL;
    for (size_t i = 0; status == RL_OK && (plan = rl_report_panel(report, i)); i++) {
        const rl_panel *panel = plan->panel;
        rl_panel_view shown = {panel->name,
                               panel->title,
                               panel->about,
                               panel->charts.items[0],
                               plan->lack ? plan->lack->message : NULL,
                               plan->words,
                               .sql = plan->sql};
        if (!plan->lack && !rl_own_argument(view->call, "--explain"))
            status = rl_report_answer(&shown.rows, &shown.notes, report, i, err);
        if (status == RL_OK)
            status = rl_show_panel(view, &shown, err);
    }
    return status;
}

static rl_status report_here(rl_report_view *view, rl_strings arguments, rl_error *err) {
    const rl_invocation *call = view->call;
    bool is_json = rl_equal(call->format, "json");
    rl_analysis analysis;
    rl_catalog *catalog = NULL;
    rl_report *report = NULL;
    rl_status status =
        rl_shelf_open(&analysis, call->arena, place_of(call), call->words.items[0], err);
    if (status == RL_OK)
        status = rl_catalog_open_store(&catalog, call->store, call->catalog, err);
    rl_report_order order = {&analysis,
                             catalog,
                             arguments,
                             rl_own_argument(call, "--panel"),
                             rl_equal(call->format, "csv"),
                             .engine = rl_progress_begin(call)};
    order.engine.no_notes = call->quiet && !is_json;
    if (status == RL_OK)
        status = rl_report_open(&report, &order, err);
    rl_catalog_destroy(catalog);
    if (status == RL_OK)
        status = is_json ? rl_report_write_json(view->output->file, report, true, err)
                         : show_panels(view, report, err);
    rl_progress_end();
    rl_report_close(report);
    return status;
}

static rl_status check_flags(const rl_invocation *call, rl_error *err) {
    bool explains = rl_own_argument(call, "--explain");
    if (explains && !rl_equal(call->format, "table"))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--explain cannot be written as %s", call->format);
    if (rl_is_remote(call) && (explains || rl_own_argument(call, "--analyses")))
        return rl_fail(err, RL_ERR_USAGE, NULL, "--server does not go with %s",
                       explains ? "--explain" : "--analyses");
    return RL_OK;
}

static rl_status run_report(const rl_invocation *call, rl_error *err) {
    rl_output output;
    rl_strings arguments = {0};
    rl_status status = check_flags(call, err);
    if (status == RL_OK)
        status = read_arguments(&arguments, call, err);
    if (status == RL_OK)
        status = rl_output_prepare(&output, call, err);
    if (status != RL_OK)
        return status;
    rl_report_view view = {call, .output = &output};
    for (size_t i = 0; i < arguments.count; i += 2)
        if (rl_equal(arguments.items[i], "timezone") && *arguments.items[i + 1])
            view.timezone = arguments.items[i + 1];
    status = rl_output_open(&output, err);
    if (status == RL_OK)
        status = !call->words.count   ? list_analyses(call, &output, err)
                 : rl_is_remote(call) ? rl_remote_show_report(&view, arguments, err)
                                      : report_here(&view, arguments, err);
    return rl_output_finish(&output, status, err);
}

const rl_command rl_command_report = {
    .name = "report",
    .operands = "[ANALYSIS [PARAMETER=VALUE]...]",
    .summary = "answer an analysis: a named set of questions",
    .examples = "  racklens report\n"
                "  racklens report system-memory --from -24h top=5\n"
                "  racklens report job-metric --job 1005 metric=cpu_temperature\n"
                "  racklens report billing --panel by_month -o bill.csv\n",
    .details = "With no ANALYSIS, lists them. A panel that the catalog cannot answer says what\n"
               "it lacks, and the others are still shown. CSV holds one panel.\n",
    .options = RL_CLI_CATALOG | RL_CLI_STORE | RL_CLI_WRITING | RL_CLI_PLOT | RL_CLI_RUNNING |
               RL_CLI_CACHING,
    .own_flags = flags,
    .formats = rl_row_formats,
    .most_operands = SIZE_MAX,
    .run = run_report,
};
