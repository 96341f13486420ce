/* The outlet of the commands that make events of their own: it publishes each, and prints it. */
#ifndef RL_CLI_EVENTS_CRIER_H
#define RL_CLI_EVENTS_CRIER_H

#include "alarm/bulletin.h"
#include "alarm/inquiry.h"
#include "cli/events/sender.h"

typedef struct rl_crier {
    const rl_invocation *call;
    const char *socket;
    const char *user; /* that its events bear, so that they can be told from imitations */
    bool is_dry;      /* it only prints, and needs no agent */
    rl_sender sender;
    uint64_t printed;
    rl_error refusal; /* of the last event, if it was not sent */
} rl_crier;

/* From --socket and --dry-run. */
RL_MUST_CHECK rl_status rl_crier_open(rl_crier *crier, const rl_invocation *call, rl_error *err);
rl_bulletin_sink rl_crier_outlet(rl_crier *crier);
/* Visits what its user has published in `space`, in order. */
RL_MUST_CHECK rl_status rl_crier_recall(const rl_crier *crier, const char *space, int64_t since_us,
                                        void (*visit)(void *context, const rl_event *event),
                                        void *context, rl_error *err);
/* As rl_sender_finish, and finishes stdout. */
RL_MUST_CHECK rl_status rl_crier_finish(rl_crier *crier, rl_status status, rl_error *err);

/* From --catalog, --store and the engine's options. A signal cancels its questions. */
rl_inquiry rl_events_inquiry(const rl_invocation *call);

#endif
