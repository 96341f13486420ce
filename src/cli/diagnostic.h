/* What the program says on stderr. */
#ifndef RL_CLI_DIAGNOSTIC_H
#define RL_CLI_DIAGNOSTIC_H

#include "cli/command.h"

/* The fact, the place, the source line and the hint; or, under --format json, one object. */
void rl_report_error(const rl_invocation *call, const rl_error *err);
/* Both are silent under --quiet. */
void rl_report_notes(const rl_invocation *call, rl_strings notes);
void rl_report_warnings(const rl_invocation *call, rl_strings warnings);

#endif
