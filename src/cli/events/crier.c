#include "cli/events/crier.h"

#include "base/user.h"
#include "cli/arguments.h"
#include "cli/diagnostic.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "event/history.h"

#include <unistd.h>

/* An agent on another host knows us by our token, so it is the agent that says who we are. */
rl_status rl_crier_open(rl_crier *crier, const rl_invocation *call, rl_error *err) {
    char *self = rl_arena_reserve(call->arena, RL_USER_NAME_SIZE);
    rl_user_name(self, geteuid());
    *crier = (rl_crier){call, rl_events_socket(call), self,
                        .is_dry = rl_own_argument(call, "--dry-run") != NULL};
    if (crier->is_dry)
        return RL_OK;
    rl_event state = {0};
    rl_status status = rl_agent_state(&state.details, call->arena, crier->socket, err);
    if (status != RL_OK)
        return status;
    if (rl_detail_named(&state, "user"))
        crier->user = rl_detail_named(&state, "user");
    return rl_sender_open(&crier->sender, call, crier->socket, err);
}

static rl_status print(rl_crier *crier, rl_event event, rl_error *err) {
    const char **absent[] = {&event.job, &event.node, &event.started, &event.address,
                             &event.reporter};
    for (size_t i = 0; i < RL_COUNT_OF(absent); i++)
        *absent[i] = *absent[i] ? *absent[i] : "";
    event.user = crier->user;
    event.sequence = ++crier->printed; /* only the agent knows its real identity */
    return rl_events_print(crier->call, &event, err);
}

/* Once an event is published, it matters little whether anybody reads of it. */
static bool cry(void *context, const rl_event *event) {
    rl_crier *crier = context;
    bool was_refused = crier->refusal.status != RL_OK;
    rl_status status = crier->is_dry
                           ? print(crier, *event, &crier->refusal)
                           : rl_publisher_send(crier->sender.publisher, event, &crier->refusal);
    crier->refusal.status = status;
    if (!crier->is_dry && status == RL_OK)
        print(crier, *event, NULL);
    else if (!crier->is_dry && !was_refused)
        rl_cli_warn(crier->call, "%s waits: %s", event->name, crier->refusal.message);
    return status == RL_OK;
}

rl_bulletin_sink rl_crier_outlet(rl_crier *crier) {
    return (rl_bulletin_sink){cry, crier};
}

typedef struct memory {
    const char *user;
    void (*visit)(void *context, const rl_event *event);
    void *context;
} memory;

static bool visit_own(void *context, const rl_event *event) {
    const memory *m = context;
    if (rl_equal(event->user, m->user))
        m->visit(m->context, event);
    return true;
}

rl_status rl_crier_recall(const rl_crier *crier, const char *space, int64_t since_us,
                          void (*visit)(void *context, const rl_event *event), void *context,
                          rl_error *err) {
    rl_subscription wanted;
    const char *text = rl_format(crier->call->arena, "event_space=%s", space);
    if (rl_subscription_parse(&wanted, rl_slice_of(text), err) != RL_SUBSCRIPTION_OK)
        return RL_ERR_INPUT;
    rl_status status = rl_history_read(crier->socket, &wanted, since_us, rl_signals_flag(),
                                       visit_own, &(memory){crier->user, visit, context}, err);
    return status == RL_ERR_CANCELLED ? RL_OK : status;
}

rl_status rl_crier_finish(rl_crier *crier, rl_status status, rl_error *err) {
    if (status == RL_OK && crier->refusal.status != RL_OK) {
        *err = crier->refusal;
        status = err->status;
    }
    status = rl_sender_finish(&crier->sender, status, err);
    return rl_stdout_finish(status, err);
}

rl_inquiry rl_events_inquiry(const rl_invocation *call) {
    return (rl_inquiry){call->store,
                        call->catalog,
                        {.threads = call->threads, .memory = call->memory},
                        rl_signals_flag()};
}
