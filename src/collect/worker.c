#include "collect/worker.h"

#include "collect/thread.h"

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
                             rl_steady_now()};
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
    rl_steady_cond_init(&worker->changed);
    rl_status status = rl_thread_start(&worker->thread, serve, worker, err);
    *out = status == RL_OK ? worker : NULL;
    if (status != RL_OK)
        release(worker);
    return status;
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
    pthread_mutex_lock(&worker->lock);
    while (worker->phase == BUSY &&
           rl_steady_cond_wait(&worker->changed, &worker->lock, deadline_us))
        continue;
    bool is_done = worker->phase == IDLE;
    pthread_mutex_unlock(&worker->lock);
    if (is_done)
        *out = worker->work;
    return is_done;
}
