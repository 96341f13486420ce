/* What `racklens report` gives. */
#include "analysis/json.h"
#include "server/asking.h"
#include "server/reporting.h"
#include "server/routes.h"
#include "server/words.h"

void rl_handle_analyses(rl_request *request) {
    rl_shelf shelf;
    if (rl_reporting_shelf(&shelf, request))
        rl_reply_json(request, RL_DONE, rl_shelf_json(&shelf));
}

static bool read_order(rl_report_order *order, const char **format, rl_request *request) {
    rl_parameters parameters;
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
        }
    }
    order->needs_one_panel = !rl_equal(*format, "json");
    return rl_check_format(request, *format, (const char *[]){"json", "csv", "records", NULL});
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
    rl_report_order order = {0};
    const char *format = "json";
    rl_report *report = read_order(&order, &format, request)
                            ? rl_reporting_open(request, request->operand, order)
                            : NULL;
    if (!report)
        return;
    rl_error err;
    rl_asking_check(request, give_report(request, report, format, &err), &err);
    rl_report_close(report);
    rl_asking_count(request);
}
