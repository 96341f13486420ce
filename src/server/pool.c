#include "server/pool.h"

#include "base/thread.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

typedef struct worker {
    rl_pool *pool;
    pthread_t thread;
    uint64_t owner; /* of the job in hand */
} worker;

struct rl_pool {
    rl_pool_options options;
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    TAILQ_HEAD(, rl_job) queue;
    size_t queued, running, started;
    bool is_closed;
    worker workers[];
};

rl_status rl_pool_create(rl_pool **out, rl_pool_options options, rl_error *err) {
    rl_pool *pool = *out = calloc(1, sizeof *pool + options.threads * sizeof(worker));
    if (!pool)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    pool->options = options;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_news, NULL);
    TAILQ_INIT(&pool->queue);
    return RL_OK;
}

static bool may_run(const rl_pool *pool, uint64_t owner) {
    size_t held = 0;
    for (size_t i = 0; owner && i < pool->started; i++)
        held += pool->workers[i].owner == owner;
    return !held || held + 1 < pool->options.threads;
}

static bool may_wait(const rl_pool *pool, uint64_t owner) {
    size_t held = 0;
    for (const rl_job *job = TAILQ_FIRST(&pool->queue); owner && job; job = TAILQ_NEXT(job, link))
        held += job->owner == owner;
    return pool->queued < pool->options.longest_queue && held <= pool->options.longest_queue / 2;
}

/* A job that is passed over is left to its owner's running jobs, whose threads look again. */
static rl_job *await_job(rl_pool *pool) {
    for (;;) {
        for (rl_job *job = TAILQ_FIRST(&pool->queue); job; job = TAILQ_NEXT(job, link))
            if (may_run(pool, job->owner))
                return job;
        if (pool->is_closed)
            return NULL;
        pthread_cond_wait(&pool->has_news, &pool->lock);
    }
}

static void *work(void *context) {
    worker *self = context;
    rl_pool *pool = self->pool;
    id_t thread = (id_t)gettid();
    setpriority(PRIO_PROCESS, thread, getpriority(PRIO_PROCESS, thread) + pool->options.niceness);

    pthread_mutex_lock(&pool->lock);
    for (rl_job *job; (job = await_job(pool));) {
        TAILQ_REMOVE(&pool->queue, job, link);
        pool->queued--;
        pool->running++;
        self->owner = job->owner;
        pthread_mutex_unlock(&pool->lock);
        job->run(job);
        pthread_mutex_lock(&pool->lock);
        self->owner = 0;
        pool->running--;
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static bool has_worker(rl_pool *pool) {
    if (pool->queued + pool->running >= pool->started && pool->started < pool->options.threads) {
        worker *added = &pool->workers[pool->started];
        added->pool = pool;
        pool->started += rl_thread_start(&added->thread, work, added, NULL) == RL_OK;
    }
    return pool->started > 0;
}

bool rl_pool_submit(rl_pool *pool, rl_job *job) {
    pthread_mutex_lock(&pool->lock);
    bool is_taken = !pool->is_closed && may_wait(pool, job->owner) && has_worker(pool);
    if (is_taken) {
        TAILQ_INSERT_TAIL(&pool->queue, job, link);
        pool->queued++;
    }
    pthread_mutex_unlock(&pool->lock);
    if (is_taken)
        pthread_cond_signal(&pool->has_news);
    return is_taken;
}

size_t rl_pool_load(rl_pool *pool) {
    pthread_mutex_lock(&pool->lock);
    size_t load = pool->queued + pool->running;
    pthread_mutex_unlock(&pool->lock);
    return load;
}

void rl_pool_close(rl_pool *pool) {
    if (!pool || pool->is_closed)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_closed = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_news);
    for (size_t i = 0; i < pool->started; i++)
        pthread_join(pool->workers[i].thread, NULL);
}

void rl_pool_destroy(rl_pool *pool) {
    if (!pool)
        return;
    rl_pool_close(pool);
    pthread_cond_destroy(&pool->has_news);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
