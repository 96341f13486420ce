/* What a stream's far end can show. */
#ifndef RL_CLI_TERMINAL_H
#define RL_CLI_TERMINAL_H

#include "cli/command.h"
#include "render/printer.h"

#include <stdio.h>

/* A terminal that understands escape sequences. */
bool rl_terminal_is_capable(FILE *stream);
bool rl_terminal_has_color(const rl_invocation *call, FILE *stream);
/* In colour if the stream may have that. */
rl_printer rl_terminal_printer(const rl_invocation *call, FILE *stream);
/* The terminal's columns, else $COLUMNS, else 0. */
size_t rl_terminal_width(FILE *stream);

#endif
