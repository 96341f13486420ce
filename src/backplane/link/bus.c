#include "backplane/link/bus.h"

#include "backplane/link/credentials.h"
#include "backplane/link/replies.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RETRY_US RL_SECOND_US

/* A frozen server is left after three pings. What overflows a subscription, the journal brings. */
enum {
    PING_MS = 1000,
    PINGS_OUT = 2,
    PATIENCE_MS = 2000,
    RECONNECT_MS = 250,
    PENDING_MESSAGES = 16384,
    PENDING_BYTES = 8 << 20,
    WORDS_SIZE = 320,
};

/* libnats 3.4 reads a message's subscription after letting go of the lock that keeps that alive. So
 * one that has ended is freed only after the reading thread has moved on, as a flush shows, or
 * ended.
 */
typedef struct subject {
    LIST_ENTRY(subject) link;
    const rl_bus_listener *listener; /* NULL for the inbox */
    bool has_ended;
    natsSubscription *subscription; /* or NULL */
    char name[];
} subject;

struct rl_bus {
    const rl_hub *hub;
    rl_bus_listener on_connect;
    natsOptions *options;
    LIST_HEAD(, subject) subjects;
    bool has_ended_any;
    rl_replies replies;
    int64_t retry_us;
    atomic_bool is_up, is_interrupted;
    atomic_int unfinished; /* subscriptions that libnats may still have messages for */

    /* libnats moves between servers by itself, but gives up on one that refuses its credentials.
     * The maintaining thread then replaces the connection, so the others need this lock. */
    pthread_rwlock_t use;
    natsConnection *connection;

    pthread_mutex_t words_lock;
    char state[WORDS_SIZE], complaint[WORDS_SIZE];
};

/* Says it, unless it is what `latest` holds already. */
RL_PRINTF(3, 4) static void report(rl_bus *bus, char *latest, const char *format, ...) {
    char words[WORDS_SIZE];
    va_list args;
    va_start(args, format);
    vsnprintf(words, sizeof words, format, args);
    va_end(args);
    pthread_mutex_lock(&bus->words_lock);
    if (!rl_equal(words, latest) && !bus->is_interrupted)
        rl_hub_say(bus->hub, "NATS: %s", words);
    memcpy(latest, words, sizeof words);
    pthread_mutex_unlock(&bus->words_lock);
}

const char *rl_bus_describe(rl_arena *arena, rl_bus *bus) {
    pthread_mutex_lock(&bus->words_lock);
    const char *words = rl_copy(arena, rl_slice_of(*bus->state ? bus->state : "connecting"));
    pthread_mutex_unlock(&bus->words_lock);
    return words;
}

static void note_connection(natsConnection *connection, void *context) {
    rl_bus *bus = context;
    char url[256] = "";
    rl_libnats.natsConnection_GetConnectedUrl(connection, url, sizeof url);
    bus->is_up = true;
    report(bus, bus->state, "connected to %s", url);
    bus->on_connect.hear(bus->on_connect.context, (rl_slice){0});
}

static void note_disconnection(natsConnection *connection, void *context) {
    (void)connection;
    rl_bus *bus = context;
    bus->is_up = false;
    rl_replies_abandon(&bus->replies);
    report(bus, bus->state, "disconnected; events wait in the spool");
}

static void note_error(natsConnection *connection, natsSubscription *subscription,
                       natsStatus status, void *context) {
    (void)subscription;
    rl_bus *bus = context;
    const char *text = NULL;
    if (status != NATS_SLOW_CONSUMER &&
        rl_libnats.natsConnection_GetLastError(connection, &text) != NATS_OK)
        report(bus, bus->complaint, "%s", text);
}

static bool set_habits(natsOptions *o, rl_bus *bus) {
    const struct rl_libnats *n = &rl_libnats;
    return !n->natsOptions_SetName(o, "racklens-agent") && !n->natsOptions_SetSendAsap(o, true) &&
           !n->natsOptions_SetNoEcho(o, true) && !n->natsOptions_SetPingInterval(o, PING_MS) &&
           !n->natsOptions_SetMaxPingsOut(o, PINGS_OUT) &&
           !n->natsOptions_SetWriteDeadline(o, PATIENCE_MS) &&
           !n->natsOptions_SetMaxReconnect(o, -1) &&
           !n->natsOptions_SetReconnectWait(o, RECONNECT_MS) &&
           !n->natsOptions_SetReconnectBufSize(o, 1) &&
           !n->natsOptions_SetMaxPendingMsgs(o, PENDING_MESSAGES) &&
           !n->natsOptions_UseGlobalMessageDelivery(o, true) &&
           !n->natsOptions_SetErrorHandler(o, note_error, bus) &&
           !n->natsOptions_SetDisconnectedCB(o, note_disconnection, bus) &&
           !n->natsOptions_SetReconnectedCB(o, note_connection, bus);
}

