#include "base/child.h"

#include "base/time.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define DYING_US (5 * RL_SECOND_US)

enum { FIRST_NAP_US = 250, LONGEST_NAP_US = 10000 };

/* Starting */

/* If a standard stream is closed here, a file may have a number that an earlier one is about to be
 * given. So each goes by way of a copy above them all, which the caller closes. */
static int hand_over(posix_spawn_file_actions_t *actions, int *copy, int file, int number) {
    if (file == RL_CHILD_NOTHING)
        return posix_spawn_file_actions_addopen(actions, number, "/dev/null", O_RDWR, 0);
    *copy = fcntl(file, F_DUPFD_CLOEXEC, RL_CHILD_MOST_FILES);
    return *copy < 0 ? errno : posix_spawn_file_actions_adddup2(actions, *copy, number);
}

static int spawn(pid_t *out, const rl_child_options *options,
                 const posix_spawn_file_actions_t *actions) {
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    int apart = options->is_apart ? POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF : 0;
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETSIGMASK | apart));
    int cause =
        posix_spawnp(out, options->words[0], actions, &attributes, (char *const *)options->words,
                     options->environment ? (char *const *)options->environment : environ);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

int rl_child_start(rl_child *out, const rl_child_options *options) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int copies[RL_CHILD_MOST_FILES] = {0};
    int cause =
        options->folder ? posix_spawn_file_actions_addchdir_np(&actions, options->folder) : 0;
    for (int i = 0; i < options->file_count && !cause; i++)
        cause = hand_over(&actions, &copies[i], options->files[i], i);
    pid_t pid = 0;
    if (!cause)
        cause = spawn(&pid, options, &actions);
    for (size_t i = 0; i < RL_COUNT_OF(copies); i++)
        if (copies[i] > 0)
            close(copies[i]);
    posix_spawn_file_actions_destroy(&actions);
    *out = (rl_child){cause ? 0 : pid, .is_apart = options->is_apart};
    return cause;
}

rl_strings rl_environment_without(rl_arena *arena, const char *const *patterns) {
    rl_strings kept = {0};
    for (char **entry = environ; entry && *entry; entry++) {
        const char *const *pattern = patterns;
        while (*pattern && fnmatch(*pattern, *entry, 0) != 0)
            pattern++;
        if (!*pattern)
            RL_PUSH(arena, &kept, *entry);
    }
    return kept;
}

/* Ending */

static bool has_ended(rl_child *child) {
    if (!child->pid || child->state != RL_CHILD_RUNNING)
        return true;
    siginfo_t end = {0};
    if (waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0) {
        *child = (rl_child){.state = RL_CHILD_LOST};
    } else if (end.si_pid) {
        child->state = end.si_code == CLD_EXITED ? RL_CHILD_EXITED : RL_CHILD_KILLED;
        child->code = end.si_status;
    }
    return child->state != RL_CHILD_RUNNING;
}

/* It polls, since a library may not handle SIGCHLD, and a pidfd needs Linux 5.3. */
bool rl_child_await(rl_child *child, int64_t deadline_us) {
    for (int64_t nap_us = FIRST_NAP_US; !has_ended(child);) {
        int64_t left_us = deadline_us - rl_steady_us();
        if (left_us <= 0)
            return false;
        usleep((useconds_t)(nap_us < left_us ? nap_us : left_us));
        nap_us += nap_us < LONGEST_NAP_US ? nap_us / 8 : 0;
    }
    return true;
}

void rl_child_signal(const rl_child *child, int number) {
    if (child->pid)
        kill(child->is_apart ? -child->pid : child->pid, number);
}

void rl_child_end(rl_child *child) {
    if (!has_ended(child))
        rl_child_signal(child, SIGKILL);
    if (!rl_child_await(child, rl_steady_us() + DYING_US))
        *child = (rl_child){.state = RL_CHILD_KILLED, .code = SIGKILL};
    if (child->pid)
        waitpid(child->pid, NULL, WNOHANG);
    child->pid = 0;
}

bool rl_child_has_succeeded(const rl_child *child) {
    return child->state == RL_CHILD_EXITED && !child->code;
}

char *rl_child_fate(char out[RL_CHILD_FATE_SIZE], const rl_child *child) {
    if (child->state == RL_CHILD_EXITED)
        snprintf(out, RL_CHILD_FATE_SIZE, "exited with status %d", child->code);
    else if (child->state == RL_CHILD_KILLED)
        snprintf(out, RL_CHILD_FATE_SIZE, "was ended by signal %d", child->code);
    else
        snprintf(out, RL_CHILD_FATE_SIZE, "left no status");
    return out;
}
