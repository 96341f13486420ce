#include "depot/depot.h"

#include "base/thread.h"
#include "depot/door.h"
#include "depot/visit.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_CLIENTS = 4096,
    MOST_BUFFERS = 50000, /* each is a mapping, of which Linux allows 65,530 */
    DOOR_REST_US = 100000,
};

/* In `inputs`, the clients follow these. */
enum { DOOR, BELL, FIRST_CLIENT };

typedef struct client {
    int socket; /* -1 once it is dismissed */
    rl_visit visit;
    bool is_waiting;
    rl_stage_request request;
    int64_t deadline_us;
} client;

struct rl_depot {
    rl_depot_options options;
    rl_door door;
    int64_t door_rests_until_us;
    rl_version_shelf shelf;
    rl_checks checks;
    client clients[MOST_CLIENTS];
    struct pollfd inputs[FIRST_CLIENT + MOST_CLIENTS];
    size_t count, most_clients;
};

void rl_depot_say(const rl_depot_options *options, const char *format, ...) {
    char line[1024];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    if (options->herald.say)
        options->herald.say(options->herald.context, line);
}

static void dismiss(client *c) {
    rl_visit_end(&c->visit);
    close(c->socket);
    c->socket = -1;
    c->is_waiting = false;
}

/* A client asks one thing at a time, so a reply always fits in its socket. */
static void try_to_answer(client *c) {
    rl_stage_reply reply;
    int descriptor = rl_visit_answer(&reply, &c->visit, &c->request);
    c->is_waiting = reply.status == RL_ERR_TIMEOUT && rl_steady_us() < c->deadline_us;
    if (!c->is_waiting && !rl_stage_send(c->socket, &reply, sizeof reply, descriptor))
        dismiss(c);
}

static void hear(client *c) {
    char packet[sizeof c->request];
    ssize_t size = recv(c->socket, packet, sizeof packet, MSG_DONTWAIT | MSG_TRUNC);
    if (size < 0 && errno == EAGAIN)
        return;
    if (size <= 0 || c->is_waiting || !rl_stage_request_read(&c->request, packet, (size_t)size)) {
        dismiss(c);
        return;
    }
    c->deadline_us = rl_steady_us() + c->request.wait_ms * INT64_C(1000);
    try_to_answer(c);
}

static void admit(rl_depot *depot) {
    int socket = accept4(depot->door.socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0) { /* if for want of descriptors, the door would ring without end */
        depot->door_rests_until_us = rl_steady_us() + DOOR_REST_US;
        return;
    }
    rl_stage_reply greeting = {.protocol = RL_STAGE_PROTOCOL};
    if (depot->count == depot->most_clients) {
        greeting.status = RL_ERR_SYSTEM;
        snprintf(greeting.message, sizeof greeting.message,
                 "the staging service has %zu clients, which is all that it has descriptors for",
                 depot->count);
    }
    if (rl_stage_peer_is_this_user(socket) &&
        rl_stage_send(socket, &greeting, sizeof greeting, -1) && greeting.status == RL_OK)
        depot->clients[depot->count++] =
            (client){.socket = socket, .visit = {.shelf = &depot->shelf, .checks = &depot->checks}};
    else
        close(socket);
}

static void wait_for_input(rl_depot *depot) {
    int64_t now_us = rl_steady_us();
    bool door_rests = now_us < depot->door_rests_until_us;
    int64_t until_us = door_rests ? depot->door_rests_until_us : RL_NEVER;
    struct pollfd *inputs = depot->inputs;
    inputs[DOOR] = (struct pollfd){.fd = door_rests ? -1 : depot->door.socket, .events = POLLIN};
    inputs[BELL] = (struct pollfd){.fd = rl_checks_bell(&depot->checks), .events = POLLIN};
    for (size_t i = 0; i < depot->count; i++) {
        const client *c = &depot->clients[i];
        inputs[FIRST_CLIENT + i] = (struct pollfd){.fd = c->socket, .events = POLLIN};
        if (c->is_waiting && c->deadline_us < until_us)
            until_us = c->deadline_us;
    }
    int wait_ms = until_us == RL_NEVER ? -1
                  : until_us > now_us  ? (int)(until_us - now_us + 999) / 1000
                                       : 0;
    poll(inputs, FIRST_CLIENT + depot->count, wait_ms);
}

/* Keeps the rest in order. With nobody left to put, spare memory goes back to the system. */
static void sweep(rl_depot *depot) {
    size_t kept = 0;
    for (size_t i = 0; i < depot->count; i++)
        if (depot->clients[i].socket >= 0 && kept++ < i)
            depot->clients[kept - 1] = depot->clients[i];
    depot->count = kept;
    if (kept == 0)
        rl_buffer_pool_free_spares(&depot->shelf.pool);
}

/* Writers have their answers before a check begins. Whoever waits asks again after any event, which
 * is simpler than knowing who waits for what, and cheap for the clients of one node. */
void rl_depot_serve(rl_depot *depot, const atomic_bool *should_stop) {
    while (!*should_stop) {
        wait_for_input(depot);
        if (depot->inputs[BELL].revents)
            rl_checks_collect(&depot->checks);
        for (size_t i = 0; i < depot->count; i++)
            if (depot->inputs[FIRST_CLIENT + i].revents)
                hear(&depot->clients[i]);
        rl_checks_advance(&depot->checks);
        for (size_t i = 0; i < depot->count; i++)
            if (depot->clients[i].is_waiting)
                try_to_answer(&depot->clients[i]);
        sweep(depot);
        if (depot->inputs[DOOR].revents)
            admit(depot);
    }
}

/* Half are for buffers and a quarter for clients. The rest is for the store, and a device. */
static void share_descriptors(rl_depot *depot) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    if (!setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}))
        limit.rlim_cur = limit.rlim_max;
    size_t buffers = limit.rlim_cur / 2, clients = limit.rlim_cur / 4;
    depot->shelf.pool.most_buffers = buffers < MOST_BUFFERS ? buffers : MOST_BUFFERS;
    depot->most_clients = clients < MOST_CLIENTS ? clients : MOST_CLIENTS;
}

rl_status rl_depot_open(rl_depot **out, const rl_depot_options *options, rl_error *err) {
    *out = NULL;
    rl_depot *depot = calloc(1, sizeof *depot);
    if (!depot)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    depot->options = *options;
    depot->shelf = (rl_version_shelf){
        .pool.most_bytes = (size_t)options->memory,
        .memory = options->memory,
        .history = options->every && options->thresholds ? RL_DETECT_HISTORY : 0,
        .is_checking = options->every > 0,
    };
    share_descriptors(depot);
    rl_status status = rl_door_claim(&depot->door, options->socket, err);
    if (status == RL_OK)
        status = rl_checks_open(&depot->checks, &depot->shelf, &depot->options, err);
    if (status == RL_OK)
        status = rl_door_open(&depot->door, err);
    if (status == RL_OK)
        *out = depot;
    else
        rl_depot_close(depot);
    return status;
}

void rl_depot_close(rl_depot *depot) {
    if (!depot)
        return;
    rl_door_close(&depot->door);
    for (size_t i = 0; i < depot->count; i++)
        dismiss(&depot->clients[i]);
    rl_checks_close(&depot->checks);
    rl_version_shelf_release(&depot->shelf);
    free(depot);
}

const char *rl_depot_socket(const rl_depot *depot) {
    return depot->door.address.sun_path;
}
