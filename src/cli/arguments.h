/* Reads the words that follow a command's name. */
#ifndef RL_CLI_ARGUMENTS_H
#define RL_CLI_ARGUMENTS_H

#include "cli/command.h"

#include <stdint.h>

typedef struct rl_cli_flag {
    rl_cli_option option;
    const char *name;
    const char *letter;   /* "-o", or NULL */
    const char *argument; /* NULL if it takes none */
    const char *help;
} rl_cli_flag;

/* Ends with a NULL name. */
extern const rl_cli_flag rl_cli_flags[];

/* Fills in `call`, whose arena and command are set, from `words`, which end with NULL. It reads on
 * past a mistake, so that a later --format json or --no-color applies to the error. */
RL_MUST_CHECK rl_status rl_arguments_parse(rl_invocation *call, const char *const *words,
                                           rl_error *err);
/* Reads the argument of `flag` as a whole number. Fails with RL_ERR_USAGE. */
RL_MUST_CHECK rl_status rl_argument_number(uint64_t *out, const char *flag, const char *text,
                                           uint64_t least, uint64_t most, rl_error *err);
rl_strings rl_command_formats(rl_arena *arena, const rl_command *command);
/* `word` as it would be typed in a shell. */
const char *rl_shell_word(rl_arena *arena, const char *word);

#endif
