#include "server/connections.h"

#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <sys/socket.h>
#include <unistd.h>

enum { PHASES = RL_PHASE_WORKING + 1, SWEEP_MS = 100, SETTLE_MS = 1000, LINGER_S = 5 };
enum { LARGEST_SIP = 1 << 20 };

static const struct {
    int usual_s, pressed_s;
} patience[RL_PHASE_WORKING] = {
    [RL_PHASE_STRANGER] = {30, 1},
    [RL_PHASE_IDLE] = {120, 1},
    [RL_PHASE_RECEIVING] = {60, 5},
    [RL_PHASE_SENDING] = {60, 5},
};

struct rl_connection {
    TAILQ_ENTRY(rl_connection) link;
    rl_connections *all;
    int socket;
    rl_phase phase;
    int64_t since_us;
    bool is_dropped; /* and so in no queue */
    bool lingers;
};

struct rl_connections {
    size_t most;
    const rl_budget *writes, *answers;
    pthread_t sweeper;
    atomic_bool must_stop;

    pthread_mutex_t lock;
    TAILQ_HEAD(, rl_connection) phases[PHASES]; /* each with the oldest first */
    size_t count;
    struct pollfd lingering[RL_MOST_LINGERING];
    int64_t linger_until_us[RL_MOST_LINGERING];
    size_t lingering_count; /* others only append */
};

/* Sweeping */

/* One body of the largest size takes half of a budget. */
static bool is_short(const rl_budget *budget) {
    return budget->used > budget->total / 8 * 3;
}

static bool is_pressed(const rl_connections *all, rl_phase phase) {
    bool holds_memory = phase == RL_PHASE_RECEIVING || phase == RL_PHASE_SENDING;
    return all->count > all->most - all->most / 8 ||
           (holds_memory && (is_short(all->writes) || is_short(all->answers)));
}

/* The socket stays open, for its owner to find that it has ended. */
static void sweep(rl_connections *all, int64_t now_us) {
    for (rl_phase phase = 0; phase < RL_PHASE_WORKING; phase++) {
        for (rl_connection *oldest; (oldest = TAILQ_FIRST(&all->phases[phase]));) {
            int allowed_s =
                is_pressed(all, phase) ? patience[phase].pressed_s : patience[phase].usual_s;
            if (now_us - oldest->since_us < allowed_s * RL_SECOND_US)
                break;
            shutdown(oldest->socket, SHUT_RDWR);
            TAILQ_REMOVE(&all->phases[phase], oldest, link);
            oldest->is_dropped = true;
            all->count--;
        }
    }
}

/* With MSG_TRUNC, TCP drops the bytes rather than copy them. */
static bool has_ended(const struct pollfd *socket) {
    if (!socket->revents)
        return false;
    ssize_t length = recv(socket->fd, NULL, LARGEST_SIP, MSG_DONTWAIT | MSG_TRUNC);
    return length == 0 || (length < 0 && errno != EAGAIN);
}

static void drain(rl_connections *all, int64_t now_us) {
    for (size_t i = all->lingering_count; i-- > 0;) {
        if (now_us < all->linger_until_us[i] && !has_ended(&all->lingering[i]))
            continue;
        close(all->lingering[i].fd);
        size_t last = --all->lingering_count;
        all->lingering[i] = all->lingering[last];
        all->linger_until_us[i] = all->linger_until_us[last];
    }
}

static void *keep_sweeping(void *context) {
    rl_connections *all = context;
    for (size_t watched = 0; !all->must_stop;) {
        poll(all->lingering, watched, SWEEP_MS);
        pthread_mutex_lock(&all->lock);
        sweep(all, rl_steady_us());
        drain(all, rl_steady_us());
        watched = all->lingering_count;
        pthread_mutex_unlock(&all->lock);
    }
    return NULL;
}

rl_status rl_connections_create(rl_connections **out, size_t most, const rl_budget *writes,
                                const rl_budget *answers, rl_error *err) {
    rl_connections *all = *out = malloc(sizeof *all);
    if (!all)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    *all = (rl_connections){
        .most = most,
        .writes = writes,
        .answers = answers,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (size_t i = 0; i < PHASES; i++)
        TAILQ_INIT(&all->phases[i]);
    if (rl_thread_start(&all->sweeper, keep_sweeping, all, err) == RL_OK)
        return RL_OK;
    free(all);
    *out = NULL;
    return RL_ERR_SYSTEM;
}

void rl_connections_destroy(rl_connections *all) {
    if (!all)
        return;
    all->must_stop = true;
    pthread_join(all->sweeper, NULL);
    drain(all, INT64_MAX);
    free(all);
}

size_t rl_connections_count(rl_connections *all) {
    pthread_mutex_lock(&all->lock);
    size_t count = all->count;
    pthread_mutex_unlock(&all->lock);
    return count;
}

void rl_connections_settle(rl_connections *all) {
    for (int waited_ms = 0; waited_ms < SETTLE_MS; waited_ms++) {
        pthread_mutex_lock(&all->lock);
        bool is_settled = TAILQ_EMPTY(&all->phases[RL_PHASE_WORKING]) &&
                          TAILQ_EMPTY(&all->phases[RL_PHASE_SENDING]);
        pthread_mutex_unlock(&all->lock);
        if (is_settled)
            return;
        poll(NULL, 0, 1);
    }
}

/* One connection */

static void enqueue(rl_connection *connection, rl_phase phase) {
    connection->phase = phase;
    connection->since_us = rl_steady_us();
    TAILQ_INSERT_TAIL(&connection->all->phases[phase], connection, link);
}

rl_connection *rl_connection_add(rl_connections *all, int socket) {
    rl_connection *connection = malloc(sizeof *connection);
    if (!connection)
        return NULL;
    *connection = (rl_connection){.all = all, .socket = socket};
    pthread_mutex_lock(&all->lock);
    enqueue(connection, RL_PHASE_STRANGER);
    all->count++;
    pthread_mutex_unlock(&all->lock);
    return connection;
}

void rl_connection_enter(rl_connection *connection, rl_phase phase) {
    rl_connections *all = connection->all;
    pthread_mutex_lock(&all->lock);
    if (!connection->is_dropped) {
        TAILQ_REMOVE(&all->phases[connection->phase], connection, link);
        enqueue(connection, phase);
    }
    pthread_mutex_unlock(&all->lock);
}

void rl_connection_linger(rl_connection *connection) {
    connection->lingers = true;
}

static void begin_lingering(rl_connections *all, int socket) {
    int copy = all->lingering_count < RL_MOST_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0)
        return;
    shutdown(copy, SHUT_WR);
    all->linger_until_us[all->lingering_count] = rl_steady_us() + LINGER_S * RL_SECOND_US;
    all->lingering[all->lingering_count++] = (struct pollfd){.fd = copy, .events = POLLIN};
}

void rl_connection_remove(rl_connection *connection) {
    if (!connection)
        return;
    rl_connections *all = connection->all;
    pthread_mutex_lock(&all->lock);
    if (!connection->is_dropped) {
        TAILQ_REMOVE(&all->phases[connection->phase], connection, link);
        all->count--;
        if (connection->lingers)
            begin_lingering(all, connection->socket);
    }
    pthread_mutex_unlock(&all->lock);
    free(connection);
}
