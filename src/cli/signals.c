#include "cli/signals.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

enum { TICK_US = 100000, TICKS_OF_GRACE = 8, TICKS_OF_LONGER_GRACE = 100 };

static atomic_int stop_signal;
static atomic_bool is_stopping;
static atomic_int ticks;
static atomic_int grace = TICKS_OF_GRACE;
static atomic_bool was_awaited, pipe_closed;
static atomic_bool has_guarded_file;
static char guarded_file[PATH_MAX];

/* No handler restarts system calls, so each tick also frees a read or write that is blocked. */
static void on_tick(int number) {
    (void)number;
    if (++ticks < grace)
        return;
    if (has_guarded_file)
        unlink(guarded_file);
    _exit(128 + stop_signal);
}

static void handle(int number, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler};
    sigaction(number, &action, NULL);
}

static void on_stop(int number) {
    int none = 0;
    if (!atomic_compare_exchange_strong(&stop_signal, &none, number))
        return;
    is_stopping = true;
    struct itimerval ticking = {.it_interval.tv_usec = TICK_US, .it_value.tv_usec = TICK_US};
    handle(SIGALRM, on_tick);
    setitimer(ITIMER_REAL, &ticking, NULL);
}

static void on_closed_pipe(int number) {
    (void)number;
    pipe_closed = true;
}

void rl_signals_install(void) {
    handle(SIGINT, on_stop);
    handle(SIGTERM, on_stop);
    handle(SIGPIPE, on_closed_pipe);
    handle(SIGXFSZ, SIG_IGN);
    handle(SIGCHLD, SIG_DFL); /* if our parent left it ignored, children would leave no status */

    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* not under nohup */
        handle(SIGHUP, on_stop);
}

void rl_signals_allow_longer(void) {
    grace = TICKS_OF_LONGER_GRACE;
}

int rl_signals_stop(void) {
    return was_awaited ? 0 : stop_signal;
}

bool rl_signals_should_stop(const void *context) {
    (void)context;
    return rl_signals_stop() != 0;
}

/* If the signal comes just before the pause, the next tick ends that. */
void rl_signals_await_stop(void) {
    while (!stop_signal)
        pause();
    was_awaited = true;
}

const atomic_bool *rl_signals_flag(void) {
    return &is_stopping;
}

bool rl_signals_pipe_closed(void) {
    return pipe_closed;
}

void rl_signals_guard_file(const char *path) {
    has_guarded_file = false;
    if (path && snprintf(guarded_file, sizeof guarded_file, "%s", path) < (int)sizeof guarded_file)
        has_guarded_file = true;
}
