/* From a command line to a plan. */
#ifndef RL_CLI_QUESTION_H
#define RL_CLI_QUESTION_H

#include "cli/command.h"
#include "plan/plan.h"

/* Opens the catalog and plans the call's words. The caller owns `*out`. */
RL_MUST_CHECK rl_status rl_cli_plan(rl_plan **out, const rl_invocation *call, rl_error *err);

#endif
