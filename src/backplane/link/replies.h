/* Brings each reply to the thread that waits for it, from one subscription that lasts as long as
 * the connection. libnats's own requests would end theirs while a reply may be coming: see bus.c.
 */
#ifndef RL_BACKPLANE_LINK_REPLIES_H
#define RL_BACKPLANE_LINK_REPLIES_H

#include "base/text.h"
#include "base/thread.h"

#include <sys/queue.h>

enum { RL_INBOX_SIZE = 64 };

/* Set the first three, and zero the rest and the replies. */
typedef struct rl_nats_call {
    rl_arena *arena;
    rl_slice *replies;
    size_t count;

    LIST_ENTRY(rl_nats_call) link;
    uint64_t first; /* the number of its first request */
    size_t answered;
    rl_status status;
} rl_nats_call;

typedef struct rl_replies {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    LIST_HEAD(, rl_nats_call) calls;
    uint64_t inbox, requests;
} rl_replies;

void rl_replies_open(rl_replies *replies);
void rl_replies_close(rl_replies *replies);
/* The subject for the reply to a request; for 0, the pattern of them all. Returns `out`. */
char *rl_replies_inbox(char out[RL_INBOX_SIZE], const rl_replies *replies, uint64_t request);

/* Each call that begins must be awaited, if only until 0. That gives RL_ERR_NO_ANSWER if nothing
 * listens, RL_ERR_CANCELLED if it was abandoned, and RL_ERR_SYSTEM at the deadline. */
void rl_nats_call_begin(rl_nats_call *call, rl_replies *replies);
rl_status rl_nats_call_await(rl_nats_call *call, rl_replies *replies, int64_t deadline_us);

/* An empty one is the server's word that nothing listens. */
void rl_replies_take(rl_replies *replies, const char *inbox, rl_slice reply);
void rl_replies_abandon(rl_replies *replies);

#endif
