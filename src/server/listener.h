/* Where the server listens, the names that it goes by, and its certificate. */
#ifndef RL_SERVER_LISTENER_H
#define RL_SERVER_LISTENER_H

#include "server/server.h"

typedef struct rl_listener {
    int socket; /* -1 if it has none, or has handed it on */
    const char *url;
    bool is_loopback;
    rl_strings names;              /* of this machine, and those that the operator gave */
    const char *certificate, *key; /* PEM text, or NULL */
} rl_listener;

RL_MUST_CHECK rl_status rl_listener_open(rl_listener *out, rl_arena *arena,
                                         const rl_server_options *options, rl_error *err);
void rl_listener_close(rl_listener *listener);

#endif
