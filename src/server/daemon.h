/* Takes each request from libmicrohttpd through the gate and its lane, and its reply back. */
#ifndef RL_SERVER_DAEMON_H
#define RL_SERVER_DAEMON_H

#include "server/state.h"

/* Takes the listener's socket. */
RL_MUST_CHECK rl_status rl_daemon_start(rl_server *server, size_t most_connections, rl_error *err);
/* The lanes must have been closed. It need not have started. */
void rl_daemon_stop(rl_server *server);

#endif
