/* One client's requests, and their answers. It knows nothing of the socket. */
#ifndef RL_DEPOT_VISIT_H
#define RL_DEPOT_VISIT_H

#include "depot/checks.h"

/* What a client has in hand from one request to the next. */
typedef struct rl_loan {
    rl_variable *variable; /* NULL if nothing */
    int64_t number;
    uint64_t serial;
    rl_lot lot;
    bool is_for_put;
} rl_loan;

/* Set the first two, and leave the rest zero. */
typedef struct rl_visit {
    rl_version_shelf *shelf;
    rl_checks *checks;
    char job[RL_STAGE_JOB_SIZE];
    rl_loan loan;
} rl_visit;

/* Returns the descriptor to send with the reply, which is borrowed, or -1. A reply of
 * RL_ERR_TIMEOUT is what to say if nothing changes: the request may be answered again until then.
 */
int rl_visit_answer(rl_stage_reply *out, rl_visit *visit, const rl_stage_request *request);
/* A put under way leaves nothing. */
void rl_visit_end(rl_visit *visit);

#endif
