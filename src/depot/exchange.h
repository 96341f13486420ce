/* One request while it is answered, and the refusals that several verbs share. */
#ifndef RL_DEPOT_EXCHANGE_H
#define RL_DEPOT_EXCHANGE_H

#include "depot/visit.h"

#include <inttypes.h>

#define RL_VERSION_OF "version %" PRId64 " of '%s'"

typedef struct rl_exchange {
    rl_visit *visit;
    rl_version_shelf *shelf;
    const rl_stage_request *request;
    rl_stage_reply *reply;
    rl_variable *variable; /* that the request names */
    rl_loan returned;      /* by this request */
} rl_exchange;

/* Of the request's values. */
RL_MUST_CHECK rl_status rl_exchange_type(rl_field_type *out, const rl_exchange *x, rl_error *err);

/* In these `version` is the one that the request names, or NULL if the shelf has none. */
bool rl_exchange_is_gone(const rl_exchange *x, const rl_version *version);
rl_status rl_refuse_gone(const rl_exchange *x, rl_status status, rl_error *err);
/* With RL_ERR_TIMEOUT, and what is still lacking. */
rl_status rl_refuse_for_now(const rl_exchange *x, const rl_version *version, rl_error *err);
rl_status rl_refuse_suspect(const rl_exchange *x, const rl_version *version, rl_error *err);

#endif
