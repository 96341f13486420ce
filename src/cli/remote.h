/* --server: has a server answer what would be asked of a catalog here. */
#ifndef RL_CLI_REMOTE_H
#define RL_CLI_REMOTE_H

#include "cli/command.h"
#include "plan/survey.h"

/* The own flags of a command that can. */
extern const rl_cli_flag rl_remote_flags[];

/* Whether any of them was given. */
bool rl_is_remote(const rl_invocation *call);

/* As rl_show_answer. */
RL_MUST_CHECK rl_status rl_remote_show_answer(const rl_invocation *call, rl_error *err);
/* The question's plan in the call's format. */
RL_MUST_CHECK rl_status rl_remote_plan(const char **out, const rl_invocation *call, rl_error *err);
/* As rl_survey. */
RL_MUST_CHECK rl_status rl_remote_offers(rl_offers *out, const rl_invocation *call, rl_error *err);

#endif
