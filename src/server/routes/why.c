/* What `racklens why` gives. */
#include "why/why.h"
#include "server/asking.h"
#include "server/routes.h"

static bool read_order(rl_why_order *order, rl_request *request) {
    rl_parameters parameters;
    if (!rl_request_parameters(&parameters, request))
        return false;
    RL_EACH (each, parameters) {
        const char **value = rl_equal(each->name, "job")       ? &order->job
                             : rl_equal(each->name, "cluster") ? &order->cluster
                                                               : NULL;
        if (!value)
            return rl_refuse(request, RL_BAD_REQUEST, "the parameters are job and cluster",
                             "there is no parameter '%s'", each->name);
        if (*value)
            return rl_refuse(request, RL_BAD_REQUEST, NULL, "'%s' is given twice", each->name);
        *value = each->value;
    }
    return order->job || rl_refuse(request, RL_BAD_REQUEST, NULL, "it needs the parameter 'job'");
}

void rl_handle_why(rl_request *request) {
    rl_principal principal = rl_asking_principal(request);
    rl_why_order order = {.principal = &principal, .engine = rl_asking_options(request)};
    rl_edition *catalog = read_order(&order, request) ? rl_asking_catalog(request) : NULL;
    if (!catalog)
        return;
    order.catalog = catalog->content;
    json_t *diagnosis = NULL;
    rl_error err;
    rl_status status = rl_why_diagnose(&diagnosis, &order, &err);
    rl_edition_give_back(catalog);
    if (rl_asking_check_planning(request, status, &err))
        rl_reply_json(request, RL_DONE, diagnosis);
    rl_asking_count(request);
}
