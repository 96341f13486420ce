/* Analyses for a request's caller, as asking.h has questions. Each function that gives NULL or
 * false has refused the request. */
#ifndef RL_SERVER_REPORTING_H
#define RL_SERVER_REPORTING_H

#include "analysis/report.h"
#include "analysis/shelf.h"
#include "server/request.h"

/* A faulty file is logged and left out. */
bool rl_reporting_shelf(rl_shelf *out, rl_request *request);
/* `order` has the arguments and the panel. To be closed before the handler returns. */
rl_report *rl_reporting_open(rl_request *request, const char *analysis, rl_report_order order);

#endif
