/* Reads the words that follow a command's name. */
#ifndef RL_CLI_ARGUMENTS_H
#define RL_CLI_ARGUMENTS_H

#include "cli/command.h"

#include <stdint.h>

typedef RL_ARRAY(rl_cli_flag) rl_cli_flag_list;

/* The flags that a command takes: those of its question, the others, and both. */
rl_cli_flag_list rl_question_flags(rl_arena *arena, const rl_command *command);
rl_cli_flag_list rl_command_flags(rl_arena *arena, const rl_command *command);
rl_cli_flag_list rl_all_flags(rl_arena *arena, const rl_command *command);

/* Fills in `call`, whose arena and command are set, from `words`, which end with NULL. It reads on
 * past a mistake, so that a later --format json or --no-color applies to the error. */
RL_MUST_CHECK rl_status rl_arguments_parse(rl_invocation *call, const char *const *words,
                                           rl_error *err);
/* What was given for one of the command's own flags: every argument, or the last. A flag that takes
 * none gives "". */
rl_strings rl_own_arguments(const rl_invocation *call, const char *flag);
const char *rl_own_argument(const rl_invocation *call, const char *flag);
/* These leave `*out` alone if the flag was not given, and fail with RL_ERR_USAGE. */
RL_MUST_CHECK rl_status rl_own_duration(int64_t *out_us, const rl_invocation *call,
                                        const char *flag, rl_error *err);
RL_MUST_CHECK rl_status rl_own_size(int64_t *out, const rl_invocation *call, const char *flag,
                                    rl_error *err);
RL_MUST_CHECK rl_status rl_own_number(uint64_t *out, const rl_invocation *call, const char *flag,
                                      uint64_t least, uint64_t most, rl_error *err);
/* --speed, where `max` is infinity. */
RL_MUST_CHECK rl_status rl_own_speed(double *out, const rl_invocation *call, rl_error *err);
/* Reads the argument of `flag` as a whole number. Fails with RL_ERR_USAGE. */
RL_MUST_CHECK rl_status rl_argument_number(uint64_t *out, const char *flag, const char *text,
                                           uint64_t least, uint64_t most, rl_error *err);
rl_strings rl_command_formats(rl_arena *arena, const rl_command *command);

#endif
