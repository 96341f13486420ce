/* What `racklens report` gives. */
#include "analysis/json.h"
#include "server/asking.h"
#include "server/clock.h"
#include "server/routes.h"
#include "server/words.h"

void rl_handle_analyses(rl_request *request) {
    rl_shelf shelf;
    rl_error err;
    if (rl_shelf_open_all(&shelf, &request->arena, request->server->options.analyses, &err) !=
        RL_OK) {
        rl_refuse_as_failure(request, RL_FAILED, "the analyses cannot be read", &err);
        return;
    }
    RL_EACH (fault, shelf.faults)
        rl_server_log(request->server, "an analysis is left out: %s:%d: %s", fault->file,
                      fault->line, fault->message);
    rl_reply_json(request, RL_DONE, rl_shelf_json(&shelf));
}

static bool open_analysis(rl_analysis *out, rl_request *request) {
    rl_error err;
    rl_status status = rl_shelf_open(out, &request->arena, request->server->options.analyses,
                                     request->operand, &err);
    if (status == RL_ERR_USAGE)
        return rl_refuse_for(request, RL_NOT_FOUND, &err);
    return status == RL_OK ||
           rl_refuse_as_failure(request, RL_FAILED, "the analysis cannot be read", &err);
}

static bool read_order(rl_report_order *order, const char **format, rl_request *request) {
    rl_parameters parameters;
    rl_strings tests = {0}; /* as a question would have them, for its limits */
    if (!rl_request_parameters(&parameters, request))
        return false;
    RL_EACH (each, parameters) {
        if (rl_equal(each->name, "format")) {
            *format = each->value;
        } else if (rl_equal(each->name, "panel")) {
            order->panel = each->value;
        } else {
            RL_PUSH(&request->arena, &order->arguments, each->name);
            RL_PUSH(&request->arena, &order->arguments, each->value);
            RL_PUSH(&request->arena, &tests, rl_format(&request->arena, "_=%s", each->value));
        }
    }
    order->needs_one_panel = !rl_equal(*format, "json");
    return rl_check_format(request, *format, (const char *[]){"json", "csv", "records", NULL}) &&
           rl_check_words(request, tests);
}

typedef struct writing {
    rl_report *report;
    bool shows_sql;
} writing;

static rl_status write_report(FILE *out, void *context, rl_error *err) {
    const writing *w = context;
    return rl_report_write_json(out, w->report, w->shows_sql, err);
}

static rl_status give_report(rl_request *request, rl_report *report, const char *format,
                             rl_error *err) {
    writing w = {report, request->caller.scope.rights & RL_MAY_ADMINISTER};
    if (rl_equal(format, "json"))
        return rl_reply_stream(request, RL_JSON_TYPE, write_report, &w, err);
    rl_cursor *rows = NULL;
    rl_render_options options = {.for_spreadsheets = true};
    rl_status status = rl_report_answer(&rows, &options.notes, report, 0, err);
    return status == RL_OK ? rl_reply_rows(request, rows, format, &options, err) : status;
}

void rl_handle_report(rl_request *request) {
    rl_analysis analysis;
    rl_principal principal = rl_asking_principal(request);
    rl_report_order order = {&analysis, .principal = &principal,
                             .engine = rl_asking_options(request)};
    const char *format = "json";
    rl_edition *catalog = open_analysis(&analysis, request) && read_order(&order, &format, request)
                              ? rl_asking_catalog(request)
                              : NULL;
    if (!catalog)
        return;
    rl_report *report = NULL;
    rl_error err;
    order.catalog = catalog->content;
    rl_status status = rl_report_open(&report, &order, &err);
    rl_edition_give_back(catalog);
    if (rl_asking_check_planning(request, status, &err))
        rl_asking_check(request, give_report(request, report, format, &err), &err);
    rl_report_close(report);
    request->server->questions++;
    request->server->question_us += rl_steady_us() - request->began_us;
}
