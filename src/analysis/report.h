/* A report: an analysis with its arguments, answered from a catalog one panel at a time. */
#ifndef RL_ANALYSIS_REPORT_H
#define RL_ANALYSIS_REPORT_H

#include "analysis/analysis.h"
#include "engine/engine.h"

typedef struct rl_report rl_report;

/* What it points to must outlast the report, except for the catalog. */
typedef struct rl_report_order {
    const rl_analysis *analysis;
    const rl_catalog *catalog;
    rl_strings arguments; /* a name, then its value. An empty value is as good as none */
    const char *panel;    /* NULL for all */
    bool needs_one_panel;
    const rl_principal *principal; /* may be NULL */
    rl_engine_options engine;
    /* Questions may run side by side, and share its limit on memory. `watch` must allow for that.
     */
    bool asks_together;
} rl_report_order;

/* Checks the arguments and plans every panel, which may read data to fit the buckets of time. Fails
 * with RL_ERR_USAGE for a bad argument, and RL_ERR_NO_ANSWER if no panel can be answered. */
RL_MUST_CHECK rl_status rl_report_open(rl_report **out, const rl_report_order *order,
                                       rl_error *err);
/* Accepts NULL. */
void rl_report_close(rl_report *report);

typedef struct rl_panel_plan {
    const rl_panel *panel;
    /* Why the catalog cannot answer it; or NULL, and then the rest is set. */
    const rl_error *lack;
    rl_strings words;  /* as `racklens query` takes them */
    const char *sql;   /* for its --sql; or NULL */
    const char *every; /* its buckets; or NULL */
} rl_panel_plan;

const rl_analysis *rl_report_analysis(const rl_report *report);
/* NULL after the last. */
const rl_panel_plan *rl_report_panel(const rl_report *report, size_t index);
/* For a panel that lacks nothing. The rows and notes last until the next call. Panels that follow
 * each other with the same words share the work. */
RL_MUST_CHECK rl_status rl_report_answer(rl_cursor **rows, rl_strings *notes, rl_report *report,
                                         size_t index, rl_error *err);

#endif
