/* The sockets that the agent listens on, and who it is that comes through them. */
#ifndef RL_BACKPLANE_DOORS_H
#define RL_BACKPLANE_DOORS_H

#include "backplane/client.h"
#include "base/socket_file.h"

typedef struct rl_door_pass {
    const char *user;
    rl_slice token;
} rl_door_pass;

typedef struct rl_doors {
    rl_arena arena;
    struct sockaddr_un address;
    int lock, local, remote; /* -1 for one that it lacks */
    RL_ARRAY(rl_door_pass) passes;
    LIST_HEAD(, rl_user) users;
} rl_doors;

/* Takes the right to the socket, and fails with RL_ERR_CANCELLED if another agent has that. Close
 * them whatever happens. */
RL_MUST_CHECK rl_status rl_doors_claim(rl_doors *doors, const rl_hub *hub, rl_error *err);
RL_MUST_CHECK rl_status rl_doors_open(rl_doors *doors, const rl_hub *hub, rl_error *err);
void rl_doors_close(rl_doors *doors);

/* Sets the user and address of a client that has just come through `door`. One from another host
 * is a user with no name until it shows a token. False if the kernel cannot say. */
bool rl_doors_identify(rl_client *client, rl_doors *doors, int door);
/* Whose token it is, or NULL. */
rl_user *rl_doors_bearer(rl_doors *doors, rl_slice token);

/* The first IPv4 address that is not loopback's, as FTB has it, or else 127.0.0.1. */
void rl_host_address(char out[RL_LONGEST_EVENT_LABEL + 1]);

#endif
