#include "backplane/intake.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_ABSENT = 1024,
    UNSURE_BYTES = 8 << 20, /* more than one turn of the loop can commit */
    FLOOD_SECONDS = 100,    /* of its limit that a publisher may send at once */
    CROWDED_EVENTS = 100,
};

typedef struct rl_event_source {
    TAILQ_ENTRY(rl_event_source) link;
    uint64_t id, serial;
    char user[RL_LONGEST_EVENT_LABEL + 1]; /* an id is no secret, so it counts only with this */
    size_t connections;
    rl_allowance events;
    size_t while_crowded;
} rl_event_source;

static void forget(rl_sources *sources, rl_event_source *source) {
    TAILQ_REMOVE(&sources->latest_first, source, link);
    sources->absent--;
    free(source);
}

static rl_event_source *source_of(rl_sources *sources, uint64_t id, const char *user) {
    rl_event_source *source = TAILQ_FIRST(&sources->latest_first), *stalest = NULL;
    for (; source && (source->id != id || !rl_equal(source->user, user));
         source = TAILQ_NEXT(source, link))
        stalest = source->connections ? stalest : source;
    if (source) {
        TAILQ_REMOVE(&sources->latest_first, source, link);
    } else if ((source = calloc(1, sizeof *source))) {
        source->id = id;
        snprintf(source->user, sizeof source->user, "%s", user);
        if (++sources->absent > MOST_ABSENT && stalest)
            forget(sources, stalest);
    }
    if (source)
        TAILQ_INSERT_HEAD(&sources->latest_first, source, link);
    return source;
}

void rl_sources_open(rl_sources *sources, const rl_tape *tape) {
    TAILQ_INIT(&sources->latest_first);
    rl_tape_cursor cursor = {.place = tape->last};
    for (size_t i = tape->count, bytes = 0; i > 0 && bytes < UNSURE_BYTES; i--) {
        bytes += tape->reels[i - 1].length;
        cursor.place = tape->reels[i - 1].after;
    }
    for (rl_event event; rl_tape_read(&event, NULL, tape, &cursor);) {
        rl_event_source *source =
            event.is_foreign ? NULL : source_of(sources, event.publisher, event.user);
        if (source && source->serial < event.serial)
            source->serial = event.serial;
    }
}

void rl_sources_close(rl_sources *sources) {
    for (rl_event_source *source = TAILQ_FIRST(&sources->latest_first), *next; source;
         source = next) {
        next = TAILQ_NEXT(source, link);
        free(source);
    }
}

void rl_intake_open(rl_client *c, rl_sources *sources, uint64_t publisher) {
    c->source = source_of(sources, publisher, c->user->name);
    if (!c->source) {
        rl_client_refuse(c, "it is out of memory");
        return;
    }
    sources->absent -= !c->source->connections++;
    c->role = RL_PUBLISHER;
}

void rl_intake_close(rl_client *c, rl_sources *sources) {
    if (!c->source || --c->source->connections)
        return;
    sources->absent++;
    if (c->has_said_bye)
        forget(sources, c->source);
}

static bool is_quenched(const rl_backplane_options *options, const rl_event *event) {
    RL_EACH (wanted, options->quenched)
        if (rl_subscription_matches(wanted, event))
            return true;
    return event->may_quench;
}

void rl_intake_take(rl_client *c, const rl_frame *frame, int64_t now_us) {
    const rl_backplane_options *options = c->hub->options;
    rl_event_source *source = c->source;
    rl_event event;
    rl_error err;
    if (!rl_event_read(&event, frame)) {
        rl_client_refuse(c, "an event's fields do not fit its frame");
        return;
    }
    event.node = *event.node ? event.node : options->node;
    event.address = c->address;
    event.user = c->user->name;
    event.reporter = options->node;
    event.accepted_us = rl_time_now();
    event.publisher = source->id;
    event.repeats = 0;
    if (rl_event_check(&event, &err) != RL_OK || rl_space_check(event.space, &err) != RL_OK) {
        rl_client_refuse(c, "%s", err.message);
        return;
    }
    c->owes_receipt = true;
    source->events.spent++;
    if (event.serial <= source->serial)
        return;
    source->serial = event.serial;
    source->while_crowded++;
    event.may_quench = is_quenched(options, &event);
    rl_quench_take(&c->hub->quench, &event, now_us);
}

/* The last quarter of the spool is for those who say little, so that one flood while the journal
 * is away silences nobody else. */
static const char *reason_to_pause(const rl_hub *hub, rl_event_source *source, int64_t now_us) {
    size_t backlog = rl_hub_backlog(hub), room = hub->options->spool_bytes;
    double limit = (double)hub->options->flood_limit;
    if (backlog < room / 4 * 3)
        source->while_crowded = 0;
    if (backlog >= room || source->while_crowded >= CROWDED_EVENTS)
        return "its spool is full of events that the journal has yet to take";
    if (rl_allowance_left(&source->events, FLOOD_SECONDS * limit, limit, now_us) < 0)
        return "this publisher has flooded it";
    return NULL;
}

void rl_intake_settle(rl_client *c, int64_t now_us) {
    const char *pause = reason_to_pause(c->hub, c->source, now_us);
    c->owes_receipt |= pause != c->pause;
    c->pause = pause;
    if (rl_client_flush(c) && c->owes_receipt) {
        rl_message_write(&c->out, (rl_message){RL_FRAME_ACCEPTED, .first = c->source->serial});
        if (pause)
            rl_message_write(&c->out, (rl_message){RL_FRAME_PAUSED, .text = rl_slice_of(pause)});
        c->owes_receipt = false;
        rl_client_flush(c);
    }
    rl_client_await(c, c->owes_receipt);
}
