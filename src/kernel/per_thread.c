#include "kernel/per_thread.h"

#include <stdlib.h>

/* No lock is needed: blocks are only ever added, and only by their owner. */
void *rl_per_thread_get(rl_per_thread *blocks, size_t size) {
    pthread_t self = pthread_self();
    for (rl_thread_block *block = blocks->first; block; block = block->next)
        if (pthread_equal(block->owner, self))
            return block->memory;

    rl_thread_block *block = malloc(sizeof *block);
    void *memory = calloc(1, size > 0 ? size : 1);
    if (!block || !memory) {
        free(block);
        free(memory);
        return NULL;
    }
    *block = (rl_thread_block){.next = blocks->first, .owner = self, .memory = memory};
    while (!atomic_compare_exchange_weak(&blocks->first, &block->next, block))
        continue;
    return memory;
}

void rl_per_thread_release(rl_per_thread *blocks) {
    for (rl_thread_block *block = blocks->first, *next; block; block = next) {
        next = block->next;
        free(block->memory);
        free(block);
    }
    blocks->first = NULL;
}
