/* What the commands that write to a store have in common. */
#ifndef RL_CLI_STORING_H
#define RL_CLI_STORING_H

#include "cli/command.h"
#include "store/store.h"

/* --store, or else the usual one. */
RL_MUST_CHECK rl_status rl_cli_store_path(const char **out, const rl_invocation *call,
                                          rl_error *err);
/* Opens that store, making it if need be, and starts its upkeep, whose failures are reported on
 * stderr. Warns of a doubtful file system. */
RL_MUST_CHECK rl_status rl_cli_open_store(rl_store **out, const rl_invocation *call,
                                          rl_store_options options, rl_error *err);

#endif
