/* Another program as a child of this one. Whoever starts a child ends it, and only that reaps it,
 * so a signal can never reach a process that has since been given its id. */
#ifndef RL_BASE_CHILD_H
#define RL_BASE_CHILD_H

#include "base/text.h"

#include <stdint.h>
#include <sys/types.h>

/* In place of a descriptor: /dev/null. */
enum { RL_CHILD_NOTHING = -1 };

enum { RL_CHILD_MOST_FILES = 4, RL_CHILD_FATE_SIZE = 32 };

typedef struct rl_child_options {
    const char *const *words;       /* end with NULL; the first is looked for on $PATH */
    const char *const *environment; /* likewise; NULL for ours */
    const char *folder;             /* NULL for ours */
    /* Its descriptors from 0 on. It also inherits any others that are not closed on exec. */
    int files[RL_CHILD_MOST_FILES], file_count;
    /* It has a session of its own, out of the terminal's reach, and is signalled with all that it
     * starts there. Otherwise it shares our process group, and ignores the signals that we do. */
    bool is_apart;
} rl_child_options;

/* One thread at a time. Zero is no child, and a process that was forked is `{.pid = pid}`. */
typedef struct rl_child {
    pid_t pid; /* 0 once it has been reaped */
    bool is_apart;
    enum {
        RL_CHILD_RUNNING,
        RL_CHILD_EXITED,
        RL_CHILD_KILLED,
        RL_CHILD_LOST, /* something else reaped it, as the kernel does while SIGCHLD is ignored */
    } state;
    int code; /* the status that it exited with, or the signal that killed it */
} rl_child;

/* It has no signal blocked. Gives 0, or an errno and no child. */
int rl_child_start(rl_child *out, const rl_child_options *options);
/* Whether it has ended by the time that rl_steady_us reaches `deadline_us`. With 0 it only looks.
 */
bool rl_child_await(rl_child *child, int64_t deadline_us);
void rl_child_signal(const rl_child *child, int number);
/* Kills it if it still runs, and reaps it. One that cannot die, as on a dead file system, is left
 * behind after 5 s. */
void rl_child_end(rl_child *child);

/* These two are for one that has ended. */
bool rl_child_has_succeeded(const rl_child *child);
/* "exited with status 3", or "was ended by signal 9". Returns `out`. */
char *rl_child_fate(char out[RL_CHILD_FATE_SIZE], const rl_child *child);

/* Our environment, less each NAME=VALUE that fits one of the shell patterns, which end with NULL.
 * The result does not yet. */
rl_strings rl_environment_without(rl_arena *arena, const char *const *patterns);

#endif
