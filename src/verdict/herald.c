/* The store and the agent each have a queue, so that trouble with one does not delay the other. */
#include "base/thread.h"
#include "base/user.h"
#include "record/verdicts.h"
#include "verdict/storing.h"
#include "verdict/words.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

struct rl_herald {
    rl_arena arena; /* which it lives in */
    rl_herald_options options;
    pthread_mutex_t saying;
    char host[RL_LONGEST_EVENT_LABEL + 1];
    uint64_t origin;
    atomic_uint_fast64_t told;
    rl_event_queue *to_store, *to_agent; /* either may be NULL */
};

static void say_in_turn(void *context, const char *line) {
    rl_herald *herald = context;
    pthread_mutex_lock(&herald->saying);
    herald->options.say(herald->options.context, line);
    pthread_mutex_unlock(&herald->saying);
}

rl_status rl_herald_open(rl_herald **out, const rl_herald_options *options, rl_error *err) {
    char self[RL_USER_NAME_SIZE];
    rl_user_name(self, geteuid());
    rl_arena arena = {0};
    rl_herald *herald = RL_NEW(&arena, rl_herald);
    *herald = (rl_herald){arena, *options, PTHREAD_MUTEX_INITIALIZER,
                          .origin = rl_verdict_origin(rl_random_id(), self)};
    /* An agent may know this node by a better name, and gives that to an event which has none. But
     * a row that is stored from here must have the same name as the one that is recorded. */
    if (options->node)
        snprintf(herald->host, sizeof herald->host, "%s", options->node);
    else if (options->store)
        rl_host_name(herald->host);
    rl_queue_voice voice = {options->say ? say_in_turn : NULL, herald};
    rl_status status = RL_OK;
    if (options->publishes)
        status = rl_event_queue_to_agent(&herald->to_agent, options->socket, voice, err);
    if (status == RL_OK && options->store)
        status = rl_verdict_queue_to_store(&herald->to_store, options->store, voice, err);
    *out = status == RL_OK ? herald : NULL;
    if (status != RL_OK)
        rl_herald_close(herald);
    return status;
}

void rl_herald_close(rl_herald *herald) {
    if (!herald)
        return;
    rl_event_queue_close(herald->to_store);
    rl_event_queue_close(herald->to_agent);
    rl_arena_release(&herald->arena);
}

void rl_herald_tell(rl_herald *herald, const rl_verdict *verdict) {
    rl_arena scratch = {0};
    char id[RL_EVENT_ID_SIZE];
    rl_event_id(id, &(rl_event){.origin = herald->origin, .sequence = ++herald->told});
    rl_event event = rl_verdict_event(&scratch, verdict, id, herald->host);
    if (herald->to_store)
        rl_event_queue_add(herald->to_store, &event);
    if (herald->to_agent && rl_is_alarm(&event))
        rl_event_queue_add(herald->to_agent, &event);
    rl_arena_release(&scratch);
}
