/* Where a result goes. A regular file is written under another name and renamed once it is whole,
 * so a failure leaves the old file or none. Stdout, a FIFO or a device is written in place. */
#ifndef RL_CLI_OUTPUT_H
#define RL_CLI_OUTPUT_H

#include "cli/command.h"

#include <stdio.h>

typedef struct rl_output {
    rl_arena *arena;
    const char *name;      /* as the user gave it; NULL for stdout */
    const char *target;    /* the regular file to replace, links followed; else NULL */
    const char *temporary; /* NULL while there is none */
    FILE *file;            /* once open */
} rl_output;

/* Checks what can be checked of -o before any work is done, and creates nothing. */
RL_MUST_CHECK rl_status rl_output_prepare(rl_output *out, const rl_invocation *call, rl_error *err);
/* The same for a file that -o does not name. */
RL_MUST_CHECK rl_status rl_output_prepare_at(rl_output *out, const rl_invocation *call,
                                             const char *path, rl_error *err);
RL_MUST_CHECK rl_status rl_output_open(rl_output *output, rl_error *err);
/* Opens a prepared output, writes all that it is to hold, and finishes it. */
RL_MUST_CHECK rl_status rl_output_fill(rl_output *output, rl_slice bytes, rl_error *err);
/* Fills an open output through `write`, which needs a regular file's name rather than a stream. */
RL_MUST_CHECK rl_status rl_output_by_name(rl_output *output,
                                          rl_status (*write)(void *, const char *, rl_error *),
                                          void *context, rl_error *err);
/* Keeps the output if `status` is RL_OK, and else removes what it can. Returns the outcome, in
 * which a reader that left early, as `head` does, is no failure. The output need not be open. */
RL_MUST_CHECK rl_status rl_output_finish(rl_output *output, rl_status status, rl_error *err);
/* The same for a command that has no -o. */
RL_MUST_CHECK rl_status rl_stdout_finish(rl_status status, rl_error *err);

#endif
