#include "event/whereabouts.h"

#include "base/socket_file.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STACK_BYTES = 256 << 10, LONGEST_FOLDER = RL_PRIVATE_FOLDER_SIZE - 16 };

static const char *setting(const char *name) {
    const char *text = secure_getenv(name);
    return text && *text ? text : NULL;
}

static rl_status at_path(rl_whereabouts *out, rl_error *err) {
    struct sockaddr_un address;
    rl_status status = rl_socket_address(&address, out->name, err);
    memcpy(&out->address, &address, out->address_length = sizeof address);
    return status;
}

static rl_status at_host(rl_whereabouts *out, rl_slice place, rl_error *err) {
    const char *port = strrchr(place.data, ':');
    if (!port || port == place.data || !port[1])
        return rl_fail(err, RL_ERR_USAGE, NULL, "'%s' is not tcp://HOST:PORT", out->name);
    place.length = (size_t)(port - place.data);
    if (rl_slice_strip_start(&place, "["))
        rl_slice_strip_end(&place, "]");
    char host[sizeof out->name];
    snprintf(host, sizeof host, "%.*s", (int)place.length, place.data);
    struct addrinfo *found = NULL,
                    wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int result = getaddrinfo(host, port + 1, &wanted, &found);
    if (result)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot look up '%s': %s", out->name,
                       gai_strerror(result));
    const struct addrinfo *chosen = found;
    while (chosen->ai_next && chosen->ai_family != AF_INET)
        chosen = chosen->ai_next;
    memcpy(&out->address, chosen->ai_addr, out->address_length = chosen->ai_addrlen);
    freeaddrinfo(found);
    return RL_OK;
}

/* In a shared /tmp, another user could have made the folder first, to listen there. */
static bool is_own_folder(const char *path) {
    struct stat about;
    return (!mkdir(path, 0700) || errno == EEXIST) && !lstat(path, &about) &&
           S_ISDIR(about.st_mode) && about.st_uid == geteuid() && !(about.st_mode & 077);
}

bool rl_private_folder(char out[RL_PRIVATE_FOLDER_SIZE]) {
    const char *parents[] = {setting("XDG_RUNTIME_DIR"), setting("TMPDIR"), "/tmp"};
    char own[16] = "";
    for (size_t i = 0; i < RL_COUNT_OF(parents); i++) {
        if (!parents[i] || parents[i][0] != '/' || strlen(parents[i]) > LONGEST_FOLDER - 4)
            continue;
        if (i)
            snprintf(own, sizeof own, "-%u", geteuid());
        snprintf(out, RL_PRIVATE_FOLDER_SIZE, "%s/racklens%s", parents[i], own);
        if (is_own_folder(out))
            return true;
    }
    return false;
}

static rl_status in_private(rl_whereabouts *out, rl_error *err) {
    char folder[RL_PRIVATE_FOLDER_SIZE];
    out->is_private = rl_private_folder(folder);
    if (!out->is_private)
        return rl_fail(err, RL_ERR_SYSTEM, NULL,
                       "there is no agent, and '%s' is not a folder for you alone to start one in",
                       folder);
    snprintf(out->name, sizeof out->name, "%s/agent.sock", folder);
    return at_path(out, err);
}

rl_status rl_whereabouts_find(rl_whereabouts *out, const char *socket, rl_error *err) {
    *out = (rl_whereabouts){0};
    socket = socket ? socket : setting("RACKLENS_SOCKET");
    /* A system's agent leaves its socket behind, so that a restart strands nobody in private. */
    if (!socket && access(RL_SYSTEM_SOCKET, F_OK) && errno == ENOENT)
        return in_private(out, err);
    snprintf(out->name, sizeof out->name, "%s", socket ? socket : RL_SYSTEM_SOCKET);
    rl_slice place = rl_slice_of(out->name);
    return rl_slice_strip_start(&place, "tcp://") ? at_host(out, place, err) : at_path(out, err);
}

void rl_keep_alive(int socket) {
    static const int options[][3] = {
        {IPPROTO_TCP, TCP_NODELAY, 1},   {SOL_SOCKET, SO_KEEPALIVE, 1},
        {IPPROTO_TCP, TCP_KEEPIDLE, 10}, {IPPROTO_TCP, TCP_KEEPINTVL, 5},
        {IPPROTO_TCP, TCP_KEEPCNT, 3},
    };
    for (size_t i = 0; i < RL_COUNT_OF(options); i++)
        setsockopt(socket, options[i][0], options[i][1], &options[i][2], sizeof(int));
}

/* Runs in a process that shares the caller's memory, and ends at once, to orphan the agent. */
static int spawn_agent(void *context) {
    char *words[] = {"racklens-agent", "--private", "--socket", context, NULL};
    pid_t unused;
    return posix_spawnp(&unused, words[0], NULL, NULL, words, environ);
}

/* The agent sheds the descriptors, the session and the blocked signals that it inherits. */
bool rl_private_agent_start(const rl_whereabouts *agent) {
    if (getauxval(AT_SECURE)) {
        errno = EPERM; /* $PATH is the choice of someone less trusted */
        return false;
    }
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return false;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int status = 0;
    pid_t child =
        clone(spawn_agent, stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, (void *)agent->name);
    int cause = child < 0 || waitpid(child, &status, __WALL) < 0 ? errno : WEXITSTATUS(status);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    munmap(stack, STACK_BYTES);
    errno = cause;
    return !cause;
}
