#include "backplane/link/replies.h"

#include "event/event.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void rl_replies_open(rl_replies *r) {
    *r = (rl_replies){.inbox = rl_random_id()};
    pthread_mutex_init(&r->lock, NULL);
    rl_steady_cond_init(&r->changed);
}

void rl_replies_close(rl_replies *r) {
    pthread_mutex_destroy(&r->lock);
    pthread_cond_destroy(&r->changed);
}

char *rl_replies_inbox(char out[RL_INBOX_SIZE], const rl_replies *r, uint64_t request) {
    int length = snprintf(out, RL_INBOX_SIZE, "_INBOX.%jx.*", (uintmax_t)r->inbox) - 1;
    if (request)
        snprintf(out + length, RL_INBOX_SIZE - (size_t)length, "%ju", (uintmax_t)request);
    return out;
}

void rl_nats_call_begin(rl_nats_call *call, rl_replies *r) {
    pthread_mutex_lock(&r->lock);
    call->first = r->requests + 1;
    r->requests += call->count;
    LIST_INSERT_HEAD(&r->calls, call, link);
    pthread_mutex_unlock(&r->lock);
}

rl_status rl_nats_call_await(rl_nats_call *call, rl_replies *r, int64_t deadline_us) {
    pthread_mutex_lock(&r->lock);
    while (call->status == RL_OK && call->answered < call->count &&
           rl_steady_cond_wait(&r->changed, &r->lock, deadline_us))
        continue;
    LIST_REMOVE(call, link);
    pthread_mutex_unlock(&r->lock);
    return call->answered == call->count ? RL_OK : call->status ? call->status : RL_ERR_SYSTEM;
}

/* A reply may come late, or twice if two servers each think that they lead. */
void rl_replies_take(rl_replies *r, const char *inbox, rl_slice reply) {
    uint64_t request = strtoull(strrchr(inbox, '.') + 1, NULL, 10);
    pthread_mutex_lock(&r->lock);
    rl_nats_call *call;
    LIST_FOREACH (call, &r->calls, link) {
        uint64_t i = request - call->first;
        if (i >= call->count || call->replies[i].data)
            continue;
        if (reply.length)
            call->replies[i] = (rl_slice){rl_copy(call->arena, reply), reply.length};
        else
            call->status = RL_ERR_NO_ANSWER;
        if (!reply.length || ++call->answered == call->count)
            pthread_cond_broadcast(&r->changed);
    }
    pthread_mutex_unlock(&r->lock);
}

void rl_replies_abandon(rl_replies *r) {
    pthread_mutex_lock(&r->lock);
    rl_nats_call *call;
    LIST_FOREACH (call, &r->calls, link)
        call->status = RL_ERR_CANCELLED;
    pthread_cond_broadcast(&r->changed);
    pthread_mutex_unlock(&r->lock);
}
