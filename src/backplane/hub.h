/* What the backplane's threads share, and how events get onto its tape. */
#ifndef RL_BACKPLANE_HUB_H
#define RL_BACKPLANE_HUB_H

#include "backplane/backplane.h"
#include "backplane/quench.h"
#include "backplane/weave.h"
#include "base/thread.h"

typedef struct rl_client rl_client;

/* How far the journal has been read. */
typedef struct rl_sweep_mark {
    uint64_t message; /* 1 more than the last, or 0 if that has yet to be found */
    int64_t journal;  /* the time that it was made, which tells it from any before it */
} rl_sweep_mark;

/* All but `options`, `origin` and `address` need the lock, as do the functions after
 * rl_hub_say. Nothing that may wait for a network is done under it. */
typedef struct rl_hub {
    const rl_backplane_options *options;
    uint64_t origin; /* new at each boot, and at each start with no spool */
    char address[RL_LONGEST_EVENT_LABEL + 1];
    pthread_mutex_t gate, lock;

    rl_tape tape;
    rl_bytes record;          /* the events that have yet to be committed */
    uint64_t born, last;      /* the places that this origin began after, and that it last gave */
    uint64_t last_own;        /* of an event that was accepted here */
    uint64_t sent, journaled; /* every such event up to these has gone directly, and is kept */
    uint64_t last_recorded;
    uint64_t accepted, received; /* how many from here and from elsewhere, since the start */
    bool is_on_disk;
    bool owes_journal; /* it has NATS, or an earlier agent left events for the journal */

    rl_quench quench;
    rl_interests interests;
    rl_weave weave;
    rl_sweep_mark swept;

    int poller; /* epoll */
    LIST_HEAD(, rl_client) followers;
    uint64_t turn;        /* how often they have been advanced */
    struct rl_link *link; /* NULL with no NATS */
} rl_hub;

/* The hub is zero. It is ready for rl_state_load. */
void rl_hub_open(rl_hub *hub, const rl_backplane_options *options);
void rl_hub_close(rl_hub *hub);

/* It is fair, so that a flood on one thread does not keep the others out. */
void rl_hub_lock(rl_hub *hub);
void rl_hub_unlock(rl_hub *hub);
RL_PRINTF(2, 3) void rl_hub_say(const rl_hub *hub, const char *format, ...);

/* For rl_quench: adds an event to the record, as this node's. */
void rl_hub_add_own(void *context, const rl_event *event);
/* Puts the record on the tape, and makes room there. Nobody is sent anything yet. */
void rl_hub_commit(rl_hub *hub);

/* Fills in all that an agent's own event lacks but its name, severity and payload. */
void rl_hub_sign(rl_event *event, const rl_hub *hub);
/* Signs, commits and delivers one. */
void rl_hub_announce(rl_hub *hub, rl_event event);

/* The bytes of the tape that cannot be dropped until the journal has them. */
size_t rl_hub_backlog(const rl_hub *hub);

#endif
