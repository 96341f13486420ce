/* Showing a report's panels, wherever they were answered. */
#ifndef RL_CLI_REPORTING_H
#define RL_CLI_REPORTING_H

#include "cli/output.h"
#include "rows/cursor.h"

#define RL_ANALYSES_FLAG                                                                           \
    {                                                                                              \
        RL_CLI_OWN, "--analyses", NULL, "FOLDER",                                                  \
            "holds a site's own analyses; else $RACKLENS_ANALYSES"                                 \
    }

/* The site's folder of analyses, or NULL. */
const char *rl_cli_analyses(const rl_invocation *call);

typedef struct rl_panel_view {
    const char *name, *title, *about; /* the last may be NULL */
    const char *chart;
    const char *lack; /* why it has no answer; or NULL */
    rl_strings words;
    const char *sql; /* or NULL */
    rl_cursor *rows; /* NULL to show the command in their place */
    rl_strings notes;
} rl_panel_view;

typedef struct rl_report_view {
    const rl_invocation *call;
    const rl_output *output; /* open */
    const char *timezone;    /* NULL for UTC */
    size_t shown;
    rl_strings said; /* notes, each of which is given once */
} rl_report_view;

RL_MUST_CHECK rl_status rl_show_panel(rl_report_view *view, const rl_panel_view *panel,
                                      rl_error *err);

/* remote_report.c: has the server answer the call's analysis. `arguments` are as a report takes
 * them. */
RL_MUST_CHECK rl_status rl_remote_show_report(rl_report_view *view, rl_strings arguments,
                                              rl_error *err);

#endif
