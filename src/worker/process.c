#include "worker/process.h"

#include "base/time.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define GRACE_US (2 * RL_SECOND_US)

/* The current folder leaves the path before anything is imported. */
static const char BOOT[] = "import sys; sys.path[:] = filter(None, sys.path); import json; "
                           "s = open(3, 'rb'); o = json.loads(s.readline()); "
                           "exec(o['runtime']['racklens_worker/start.py']); start(s, o)";

const char *rl_python(void) {
    const char *name = getenv("RACKLENS_PYTHON");
    return name && *name ? name : "python3";
}

/* A source needs its site's credentials, but none that racklens itself uses. The keeper closes
 * whatever other descriptors it inherits. Gives an errno. */
static int spawn(rl_child *out, const char *file, int socket, int log) {
    static const char *const withheld[] = {"RACKLENS_*", "PGPASSWORD=*", "SPARK_CONNECT_*", NULL};
    const char *words[] = {rl_python(), "-uB", "-Xutf8", "-c", BOOT, file, NULL};
    rl_arena scratch = {0};
    rl_strings environment = rl_environment_without(&scratch, withheld);
    RL_PUSH(&scratch, &environment, NULL);
    rl_child_options options = {words, environment.items,
                                .files = {RL_CHILD_NOTHING, log, log, socket}, .file_count = 4,
                                .is_apart = true};
    int cause = rl_child_start(out, &options);
    rl_arena_release(&scratch);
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
        cause = spawn(&out->keeper, file, ends[1], log);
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
    rl_child_await(&process.keeper, rl_steady_us() + GRACE_US);
    rl_child_end(&process.keeper);
}