/* Listening */

static rl_slice data_of(natsMsg *message) {
    return (rl_slice){rl_libnats.natsMsg_GetData(message),
                      (size_t)rl_libnats.natsMsg_GetDataLength(message)};
}

static void deliver(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                    void *context) {
    (void)connection, (void)subscription;
    const rl_bus_listener *listener = context;
    if (data_of(message).length)
        listener->hear(listener->context, data_of(message));
    rl_libnats.natsMsg_Destroy(message);
}

static void deliver_reply(natsConnection *connection, natsSubscription *subscription,
                          natsMsg *message, void *context) {
    (void)connection, (void)subscription;
    rl_replies_take(context, rl_libnats.natsMsg_GetSubject(message), data_of(message));
    rl_libnats.natsMsg_Destroy(message);
}

static void note_end(void *context) {
    ((rl_bus *)context)->unfinished--;
}

static void subscribe(rl_bus *bus, subject *s) {
    const struct rl_libnats *n = &rl_libnats;
    if (!bus->connection ||
        n->natsConnection_Subscribe(&s->subscription, bus->connection, s->name,
                                    s->listener ? deliver : deliver_reply,
                                    s->listener ? (void *)s->listener : &bus->replies) != NATS_OK)
        return;
    n->natsSubscription_SetPendingLimits(s->subscription, PENDING_MESSAGES, PENDING_BYTES);
    bus->unfinished +=
        n->natsSubscription_SetOnCompleteCB(s->subscription, note_end, bus) == NATS_OK;
}

static void add_subject(rl_bus *bus, const rl_bus_listener *listener, const char *name) {
    subject *s;
    LIST_FOREACH (s, &bus->subjects, link)
        if (!s->has_ended && rl_equal(s->name, name))
            return;
    if (!(s = calloc(1, sizeof *s + strlen(name) + 1)))
        return;
    s->listener = listener;
    memcpy(s->name, name, strlen(name));
    LIST_INSERT_HEAD(&bus->subjects, s, link);
    subscribe(bus, s);
}

/* A new subject starts before an old one ends, since it may be what takes over from it. */
void rl_bus_listen(rl_bus *bus, const rl_bus_listener *listener, rl_strings names) {
    RL_EACH (name, names)
        add_subject(bus, listener, *name);
    subject *s;
    LIST_FOREACH (s, &bus->subjects, link)
        if (s->listener == listener && !s->has_ended && !rl_strings_has(names, s->name)) {
            s->has_ended = bus->has_ended_any = true;
            if (s->subscription)
                rl_libnats.natsSubscription_Unsubscribe(s->subscription);
        }
}

static void free_ended(rl_bus *bus) {
    for (subject *s = LIST_FIRST(&bus->subjects), *next; s; s = next) {
        next = LIST_NEXT(s, link);
        if (!s->has_ended)
            continue;
        rl_libnats.natsSubscription_Destroy(s->subscription);
        LIST_REMOVE(s, link);
        free(s);
    }
    bus->has_ended_any = false;
}

/* Connecting */

static void replace_connection(rl_bus *bus, natsConnection *connection) {
    rl_libnats.natsConnection_Close(bus->connection);
    subject *s;
    LIST_FOREACH (s, &bus->subjects, link) {
        rl_libnats.natsSubscription_Destroy(s->subscription);
        s->subscription = NULL;
        s->has_ended |= !connection;
    }
    pthread_rwlock_wrlock(&bus->use);
    rl_libnats.natsConnection_Destroy(bus->connection);
    bus->connection = connection;
    pthread_rwlock_unlock(&bus->use);
    LIST_FOREACH (s, &bus->subjects, link)
        if (!s->has_ended)
            subscribe(bus, s);
    free_ended(bus);
}

static void connect_afresh(rl_bus *bus) {
    natsConnection *connection = NULL;
    natsStatus status = rl_libnats.natsConnection_Connect(&connection, bus->options);
    char cause[256];
    if (status == NATS_OK) {
        replace_connection(bus, connection);
        note_connection(connection, bus);
    } else {
        report(bus, bus->state, "cannot connect, so events wait in the spool: %s",
               rl_nats_cause(cause, status));
    }
}

