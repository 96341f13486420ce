#include "backplane/doors.h"

#include "backplane/look_up.h"
#include "base/small_file.h"
#include "event/whereabouts.h"
#include "net/listen.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <libgen.h>
#include <netdb.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTEST_TOKEN = 16, LONGEST_TOKEN = 1024 };

static rl_status fail_socket(const char *path, rl_error *err) {
    bool is_denied = errno == EACCES && rl_equal(path, RL_SYSTEM_SOCKET);
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "cannot listen at '%s': %s", path, strerror(errno));
    if (is_denied)
        rl_error_hint(err, "name another socket with --socket, or sample with --print or --server");
    return RL_ERR_SYSTEM;
}

rl_status rl_doors_claim(rl_doors *d, const rl_hub *hub, rl_error *err) {
    const char *path = hub->options->socket;
    *d = (rl_doors){.lock = -1, .local = -1, .remote = -1};
    struct stat about;
    if (rl_socket_address(&d->address, path, err) != RL_OK)
        return RL_ERR_USAGE;
    if (!lstat(path, &about) && !S_ISSOCK(about.st_mode))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' exists, and is not a socket", path);
    const char *folder = dirname(rl_copy(&d->arena, rl_slice_of(path)));
    if (!mkdir(folder, 0755))
        chmod(folder, 0755); /* whatever the umask */
    else if (errno != EEXIST)
        return fail_socket(path, err);
    d->lock = rl_socket_lock(&d->address);
    if (d->lock < 0 && errno == EWOULDBLOCK)
        return rl_fail(err, RL_ERR_CANCELLED, NULL, "another agent listens at '%s'", path);
    if (d->lock < 0)
        return fail_socket(path, err);
    if (!ftruncate(d->lock, 0))
        dprintf(d->lock, "%d\n", getpid());
    return RL_OK;
}

/* The old socket stays until then, since a client that found none would start a private agent. */
static rl_status open_local(rl_doors *d, rl_error *err) {
    d->local = rl_socket_listen(&d->address, SOCK_STREAM, 0666);
    return d->local < 0 ? fail_socket(d->address.sun_path, err) : RL_OK;
}

static rl_status read_passes(rl_doors *d, const char *path, rl_error *err) {
    rl_slice rest;
    if (rl_small_file_read(&rest, &d->arena, path, err) != RL_OK)
        return RL_ERR_INPUT;
    rl_slice_strip_start(&rest, "\xEF\xBB\xBF");
    for (rl_location where = {path, .line = 1}; rest.data; where.line++) {
        rl_slice line = rl_slice_trim(rl_slice_cut(&rest, '\n'));
        if (!line.length || *line.data == '#')
            continue;
        char *text = rl_copy(&d->arena, line), *state = NULL;
        const char *user = strtok_r(text, " \t", &state), *token = strtok_r(NULL, " \t", &state);
        if (!token || strtok_r(NULL, " \t", &state) || strlen(user) > RL_LONGEST_EVENT_LABEL ||
            strlen(token) < SHORTEST_TOKEN || strlen(token) > LONGEST_TOKEN)
            return rl_fail(err, RL_ERR_INPUT, &where,
                           "line %d of %s is not a user and a token of %d to %d characters",
                           where.line, path, SHORTEST_TOKEN, LONGEST_TOKEN);
        RL_PUSH(&d->arena, &d->passes, {user, rl_slice_of(token)});
    }
    return d->passes.count ? RL_OK : rl_fail(err, RL_ERR_INPUT, NULL, "%s holds no token", path);
}

static rl_status open_remote(rl_doors *d, const rl_hub *hub, rl_error *err) {
    const char *text = hub->options->listen;
    rl_place place;
    if (!rl_place_parse(&place, rl_slice_of(text)) || place.port == RL_NO_PORT)
        return rl_fail(err, RL_ERR_USAGE, NULL, "--listen takes HOST:PORT, not '%s'", text);
    if (read_passes(d, hub->options->tokens_file, err) != RL_OK)
        return RL_ERR_INPUT;
    const char *cause = rl_listen(&d->remote, &place);
    if (cause)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot listen on %s: %s", text, cause);
    rl_keep_alive(d->remote); /* which its connections inherit */
    rl_hub_say(hub, "listening on tcp://%.*s:%d", (int)place.host.length, place.host.data,
               place.port);
    return RL_OK;
}

rl_status rl_doors_open(rl_doors *d, const rl_hub *hub, rl_error *err) {
    rl_status status = hub->options->listen ? open_remote(d, hub, err) : RL_OK;
    return status == RL_OK ? open_local(d, err) : status;
}

void rl_doors_close(rl_doors *d) {
    const int files[] = {d->local, d->remote, d->lock};
    for (size_t i = 0; i < RL_COUNT_OF(files); i++)
        if (files[i] >= 0)
            close(files[i]);
    rl_user *user;
    LIST_FOREACH (user, &d->users, link)
        rl_user_abandon_look_up(user);
    rl_arena_release(&d->arena);
}

/* A local user is known by number, and a remote one by name. */
static rl_user *user_of(rl_doors *d, uint32_t uid, const char *name) {
    rl_user *user;
    LIST_FOREACH (user, &d->users, link)
        if (user->uid == uid && (!name || rl_equal(user->name, name)))
            return user;
    user = RL_NEW(&d->arena, rl_user);
    user->uid = uid;
    LIST_INSERT_HEAD(&d->users, user, link);
    snprintf(user->name, sizeof user->name, "%s", name ? name : "");
    return user;
}

bool rl_doors_identify(rl_client *c, rl_doors *d, int door) {
    if (door == d->local) {
        struct ucred peer;
        if (getsockopt(c->socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}))
            return false;
        c->user = user_of(d, peer.uid, NULL);
        rl_user_look_up(c->user);
        memcpy(c->address, c->hub->address, sizeof c->address);
        return true;
    }
    struct sockaddr_storage peer;
    socklen_t length = sizeof peer;
    char text[sizeof c->address];
    if (getpeername(c->socket, (struct sockaddr *)&peer, &length) ||
        getnameinfo((struct sockaddr *)&peer, length, text, sizeof text, NULL, 0, NI_NUMERICHOST))
        return false;
    rl_slice address = rl_slice_of(text);
    rl_slice_strip_start(&address, "::ffff:");
    memcpy(c->address, address.data, address.length + 1);
    c->user = user_of(d, RL_REMOTE_UID, "");
    return true;
}

rl_user *rl_doors_bearer(rl_doors *d, rl_slice token) {
    RL_EACH (pass, d->passes)
        if (pass->token.length == token.length &&
            !sodium_memcmp(pass->token.data, token.data, token.length))
            return user_of(d, RL_REMOTE_UID, pass->user);
    return NULL;
}

void rl_host_address(char out[RL_LONGEST_EVENT_LABEL + 1]) {
    struct in_addr found = {htonl(INADDR_LOOPBACK)};
    struct ifaddrs *all = NULL;
    for (const struct ifaddrs *a = getifaddrs(&all) ? NULL : all; a; a = a->ifa_next) {
        if (!a->ifa_addr || a->ifa_addr->sa_family != AF_INET)
            continue;
        struct sockaddr_in address;
        memcpy(&address, a->ifa_addr, sizeof address);
        if (ntohl(address.sin_addr.s_addr) >> 24 != IN_LOOPBACKNET) {
            found = address.sin_addr;
            break;
        }
    }
    if (all)
        freeifaddrs(all);
    inet_ntop(AF_INET, &found, out, RL_LONGEST_EVENT_LABEL + 1);
}
