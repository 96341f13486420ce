/* Ctrl-C, SIGTERM and SIGHUP ask the program to stop, and it winds down in order, removing what it
 * has spilled or half written. If that takes most of a second, it is ended regardless. */
#ifndef RL_CLI_SIGNALS_H
#define RL_CLI_SIGNALS_H

#include <stdatomic.h>
#include <stdbool.h>

/* Also makes a closed pipe or a file size limit fail the write instead of ending the program. */
void rl_signals_install(void);
/* Allows ten seconds, for work that a server must be told to stop. */
void rl_signals_allow_longer(void);
/* The signal that asked to stop, or 0. Any thread may ask. */
int rl_signals_stop(void);
/* The same, for an rl_stopper. */
bool rl_signals_should_stop(const void *context);
/* The same, for code that polls a flag. */
const atomic_bool *rl_signals_flag(void);
/* Waits to be asked to stop, for a program that has no other end, so that it is no failure. */
void rl_signals_await_stop(void);
/* Whether a write has found its reader gone. */
bool rl_signals_pipe_closed(void);
/* Names the one file to remove if the program is ended regardless. It is copied; NULL for none. */
void rl_signals_guard_file(const char *path);

#endif
