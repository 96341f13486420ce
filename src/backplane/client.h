/* One connection to the agent. All of this needs the hub's lock. */
#ifndef RL_BACKPLANE_CLIENT_H
#define RL_BACKPLANE_CLIENT_H

#include "backplane/hub.h"

typedef struct rl_user {
    LIST_ENTRY(rl_user) link;
    uint32_t uid; /* or RL_REMOTE_UID */
    char name[RL_LONGEST_EVENT_LABEL + 1];
    int64_t look_up_us;         /* when its name may next be asked for, while that is a number */
    struct rl_look_up *look_up; /* that has yet to end, or NULL */
    size_t connections, subscriptions;
    uint64_t turn; /* the hub's, when its clients last caught up on the tape */
    size_t effort; /* that they took in that turn */
} rl_user;

#define RL_REMOTE_UID UINT32_MAX

/* So many at once, and then so many a second. Zero is full. */
typedef struct rl_allowance {
    double spent;
    int64_t as_of_us;
} rl_allowance;

/* What is left of it, which is negative if it is overspent. */
double rl_allowance_left(rl_allowance *allowance, double at_once, double a_second, int64_t now_us);

typedef enum rl_role {
    RL_STRANGER, /* has yet to say HELLO */
    RL_GUEST,
    RL_PUBLISHER,
    RL_FOLLOWER, /* of the tape: a subscriber, or a reader of its history */
    RL_LEAVING,  /* is closed after this turn */
} rl_role;

struct rl_client {
    LIST_ENTRY(rl_client) link, as_follower;
    rl_hub *hub;
    int socket;
    uint32_t awaited; /* epoll's events */
    rl_role role;
    rl_user *user;
    char address[RL_LONGEST_EVENT_LABEL + 1];
    int64_t came_us;
    bool has_said_bye, is_deaf;
    rl_bytes in, out; /* the start of a frame; what the socket had no room for */
    rl_allowance requests;

    struct rl_event_source *source; /* a publisher's */
    bool owes_receipt;
    const char *pause; /* why it is not being read, or NULL */

    struct rl_outlet *outlet; /* a follower's */
};

/* Sends what it can of `out`, and gives true if that was all. A client that has gone is deaf from
 * then on, but what it sent before is still read. */
bool rl_client_flush(rl_client *client);
/* Has the hub's loop call on it for input, unless it is paused, and for room if it `has_more`. */
void rl_client_await(rl_client *client, bool has_more);
/* Tells it why, and has it closed. */
RL_PRINTF(2, 3) void rl_client_refuse(rl_client *client, const char *format, ...);

#endif
