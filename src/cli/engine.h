/* --engine, and the options that go with it. */
#ifndef RL_CLI_ENGINE_H
#define RL_CLI_ENGINE_H

#include "cli/command.h"
#include "engine/engine.h"

/* Refuses those that do not fit the command or each other. `call` has no default format yet. */
RL_MUST_CHECK rl_status rl_cli_check_engine(const rl_invocation *call, rl_error *err);
rl_spark_choice rl_cli_spark_choice(const rl_invocation *call);

#endif
