/* A client's end of the socket. */
#ifndef RL_STAGE_CONNECTION_H
#define RL_STAGE_CONNECTION_H

#include "stage/protocol.h"

struct rl_stage {
    int socket;          /* -1 once the service is lost */
    int buffer;          /* that the last reply lent, or -1 */
    int64_t patience_us; /* that is left for the reply which is owed; 0 if none is */
    pid_t owner;
    struct sockaddr_un address;
};

/* Any time-out below 0 is for ever. */
int64_t rl_stage_deadline(int timeout_ms);

/* Gives back the buffer, and asks until the answer is not RL_ERR_TIMEOUT or the deadline is past.
 * The service's refusal is a failure. With a deadline of 0 the call has no time-out: it asks once,
 * and waits for the reply until the service counts as lost. */
RL_MUST_CHECK rl_status rl_stage_ask(rl_stage_reply *out, rl_stage *stage,
                                     rl_stage_request *request, int64_t deadline_us, rl_error *err);

#endif
