/* Turns repeats of one symptom into the first event and a counted summary.
 *
 * A source is a user, job, node, client and space, and a symptom is a name, severity and payload
 * from one source. A source's summaries go out in the order of their last repeats, and before its
 * next event that is no repeat. So whatever it said last is also heard last. */
#ifndef RL_BACKPLANE_QUENCH_H
#define RL_BACKPLANE_QUENCH_H

#include "event/wire.h"

#include <sys/queue.h>

enum { RL_MOST_SYMPTOMS = 1024 }; /* at once; any more pass as they are */

/* Set the first three, and call rl_quench_open. */
typedef struct rl_quench {
    int64_t window_us;
    void (*pass)(void *context, const rl_event *event);
    void *context;

    TAILQ_HEAD(, rl_quenched_symptom) by_end, by_last_repeat;
    LIST_HEAD(, rl_quenched_symptom) buckets[RL_MOST_SYMPTOMS / 4];
    size_t count;
    uint64_t quenched; /* in all */
} rl_quench;

void rl_quench_open(rl_quench *quench);
/* Passes every summary that is due or not, and frees all. */
void rl_quench_close(rl_quench *quench);

/* Passes `event` on unless it is a repeat, which only one with `may_quench` can be. */
void rl_quench_take(rl_quench *quench, const rl_event *event, int64_t now_us);
/* Passes the summaries that are due. Returns when to call it next, or RL_NEVER. */
int64_t rl_quench_advance(rl_quench *quench, int64_t now_us);

#endif
