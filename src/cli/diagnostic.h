/* What the program says on stderr. */
#ifndef RL_CLI_DIAGNOSTIC_H
#define RL_CLI_DIAGNOSTIC_H

#include "cli/command.h"

/* The fact, the place, the source line and the hint; or, under --format json, one object. Any
 * thread may call it. */
void rl_report_error(const rl_invocation *call, const rl_error *err);

/* These are silent under --quiet. Any thread may call them, any number of times. */
RL_PRINTF(2, 3) void rl_cli_note(const rl_invocation *call, const char *format, ...);
RL_PRINTF(2, 3) void rl_cli_warn(const rl_invocation *call, const char *format, ...);
void rl_report_notes(const rl_invocation *call, rl_strings notes);
void rl_report_warnings(const rl_invocation *call, rl_strings warnings);
/* rl_cli_warn, as a callback whose context is the invocation. */
void rl_cli_warn_of_line(void *call, const char *line);

#endif
