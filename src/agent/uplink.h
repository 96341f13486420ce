/* Writes line protocol to a server, and says what to make of its reply. */
#ifndef RL_AGENT_UPLINK_H
#define RL_AGENT_UPLINK_H

#include "base/text.h"

#include <stdatomic.h>
#include <stdint.h>

/* The strings must outlast the uplink. */
typedef struct rl_uplink_options {
    const char *server;
    const char *token_file; /* NULL for $RACKLENS_TOKEN */
    const char *ca_file;    /* or NULL */
} rl_uplink_options;

typedef enum rl_delivery {
    RL_STORED,
    RL_MALFORMED, /* the sound lines were stored, and the rest never would be */
    RL_TOO_MUCH,
    RL_PAST_LIMIT,      /* of the store's tables, columns or series; nothing was stored */
    RL_FORBIDDEN_WRITE, /* as when the token is not for the node; nothing was stored */
    RL_NOT_NOW,
} rl_delivery;

typedef struct rl_outcome {
    rl_delivery verdict;
    int http_status; /* 0 if there was no reply */
    int64_t retry_after_us;
    rl_error reason; /* unless they were stored */
} rl_outcome;

/* One thread at a time. */
typedef struct rl_uplink rl_uplink;

/* Contacts nothing. A write gives up soon after `*is_cancelled` is set. */
RL_MUST_CHECK rl_status rl_uplink_create(rl_uplink **out, const rl_uplink_options *options,
                                         atomic_bool *is_cancelled, rl_error *err);
/* Accepts NULL. */
void rl_uplink_destroy(rl_uplink *uplink);

void rl_uplink_write(rl_outcome *out, rl_uplink *uplink, rl_slice lines);

#endif
