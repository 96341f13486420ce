#include "demo/live/sandbox.h"

#include "base/folder.h"
#include "base/small_file.h"
#include "base/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { EXIT_NOT_RUN = 127 };

static rl_status cannot(const char *action, rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot %s: %s", action, strerror(errno));
}

static _Noreturn void sweep(const char *folder, const int lifeline[2]) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    close(lifeline[1]);
    for (char unused; read(lifeline[0], &unused, 1) > 0;)
        continue;
    rl_folder_remove(folder);
    _exit(0);
}

/* The sweeper leaves our process group, so that it survives a kill of all of that. */
static rl_status post_sweeper(rl_sandbox *sandbox, rl_error *err) {
    int ends[2];
    if (pipe(ends) != 0)
        return cannot("make a pipe", err);
    sandbox->lifeline = ends[1];
    pid_t pid = fork();
    if (pid == 0) {
        setsid();
        sweep(sandbox->folder, ends);
    }
    rl_status status = pid < 0 ? cannot("start a process", err) : RL_OK;
    sandbox->sweeper.pid = pid < 0 ? 0 : pid;
    close(ends[0]);
    return status;
}

static void drop_settings(rl_arena *arena) {
    rl_strings names = {0};
    for (char **setting = environ; *setting; setting++) {
        rl_slice value = rl_slice_of(*setting), name = rl_slice_cut(&value, '='), rest = name;
        if (rl_slice_strip_start(&rest, "RACKLENS_"))
            RL_PUSH(arena, &names, rl_copy(arena, name));
    }
    RL_EACH (name, names)
        unsetenv(*name);
}

rl_status rl_sandbox_enter(rl_sandbox *out, rl_arena *arena, rl_error *err) {
    *out = (rl_sandbox){.arena = arena, .lifeline = -1};
    if (rl_temporary_folder(&out->folder, arena, err) != RL_OK)
        return RL_ERR_SYSTEM;
    char *whole = RL_NEW_ARRAY(arena, char, PATH_MAX);
    if (!realpath(out->folder, whole) || chdir(whole) != 0)
        return cannot("enter a temporary folder", err);
    out->folder = whole;
    setenv("TMPDIR", whole, 1);
    drop_settings(arena);
    return post_sweeper(out, err);
}

/* Nothing that the programs hold is to be kept, so they need no time to wind down. */
void rl_sandbox_leave(rl_sandbox *sandbox) {
    RL_EACH (program, sandbox->programs)
        rl_child_end(&program->child);
    if (sandbox->lifeline >= 0)
        close(sandbox->lifeline);
    rl_child_await(&sandbox->sweeper, RL_NEVER);
    rl_child_end(&sandbox->sweeper);
    if (sandbox->folder) /* in case the sweeper never started, or was killed */
        rl_folder_remove(sandbox->folder);
}

/* In a session of its own, where Ctrl-C does not end it before we have heard that too. It is
 * forked, since rl_child_start cannot have the kernel kill it when we end. */
static _Noreturn void become(const char *const *words, int log, pid_t parent) {
    if (setsid() >= 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent &&
        dup2(log, STDOUT_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0)
        execvp(words[0], (char *const *)words);
    _exit(EXIT_NOT_RUN);
}

static const char *log_of(const rl_sandbox *sandbox, const char *role) {
    return rl_format(sandbox->arena, "%s.log", role);
}

rl_status rl_sandbox_start(rl_sandbox *sandbox, const char *role, const char *const *words,
                           rl_error *err) {
    int log = open(log_of(sandbox, role), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (log < 0)
        return cannot("make a log", err);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        become(words, log, parent);
    rl_status status = pid < 0 ? cannot("start a process", err) : RL_OK;
    close(log);
    if (status == RL_OK)
        RL_PUSH(sandbox->arena, &sandbox->programs, (rl_sandbox_program){role, {.pid = pid}});
    return status;
}

/* Its error, or else its last line. The log is about to go. */
static const char *last_words(const rl_sandbox *sandbox, const char *role) {
    rl_slice log, line = {0};
    if (rl_small_file_read(&log, sandbox->arena, log_of(sandbox, role), NULL) != RL_OK)
        return "";
    for (rl_slice rest = rl_slice_trim(log); rest.length;) {
        line = rl_slice_cut(&rest, '\n');
        if (memmem(line.data, line.length, "error: ", strlen("error: ")))
            break;
    }
    return line.length ? rl_format(sandbox->arena, ": %.*s", (int)line.length, line.data) : "";
}

static rl_status blame(const rl_sandbox *sandbox, const char *role, const rl_child *child,
                       rl_error *err) {
    char fate[RL_CHILD_FATE_SIZE];
    if (child->state != RL_CHILD_EXITED)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "the demo's %s %s", role,
                       rl_child_fate(fate, child));
    if (child->code != EXIT_NOT_RUN)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "the demo's %s failed%s", role,
                       last_words(sandbox, role));
    rl_error_set(err, RL_ERR_SYSTEM, NULL, "cannot run the demo's %s%s", role,
                 last_words(sandbox, role));
    rl_error_hint(err, "it needs racklens-agent, beside racklens or on the PATH");
    return RL_ERR_SYSTEM;
}

rl_status rl_sandbox_check(rl_sandbox *sandbox, rl_error *err) {
    RL_EACH (program, sandbox->programs) {
        if (!program->child.pid || !rl_child_await(&program->child, 0))
            continue;
        rl_child_end(&program->child);
        if (!rl_child_has_succeeded(&program->child))
            return blame(sandbox, program->role, &program->child, err);
    }
    return RL_OK;
}
