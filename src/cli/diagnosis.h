/* A diagnosis, which comes as JSON from here or from a server, as text for people. */
#ifndef RL_CLI_DIAGNOSIS_H
#define RL_CLI_DIAGNOSIS_H

#include "cli/command.h"

#include <jansson.h>
#include <stdio.h>

RL_MUST_CHECK rl_status rl_show_diagnosis(const rl_invocation *call, FILE *file,
                                          const json_t *diagnosis, rl_error *err);

#endif