void rl_bus_maintain(rl_bus *bus) {
    const struct rl_libnats *n = &rl_libnats;
    if ((bus->is_up && !bus->has_ended_any) || rl_steady_us() < bus->retry_us)
        return;
    if (n->natsConnection_Status(bus->connection) == NATS_CONN_STATUS_CLOSED)
        connect_afresh(bus);
    else if (bus->is_up && n->natsConnection_FlushTimeout(bus->connection, PATIENCE_MS) == NATS_OK)
        free_ended(bus);
    bus->retry_us = rl_steady_us() + RETRY_US;
}

rl_status rl_bus_create(rl_bus **out, const rl_hub *hub, rl_bus_listener on_connect,
                        rl_error *err) {
    *out = NULL;
    if (rl_libnats_load(err) != RL_OK)
        return RL_ERR_SYSTEM;
    rl_bus *bus = *out = calloc(1, sizeof *bus);
    if (!bus)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    bus->hub = hub;
    bus->on_connect = on_connect;
    char inbox[RL_INBOX_SIZE];
    rl_replies_open(&bus->replies);
    add_subject(bus, NULL, rl_replies_inbox(inbox, &bus->replies, 0));
    pthread_rwlock_init(&bus->use, NULL);
    pthread_mutex_init(&bus->words_lock, NULL);
    if (rl_libnats.natsOptions_Create(&bus->options) != NATS_OK || !set_habits(bus->options, bus))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "libnats failed to start");
    return rl_credentials_apply(bus->options, &hub->options->nats, err);
}

void rl_bus_interrupt(rl_bus *bus) {
    bus->is_interrupted = true;
    rl_replies_abandon(&bus->replies);
}

void rl_bus_destroy(rl_bus *bus) {
    if (!bus)
        return;
    replace_connection(bus, NULL);
    for (int waited_ms = 0; bus->unfinished > 0 && waited_ms < PATIENCE_MS; waited_ms++)
        poll(NULL, 0, 1);
    rl_libnats.natsOptions_Destroy(bus->options);
    rl_libnats.nats_CloseAndWait(10 * PATIENCE_MS);
    rl_replies_close(&bus->replies);
    pthread_rwlock_destroy(&bus->use);
    pthread_mutex_destroy(&bus->words_lock);
    free(bus);
}

/* Sending */

void rl_bus_publish(rl_bus *bus, const char *name, rl_slice message) {
    if (bus->is_up)
        rl_libnats.natsConnection_Publish(bus->connection, name, message.data, (int)message.length);
}

static bool send_request(rl_bus *bus, const rl_bus_request *request, uint64_t number) {
    const struct rl_libnats *n = &rl_libnats;
    char inbox[RL_INBOX_SIZE];
    natsMsg *message = NULL;
    pthread_rwlock_rdlock(&bus->use);
    bool is_sent =
        !n->natsMsg_Create(&message, request->subject,
                           rl_replies_inbox(inbox, &bus->replies, number), request->body.data,
                           (int)request->body.length) &&
        (!request->header || !n->natsMsgHeader_Set(message, request->header, request->value)) &&
        !n->natsConnection_PublishMsg(bus->connection, message);
    pthread_rwlock_unlock(&bus->use);
    n->natsMsg_Destroy(message);
    return is_sent;
}

rl_status rl_bus_ask(rl_slice *out, rl_arena *arena, rl_bus *bus, const rl_bus_request *requests,
                     size_t count, rl_error *err) {
    rl_nats_call call = {arena, memset(out, 0, count * sizeof *out), .count = count};
    rl_nats_call_begin(&call, &bus->replies);
    bool is_sent = bus->is_up && !bus->is_interrupted;
    for (size_t i = 0; i < count && is_sent; i++)
        is_sent = send_request(bus, &requests[i], call.first + i);
    rl_status status =
        rl_nats_call_await(&call, &bus->replies, is_sent ? rl_steady_us() + PATIENCE_MS * 1000 : 0);
    if (status == RL_ERR_NO_ANSWER)
        return rl_fail(err, status, NULL, "nothing answers for the journal");
    if (!is_sent || status == RL_ERR_CANCELLED)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "no NATS server is connected");
    return status == RL_OK ? RL_OK : rl_fail(err, status, NULL, "JetStream did not answer in time");
}
