/* Analyses and reports as JSON. docs/analyses.md describes both. */
#ifndef RL_ANALYSIS_JSON_H
#define RL_ANALYSIS_JSON_H

#include "analysis/report.h"
#include "analysis/shelf.h"

#include <jansson.h>
#include <stdio.h>

/* The caller owns it. */
json_t *rl_shelf_json(const rl_shelf *shelf);
/* Answers each panel as it goes. A site's SQL may name files, so it is shown only on request. */
RL_MUST_CHECK rl_status rl_report_write_json(FILE *out, rl_report *report, bool shows_sql,
                                             rl_error *err);

#endif
