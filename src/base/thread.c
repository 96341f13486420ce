#include "base/thread.h"

#include "base/arena.h"
#include "base/time.h"

#include <signal.h>
#include <string.h>

/* A fault that is blocked would kill the program without running its handler, which may be what
 * reports the crash. */
rl_status rl_thread_start(pthread_t *out, void *(*run)(void *context), void *context,
                          rl_error *err) {
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t i = 0; i < RL_COUNT_OF(faults); i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int cause = pthread_create(out, NULL, run, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot start a thread: %s", strerror(cause));
    return RL_OK;
}

void rl_steady_cond_init(pthread_cond_t *cond) {
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &steady);
    pthread_condattr_destroy(&steady);
}

bool rl_steady_cond_wait(pthread_cond_t *cond, pthread_mutex_t *lock, int64_t deadline_us) {
    if (deadline_us == RL_NEVER)
        return !pthread_cond_wait(cond, lock);
    struct timespec deadline = {deadline_us / RL_SECOND_US, deadline_us % RL_SECOND_US * 1000};
    return rl_steady_us() < deadline_us && !pthread_cond_timedwait(cond, lock, &deadline);
}
