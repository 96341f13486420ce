#include "server/reporting.h"

#include "server/asking.h"
#include "server/reply.h"
#include "server/words.h"

static bool is_unwanted(const void *request) {
    return !rl_asking_is_wanted(request);
}

static rl_shelf_place place_of(const rl_request *request) {
    return (rl_shelf_place){request->server->options.analyses, {is_unwanted, request}};
}

bool rl_reporting_shelf(rl_shelf *out, rl_request *request) {
    rl_error err;
    rl_status status = rl_shelf_open_all(out, &request->arena, place_of(request), &err);
    if (status == RL_ERR_CANCELLED)
        return rl_asking_check(request, status, &err);
    if (status != RL_OK)
        return rl_refuse_as_failure(request, RL_FAILED, "the analyses cannot be read", &err);
    RL_EACH (fault, out->faults)
        rl_server_log(request->server, "an analysis is left out: %s:%d: %s", fault->file,
                      fault->line, fault->message);
    return true;
}

static bool open_analysis(rl_analysis *out, rl_request *request, const char *name) {
    rl_error err;
    rl_status status = rl_shelf_open(out, &request->arena, place_of(request), name, &err);
    if (status == RL_ERR_CANCELLED)
        return rl_asking_check(request, status, &err);
    if (status == RL_ERR_USAGE)
        return rl_refuse_for(request, RL_NOT_FOUND, &err);
    return status == RL_OK ||
           rl_refuse_as_failure(request, RL_FAILED, "the analysis cannot be read", &err);
}

/* They have the limits of the tests that they become. */
static bool check_arguments(rl_request *request, rl_strings arguments) {
    rl_strings tests = {0};
    for (size_t i = 1; i < arguments.count; i += 2)
        RL_PUSH(&request->arena, &tests, rl_format(&request->arena, "_=%s", arguments.items[i]));
    return rl_check_words(request, tests);
}

rl_report *rl_reporting_open(rl_request *request, const char *analysis, rl_report_order order) {
    rl_analysis *opened = RL_NEW(&request->arena, rl_analysis);
    rl_edition *catalog =
        open_analysis(opened, request, analysis) && check_arguments(request, order.arguments)
            ? rl_asking_catalog(request)
            : NULL;
    if (!catalog)
        return NULL;
    rl_principal *principal = RL_NEW(&request->arena, rl_principal);
    *principal = rl_asking_principal(request);
    order.analysis = opened;
    order.catalog = catalog->content;
    order.principal = principal;
    order.engine = rl_asking_options(request);
    order.asks_together = true;
    rl_report *report = NULL;
    rl_error err;
    rl_status status = rl_report_open(&report, &order, &err);
    rl_edition_give_back(catalog);
    rl_asking_check_planning(request, status, &err);
    return report;
}
