#include "collect/worker.h"

#include "base/time.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>

/* While it is BUSY or ABANDONED, the probe and `work` are the thread's alone. */
typedef enum phase { IDLE, BUSY, DISMISSED, ABANDONED } phase;

struct rl_worker {
    rl_probe *probe; /* in whose arena the worker lives */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    phase phase;
    int64_t time_us;
    rl_work work;
    rl_error failure;
};

int64_t rl_worker_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * RL_SECOND_US + now.tv_nsec / 1000;
}

static void release(rl_worker *worker) {
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    rl_probe_destroy(worker->probe);
}

static void answer(rl_worker *worker) {
    rl_probe *probe = worker->probe;
    rl_status status = rl_probe_sample(probe, worker->time_us, &worker->failure);
    worker->work = (rl_work){{probe->lines.data, probe->lines.length},
                             status == RL_OK ? NULL : worker->failure.message,
                             probe->shortfall,
                             rl_worker_clock()};
}

static void *serve(void *context) {
    rl_worker *worker = context;
    pthread_mutex_lock(&worker->lock);
    for (;;) {
        while (worker->phase == IDLE)
            pthread_cond_wait(&worker->changed, &worker->lock);
        if (worker->phase != BUSY)
            break;
        pthread_mutex_unlock(&worker->lock);
        answer(worker);
        pthread_mutex_lock(&worker->lock);
        if (worker->phase == BUSY)
            worker->phase = IDLE;
        pthread_cond_signal(&worker->changed);
    }
    bool is_abandoned = worker->phase == ABANDONED;
    pthread_mutex_unlock(&worker->lock);
    if (is_abandoned)
        release(worker);
    return NULL;
}

rl_status rl_worker_create(rl_worker **out, rl_probe *probe, rl_error *err) {
    rl_worker *worker = RL_NEW(&probe->arena, rl_worker);
    worker->probe = probe;
    pthread_mutex_init(&worker->lock, NULL);
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    pthread_cond_init(&worker->changed, &steady);
    pthread_condattr_destroy(&steady);

    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(&worker->thread, NULL, serve, worker);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    *out = cause ? NULL : worker;
    if (!cause)
        return RL_OK;
    release(worker);
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot start a thread: %s", strerror(cause));
}

void rl_worker_destroy(rl_worker *worker) {
    pthread_t thread = worker->thread;
    pthread_mutex_lock(&worker->lock);
    bool is_busy = worker->phase == BUSY;
    worker->phase = is_busy ? ABANDONED : DISMISSED;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    if (is_busy) {
        pthread_detach(thread);
        return;
    }
    pthread_join(thread, NULL);
    release(worker);
}

void rl_worker_ask(rl_worker *worker, int64_t time_us) {
    pthread_mutex_lock(&worker->lock);
    worker->time_us = time_us;
    worker->phase = BUSY;
    pthread_mutex_unlock(&worker->lock);
    pthread_cond_signal(&worker->changed);
}

bool rl_worker_await(rl_work *out, rl_worker *worker, int64_t deadline_us) {
    struct timespec deadline = {deadline_us / RL_SECOND_US, deadline_us % RL_SECOND_US * 1000};
    pthread_mutex_lock(&worker->lock);
    for (int timed_out = 0; worker->phase == BUSY && !timed_out;)
        timed_out = pthread_cond_timedwait(&worker->changed, &worker->lock, &deadline);
    bool is_done = worker->phase == IDLE;
    pthread_mutex_unlock(&worker->lock);
    if (is_done)
        *out = worker->work;
    return is_done;
}
