#include "worker/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ITS_SOCKET = 3, NAP_US = 250, MOST_NAPS = 8000 };

/* The current folder leaves the path before anything is imported. */
static const char BOOT[] = "import sys; sys.path[:] = filter(None, sys.path); import json; "
                           "s = open(3, 'rb'); o = json.loads(s.readline()); "
                           "exec(o['runtime']['racklens_worker/start.py']); start(s, o)";

const char *rl_python(void) {
    const char *name = getenv("RACKLENS_PYTHON");
    return name && *name ? name : "python3";
}

/* A source needs its site's credentials, but none that racklens itself uses. */
static rl_strings environment_for(rl_arena *arena) {
    static const char *const withheld[] = {"RACKLENS_", "PGPASSWORD=", "SPARK_CONNECT_"};
    rl_strings kept = {0};
    for (char **entry = environ; entry && *entry; entry++) {
        bool is_withheld = false;
        for (size_t i = 0; i < RL_COUNT_OF(withheld); i++)
            is_withheld |= strncmp(*entry, withheld[i], strlen(withheld[i])) == 0;
        if (!is_withheld)
            RL_PUSH(arena, &kept, *entry);
    }
    RL_PUSH(arena, &kept, NULL);
    return kept;
}

/* A session of its own keeps it from the terminal, and Ctrl-C from it. It closes whatever other
 * descriptors it inherits. Gives an errno. */
static int spawn(pid_t *out, const char *file, int socket, int log) {
    const char *words[] = {rl_python(), "-uB", "-Xutf8", "-c", BOOT, file, NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, log, STDERR_FILENO);
    posix_spawn_file_actions_adddup2(&files, socket, ITS_SOCKET);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
    rl_arena scratch = {0};
    int cause = posix_spawnp(out, words[0], &files, &attributes, (char *const *)words,
                             (char *const *)environment_for(&scratch).items);
    rl_arena_release(&scratch);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

/* Our own stderr is shared rather than opened again, which fails if it is a socket. */
static rl_status open_log(int *out, rl_error *err) {
    const char *path = getenv("RACKLENS_MODULE_LOG");
    path = path && *path ? path : "/dev/null";
    *out = rl_equal(path, "/dev/stderr")
               ? fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)
               : open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600);
    return *out >= 0 ? RL_OK
                     : rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot write the modules' log %s: %s",
                               path, strerror(errno));
}

rl_status rl_process_start(rl_process *out, const char *file, rl_error *err) {
    int log = -1;
    int ends[2];
    if (open_log(&log, err) != RL_OK)
        return RL_ERR_SYSTEM;
    int cause = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (!cause) {
        cause = spawn(&out->pid, file, ends[1], log);
        out->socket = ends[0];
        close(ends[1]);
        if (cause)
            close(ends[0]);
    }
    close(log);
    if (!cause)
        return RL_OK;
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "cannot run %s for %s: %s", rl_python(), file,
                 strerror(cause));
    rl_error_hint(err, "modules need Python 3.11 or later, which $RACKLENS_PYTHON may name");
    return RL_ERR_SYSTEM;
}

/* Closing the socket has the keeper end the module's processes, and then itself. The socket is shut
 * first, since a process that another thread is just starting may hold a copy. */
void rl_process_end(rl_process process) {
    shutdown(process.socket, SHUT_RDWR);
    close(process.socket);
    for (int naps = 0; naps < MOST_NAPS; naps++) {
        if (waitpid(process.pid, NULL, WNOHANG) != 0)
            return;
        usleep(NAP_US);
    }
    kill(-process.pid, SIGKILL);
    while (waitpid(process.pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}
