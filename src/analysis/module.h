/* An analysis that is a Python module. docs/modules.md has the rules. */
#ifndef RL_ANALYSIS_MODULE_H
#define RL_ANALYSIS_MODULE_H

#include "analysis/internal.h"
#include "format/paths.h"

/* description.c. A module that a worker is loading, in order to say what it is. */
typedef struct rl_loading rl_loading;

/* Does not wait, and leaves any failure to the second, which must follow. The texts are borrowed.
 */
rl_loading *rl_begin_loading(rl_arena *arena, const char *path, rl_stopper stopper);
RL_MUST_CHECK rl_status rl_finish_loading(rl_analysis *out, rl_arena *arena, rl_loading *loading,
                                          const char *name, rl_error *err);

/* computing.c. In place of rl_plan_panel, and gives the panel's rows too. */
RL_MUST_CHECK rl_status rl_compute_panel(rl_planned *out, rl_report *report, const rl_panel *panel,
                                         rl_error *err);
/* Stops the worker that the report's panels have shared, if there is one. */
void rl_end_computing(rl_report *report);

#endif
