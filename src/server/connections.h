/* Deadlines for connections, and the thread that hangs up on those that miss them. A deadline is
 * for a whole phase, so a client gains nothing by sending a byte now and then. When connections or
 * memory run short the deadlines shrink, and the slowest clients make way. */
#ifndef RL_SERVER_CONNECTIONS_H
#define RL_SERVER_CONNECTIONS_H

#include "server/buffer.h"

typedef struct rl_connections rl_connections;
typedef struct rl_connection rl_connection;

enum { RL_MOST_LINGERING = 128 };

typedef enum rl_phase {
    RL_PHASE_STRANGER, /* it has shown no token */
    RL_PHASE_IDLE,     /* until the head of its next request is whole */
    RL_PHASE_RECEIVING,
    RL_PHASE_SENDING,
    RL_PHASE_WORKING, /* no deadline: it waits for us */
} rl_phase;

/* The budgets are only read. */
RL_MUST_CHECK rl_status rl_connections_create(rl_connections **out, size_t most,
                                              const rl_budget *writes, const rl_budget *answers,
                                              rl_error *err);
/* All must have been removed. Accepts NULL. */
void rl_connections_destroy(rl_connections *all);
size_t rl_connections_count(rl_connections *all);
/* Waits, for a second at most, until every reply has been sent. */
void rl_connections_settle(rl_connections *all);

/* A stranger. NULL if there is no memory. */
rl_connection *rl_connection_add(rl_connections *all, int socket);
/* Starts the phase's clock. */
void rl_connection_enter(rl_connection *connection, rl_phase phase);
/* Says that the client was refused with its body unread. Closing on unread bytes resets a
 * connection, which would destroy the refusal, so they will be read and dropped for a while. */
void rl_connection_linger(rl_connection *connection);
/* Before its socket is closed. Accepts NULL. */
void rl_connection_remove(rl_connection *connection);

#endif
