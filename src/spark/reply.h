/* Reading what a Spark Connect server sends. Nothing here trusts it to be well formed, and slices
 * that are given out are borrowed from the input. */
#ifndef RL_SPARK_REPLY_H
#define RL_SPARK_REPLY_H

#include "base/text.h"

enum {
    RL_GRPC_OK = 0,
    RL_GRPC_UNKNOWN = 2,
    RL_GRPC_DENIED = 7,
    RL_GRPC_INTERNAL = 13,
    RL_GRPC_UNAUTHENTICATED = 16
};

/* A call has succeeded only if it has a status, which comes last. */
typedef struct rl_grpc_outcome {
    bool has_status;
    int status;
    const char *message; /* its first line; NULL if there is none */
} rl_grpc_outcome;

/* Takes in one line of a reply's headers or trailers. */
void rl_reply_header(rl_grpc_outcome *outcome, rl_arena *arena, rl_slice line);

/* These take the body of a reply, and give false if it is malformed. */

/* From the reply to Config, the server's own name for the session. */
bool rl_reply_session(rl_slice *out, rl_slice body);
/* From the reply to ExecutePlan for one column of text, the one cell; `data` is NULL for no row. */
bool rl_reply_cell(rl_slice *out, rl_slice body);

#endif
