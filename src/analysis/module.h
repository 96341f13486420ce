/* An analysis that is a Python module. docs/modules.md has the rules. */
#ifndef RL_ANALYSIS_MODULE_H
#define RL_ANALYSIS_MODULE_H

#include "analysis/internal.h"
#include "format/paths.h"

/* description.c. Loads the module in a worker, and asks what it is. The texts are borrowed. */
RL_MUST_CHECK rl_status rl_analysis_load(rl_analysis *out, rl_arena *arena, const char *name,
                                         const char *path, rl_stopper stopper, rl_error *err);

/* computing.c. In place of rl_plan_panel, and gives the panel's rows too. */
RL_MUST_CHECK rl_status rl_compute_panel(rl_planned *out, rl_report *report, const rl_panel *panel,
                                         rl_error *err);
/* Stops the worker that the report's panels have shared, if there is one. */
void rl_end_computing(rl_report *report);
/* As rl_report_answer. */
RL_MUST_CHECK rl_status rl_computed_answer(rl_cursor **rows, rl_strings *notes,
                                           const rl_planned *planned, rl_error *err);

#endif
