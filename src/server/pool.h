/* Threads that take jobs from a bounded queue. They are started as they are needed. */
#ifndef RL_SERVER_POOL_H
#define RL_SERVER_POOL_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

typedef struct rl_pool rl_pool;
typedef struct rl_job rl_job;

struct rl_job {
    void (*run)(rl_job *job); /* may free the job */
    /* One owner's jobs never take all the threads, or over half of the queue. 0 is no owner. */
    uint64_t owner;
    TAILQ_ENTRY(rl_job) link;
};

typedef struct rl_pool_options {
    size_t threads, longest_queue;
    int niceness; /* added to that of its threads, and so of the threads that they start */
} rl_pool_options;

RL_MUST_CHECK rl_status rl_pool_create(rl_pool **out, rl_pool_options options, rl_error *err);
/* False if it is full or closed. For any thread. */
bool rl_pool_submit(rl_pool *pool, rl_job *job);
/* The jobs that wait or run. */
size_t rl_pool_load(rl_pool *pool);
/* Takes no more jobs, and returns once those that it has are done. Accepts NULL. */
void rl_pool_close(rl_pool *pool);
/* Closes it first. Accepts NULL. */
void rl_pool_destroy(rl_pool *pool);

#endif
