/* A thread that runs one probe when asked. Whoever asks never waits for it past a deadline, since
 * a read of a dead device or file system may never return, and cannot be interrupted. */
#ifndef RL_COLLECT_RUNNER_H
#define RL_COLLECT_RUNNER_H

#include "collect/probe.h"

typedef struct rl_runner rl_runner;

/* What came of a request. It lasts until the next. */
typedef struct rl_work {
    rl_slice lines;
    const char *failure, *shortfall; /* or NULL */
    int64_t ended_us;                /* by rl_steady_us */
} rl_work;

/* Takes `probe`, even if it fails. */
RL_MUST_CHECK rl_status rl_runner_create(rl_runner **out, rl_probe *probe, rl_error *err);
/* A runner that is busy is left to clean up after itself, if it ever returns. */
void rl_runner_destroy(rl_runner *runner);

/* The last request must have been answered. */
void rl_runner_ask(rl_runner *runner, int64_t time_us);
/* False if it is still busy when rl_steady_us reaches `deadline_us`. */
bool rl_runner_await(rl_work *out, rl_runner *runner, int64_t deadline_us);

#endif
