#include "backplane/hub.h"

#include "backplane/link.h"
#include "backplane/outlet.h"
#include "backplane/state.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Of memory, for a tape that nobody is behind on. */
enum { HISTORY_BYTES = 2 << 20 };

void rl_hub_lock(rl_hub *hub) {
    pthread_mutex_lock(&hub->gate);
    pthread_mutex_lock(&hub->lock);
    pthread_mutex_unlock(&hub->gate);
}

void rl_hub_unlock(rl_hub *hub) {
    pthread_mutex_unlock(&hub->lock);
}

void rl_hub_say(const rl_hub *hub, const char *format, ...) {
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    hub->options->say(line);
}

static void add(rl_hub *hub, const rl_event *event) {
    rl_event_write(&hub->record, event);
    hub->last_recorded = event->place;
    if (hub->record.length >= RL_TAPE_RECORD_BYTES || hub->record.length >= hub->tape.reel_bytes)
        rl_hub_commit(hub);
}

void rl_hub_add_own(void *context, const rl_event *event) {
    rl_hub *hub = context;
    if (hub->link && hub->journaled >= hub->last_own)
        hub->journaled = hub->last;
    if (hub->sent >= hub->last_own)
        hub->sent = hub->last;
    rl_event own = *event;
    own.origin = hub->origin;
    own.sequence = own.place = hub->last_own = ++hub->last;
    own.is_foreign = false;
    hub->accepted++;
    add(hub, &own);
}

static void add_foreign(void *context, const rl_event *event) {
    rl_hub *hub = context;
    rl_event foreign = *event;
    foreign.place = ++hub->last;
    foreign.is_foreign = true;
    hub->received++;
    add(hub, &foreign);
}

size_t rl_hub_backlog(const rl_hub *hub) {
    return hub->link && hub->journaled < hub->last_own
               ? rl_tape_bytes_after(&hub->tape, hub->journaled)
               : 0;
}

static void make_room(rl_hub *hub) {
    rl_tape *tape = &hub->tape;
    while (tape->count > 1) {
        uint64_t last = tape->reels->last;
        bool is_full = tape->bytes > hub->options->spool_bytes;
        bool is_spare = tape->folder < 0 && tape->bytes > HISTORY_BYTES;
        if ((!is_full && (!is_spare || rl_outlets_lag(hub, last))) ||
            rl_hub_backlog(hub) == tape->bytes)
            return;
        rl_outlets_skip(hub, last);
        rl_tape_drop_oldest(tape);
    }
}

/* Clients keep whatever has not been acknowledged, so ending here loses nothing, whereas going on
 * would acknowledge events that are nowhere. */
static void give_up(const rl_hub *hub) {
    rl_hub_say(hub, "error: cannot keep events, even in memory: %s", strerror(errno));
    _exit(EXIT_FAILURE);
}

void rl_hub_commit(rl_hub *hub) {
    rl_tape *tape = &hub->tape;
    if (hub->record.is_torn)
        give_up(hub);
    if (!hub->record.length)
        return;
    bool has_own = hub->last_own > tape->last;
    if (!rl_tape_append(tape, rl_bytes_from(&hub->record, 0), hub->last_recorded))
        give_up(hub);
    hub->record.length = 0;
    if (tape->disk_error && hub->is_on_disk) {
        rl_hub_say(hub, "cannot write to the spool '%s', so events wait in memory: %s",
                   hub->options->spool, strerror(tape->disk_error));
        rl_state_save(hub, &(uint64_t){0});
    }
    hub->is_on_disk = !tape->disk_error;
    if (has_own && hub->link)
        rl_link_send(hub->link);
    make_room(hub);
}

void rl_hub_sign(rl_event *event, const rl_hub *hub) {
    event->space = RL_AGENT_SPACE;
    event->job = event->started = event->user = "";
    event->client = "racklens-agent";
    event->node = event->node ? event->node : hub->options->node;
    event->reporter = hub->options->node;
    event->address = hub->address;
    event->pid = (uint32_t)getpid();
    event->accepted_us = rl_time_now();
    event->time_us = event->time_us ? event->time_us : event->accepted_us;
}

void rl_hub_announce(rl_hub *hub, rl_event event) {
    rl_hub_sign(&event, hub);
    rl_hub_add_own(hub, &event);
    rl_hub_commit(hub);
    rl_outlets_advance(hub);
}

void rl_hub_open(rl_hub *hub, const rl_backplane_options *options) {
    hub->options = options;
    pthread_mutex_init(&hub->gate, NULL);
    pthread_mutex_init(&hub->lock, NULL);
    hub->poller = hub->tape.folder = -1;
    hub->is_on_disk = true;
    hub->weave = (rl_weave){.interests = &hub->interests, .pass = add_foreign, .context = hub};
    hub->quench =
        (rl_quench){.window_us = options->quench_us, .pass = rl_hub_add_own, .context = hub};
    rl_quench_open(&hub->quench);
}

void rl_hub_close(rl_hub *hub) {
    rl_weave_release(&hub->weave);
    rl_interests_prune(&hub->interests, RL_NEVER);
    rl_bytes_release(&hub->record);
    rl_tape_close(&hub->tape);
    if (hub->tape.folder >= 0)
        close(hub->tape.folder);
    if (hub->poller >= 0)
        close(hub->poller);
    pthread_mutex_destroy(&hub->gate);
    pthread_mutex_destroy(&hub->lock);
}
