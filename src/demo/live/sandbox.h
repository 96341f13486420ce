/* A private folder and the programs that run in it, none of which outlasts this process, even if it
 * is killed.
 *
 * The kernel kills the programs when this process ends. A sweeper, in a session of its own, reads a
 * pipe that this process and all the programs hold open, and removes the folder when the last of
 * them is gone. */
#ifndef RL_DEMO_LIVE_SANDBOX_H
#define RL_DEMO_LIVE_SANDBOX_H

#include "base/child.h"

typedef struct rl_sandbox_program {
    const char *role;
    rl_child child;
} rl_sandbox_program;

/* For the main thread alone. */
typedef struct rl_sandbox {
    rl_arena *arena;
    const char *folder; /* absolute */
    int lifeline;
    rl_child sweeper;
    RL_ARRAY(rl_sandbox_program) programs;
} rl_sandbox;

/* Call it before any thread starts. The folder becomes the working one, which keeps the paths of
 * sockets short, and $TMPDIR. Every $RACKLENS_ setting is dropped. */
RL_MUST_CHECK rl_status rl_sandbox_enter(rl_sandbox *out, rl_arena *arena, rl_error *err);
/* Returns once the programs and the folder are gone. Also after a failure to enter. */
void rl_sandbox_leave(rl_sandbox *sandbox);

/* Starts `words`, which end with NULL. What it prints goes to ROLE.log. */
RL_MUST_CHECK rl_status rl_sandbox_start(rl_sandbox *sandbox, const char *role,
                                         const char *const *words, rl_error *err);
/* Fails if a program has, with its last words. */
RL_MUST_CHECK rl_status rl_sandbox_check(rl_sandbox *sandbox, rl_error *err);

#endif
