/* Planning and running a question for a request's caller, within the server's limits. For handlers
 * in the lane of questions. Each function that gives NULL or false has refused the request, but for
 * the first. */
#ifndef RL_SERVER_ASKING_H
#define RL_SERVER_ASKING_H

#include "engine/engine.h"
#include "server/request.h"

/* Whether to go on: the client is still there, and has time left. For any thread. */
bool rl_asking_is_wanted(const rl_request *request);
/* Adds a request that has ended to the server's figures. */
void rl_asking_count(const rl_request *request);
/* The content is an rl_catalog. The caller gives it back. */
rl_edition *rl_asking_catalog(rl_request *request);
/* Borrows from the request. */
rl_principal rl_asking_principal(rl_request *request);
rl_engine_options rl_asking_options(rl_request *request);
/* The caller's scope lies beneath it. A client's words must have come through rl_asked_read. */
rl_plan *rl_asking_plan(rl_request *request, rl_strings words);
/* To be destroyed before the handler returns. */
rl_answer *rl_asking_run(rl_request *request, rl_plan *plan);
/* As rl_engine_rehearse, in the request's arena. */
bool rl_asking_rehearse(const char **sql, rl_request *request, rl_plan *plan);
/* Whether the engine, or the reading of an answer, succeeded. */
bool rl_asking_check(rl_request *request, rl_status status, const rl_error *err);
/* The same, for work that may also find the question malformed or without an answer. */
bool rl_asking_check_planning(rl_request *request, rl_status status, const rl_error *err);

#endif
