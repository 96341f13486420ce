/* gRPC calls over libcurl, several at once and none blocking. */
#ifndef RL_SPARK_CHANNEL_H
#define RL_SPARK_CHANNEL_H

#include "spark/reply.h"
#include "spark/server.h"

typedef struct rl_channel rl_channel;

typedef struct rl_rpc {
    rl_arena arena; /* holds the call */
    bool is_done;
    size_t bytes_heard; /* so far */
    rl_grpc_outcome outcome;
    rl_text body;
    /* Once it is done, if it has no outcome: */
    const char *fault;
    bool is_unverified; /* the fault is the server's certificate */
} rl_rpc;

/* Contacts nothing. `server` is borrowed. */
RL_MUST_CHECK rl_status rl_channel_create(rl_channel **out, const rl_spark_server *server,
                                          rl_error *err);
/* Its calls must have been ended. Accepts NULL. */
void rl_channel_destroy(rl_channel *channel);

/* A call that cannot begin is done at once, with a fault. `request` is copied. */
rl_rpc *rl_rpc_begin(rl_channel *channel, const char *method, rl_slice request);
/* Moves every call along, and waits a twentieth of a second at most. */
void rl_channel_advance(rl_channel *channel);
/* Hangs up, if the call is not done, and frees it. Accepts NULL. */
void rl_rpc_end(rl_rpc *rpc);

#endif
