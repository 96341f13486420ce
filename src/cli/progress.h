/* Watches the engine: draws a line of progress on a terminal once a second has passed, and passes
 * on Ctrl-C. One run at a time. */
#ifndef RL_CLI_PROGRESS_H
#define RL_CLI_PROGRESS_H

#include "cli/command.h"
#include "engine/engine.h"

/* The options that `call` asks for, with the watcher among them. */
rl_engine_options rl_progress_begin(const rl_invocation *call);
/* For work that is not the engine's. Accepts NULL. */
void rl_progress_show(const rl_progress *progress);
/* Makes way for a message. */
void rl_progress_wipe(void);
/* Wipes the line for good. The watcher goes on passing on Ctrl-C. */
void rl_progress_end(void);

#endif
