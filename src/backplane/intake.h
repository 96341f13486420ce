/* Accepting events from publishers, each once. All of this needs the hub's lock. */
#ifndef RL_BACKPLANE_INTAKE_H
#define RL_BACKPLANE_INTAKE_H

#include "backplane/client.h"

/* The publishers that are connected or may come back. */
typedef struct rl_sources {
    TAILQ_HEAD(rl_source_queue, rl_event_source) latest_first;
    size_t absent;
} rl_sources;

/* Learns from the tape's end which events an earlier agent may have kept but not acknowledged. */
void rl_sources_open(rl_sources *sources, const rl_tape *tape);
void rl_sources_close(rl_sources *sources);

/* The first two may refuse the client. */
void rl_intake_open(rl_client *client, rl_sources *sources, uint64_t publisher);
void rl_intake_take(rl_client *client, const rl_frame *frame, int64_t now_us);
void rl_intake_close(rl_client *client, rl_sources *sources);

/* Once its events are committed: acknowledges them, and pauses or resumes the publisher. */
void rl_intake_settle(rl_client *client, int64_t now_us);

#endif
