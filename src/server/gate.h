/* What a request must pass before its body is read: Host, Origin, route, token and right. */
#ifndef RL_SERVER_GATE_H
#define RL_SERVER_GATE_H

#include "server/request.h"

/* Sets the route and the caller, or refuses the request. */
bool rl_gate_admit(rl_request *request, const char *method);

#endif
