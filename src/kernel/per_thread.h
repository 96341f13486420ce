/* A zeroed block of memory for each thread that asks. Threads that we do not own cannot be given
 * state when they start, and thread-local storage would outlive the object that it belongs to. */
#ifndef RL_KERNEL_PER_THREAD_H
#define RL_KERNEL_PER_THREAD_H

#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

typedef struct rl_thread_block {
    struct rl_thread_block *next;
    pthread_t owner;
    void *memory;
} rl_thread_block;

/* Zero is empty. */
typedef struct rl_per_thread {
    _Atomic(rl_thread_block *) first;
} rl_per_thread;

/* The calling thread's block, or NULL if memory ran out. `size` is the same in every call. It walks
 * a list, so ask once for a batch of rows. */
void *rl_per_thread_get(rl_per_thread *blocks, size_t size);
/* For when no thread uses its block any more. Leaves `blocks` empty. */
void rl_per_thread_release(rl_per_thread *blocks);

#endif
