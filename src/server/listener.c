#include "server/listener.h"

#include "net/address.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A whole cluster connects in the same instant. The kernel cuts this to net.core.somaxconn. */
enum { BACKLOG = 65535, LONGEST_PEM = 64 * 1024 };

static rl_status read_pem(const char **out, rl_arena *arena, const char *path, rl_error *err) {
    if (!path)
        return RL_OK;
    char *text = rl_arena_alloc(arena, LONGEST_PEM + 1, 1);
    FILE *file = fopen(path, "re");
    bool is_read = file && (fread(text, 1, LONGEST_PEM, file) || !ferror(file));
    int error = errno;
    if (file)
        fclose(file);
    *out = text;
    if (!is_read)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", path, strerror(error));
    if (!strstr(text, "-----BEGIN "))
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' is not a PEM file", path);
    return RL_OK;
}

/* Sets errno if it fails. Accepted sockets inherit TCP_NODELAY. */
static bool listen_at(rl_listener *listener, const struct addrinfo *address) {
    int on = 1;
    rl_listener_close(listener);
    listener->socket = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return listener->socket >= 0 &&
           setsockopt(listener->socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           setsockopt(listener->socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
           bind(listener->socket, address->ai_addr, address->ai_addrlen) == 0 &&
           listen(listener->socket, BACKLOG) == 0;
}

/* Gives the cause of a failure, or NULL. */
static const char *bind_place(rl_listener *listener, rl_arena *arena, rl_place place) {
    if (rl_slice_strip_start(&place.host, "["))
        rl_slice_strip_end(&place.host, "]");
    struct addrinfo *found = NULL;
    int result = getaddrinfo(rl_copy(arena, place.host), rl_format(arena, "%d", place.port),
                             &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (result != 0)
        return gai_strerror(result);
    const struct addrinfo *address = found;
    while (address && !listen_at(listener, address))
        address = errno == EADDRINUSE ? NULL : address->ai_next;
    const char *cause = address ? NULL : strerror(errno);
    freeaddrinfo(found);
    return cause;
}

static const char *bound_port(rl_arena *arena, int socket) {
    struct sockaddr_storage address;
    socklen_t length = sizeof address;
    char *port = rl_arena_alloc(arena, NI_MAXSERV, 1);
    if (getsockname(socket, (struct sockaddr *)&address, &length) == 0)
        getnameinfo((struct sockaddr *)&address, length, NULL, 0, port, NI_MAXSERV, NI_NUMERICSERV);
    return port;
}

/* Gives the fullest. */
static const char *add_machine_names(rl_strings *names, rl_arena *arena) {
    char *name = rl_arena_alloc(arena, HOST_NAME_MAX + 1, 1);
    gethostname(name, HOST_NAME_MAX);
    RL_PUSH(arena, names, rl_copy(arena, (rl_slice){name, strcspn(name, ".")}));
    RL_PUSH(arena, names, name);
    struct addrinfo *found = NULL;
    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_flags = AI_CANONNAME}, &found) == 0) {
        if (found->ai_canonname)
            RL_PUSH(arena, names, rl_format(arena, "%s", found->ai_canonname));
        freeaddrinfo(found);
    }
    return names->items[names->count - 1];
}

static void choose_names(rl_listener *out, rl_arena *arena, const rl_server_options *options,
                         const char *host) {
    RL_PUSH(arena, &out->names, "localhost");
    RL_PUSH(arena, &out->names, host);
    out->names = rl_strings_concat(arena, out->names, options->hosts);
    const char *machine = out->is_loopback ? host : add_machine_names(&out->names, arena);
    if (rl_equal(host, "0.0.0.0") || rl_equal(host, "[::]"))
        host = options->hosts.count ? options->hosts.items[0] : machine;
    out->url = rl_format(arena, "%s://%s:%s", out->certificate ? "https" : "http", host,
                         bound_port(arena, out->socket));
}

rl_status rl_listener_open(rl_listener *out, rl_arena *arena, const rl_server_options *options,
                           rl_error *err) {
    *out = (rl_listener){.socket = -1};
    rl_place place;
    RL_EACH (name, options->hosts)
        if (!rl_place_parse(&place, rl_slice_of(*name)) || place.port != RL_NO_PORT)
            return rl_fail(err, RL_ERR_USAGE, NULL, "'%s' is not a host's name alone", *name);
    if (!rl_place_parse(&place, rl_slice_of(options->listen)) || place.port == RL_NO_PORT) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "'%s' is not HOST:PORT", options->listen);
        rl_error_hint(err, "0.0.0.0 or [::] is every address, and port 0 is any free port");
        return RL_ERR_USAGE;
    }
    if (read_pem(&out->certificate, arena, options->certificate, err) != RL_OK ||
        read_pem(&out->key, arena, options->key, err) != RL_OK)
        return RL_ERR_INPUT;
    const char *cause = bind_place(out, arena, place);
    if (cause)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot listen on %s: %s", options->listen, cause);
    out->is_loopback = rl_host_is_loopback(place.host);
    choose_names(out, arena, options, rl_copy(arena, place.host));
    return RL_OK;
}

void rl_listener_close(rl_listener *listener) {
    if (listener->socket >= 0)
        close(listener->socket);
    listener->socket = -1;
}
