#include "kernel/workspace.h"
#include "base/thread.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 16,
    LARGE_BYTES = 1 << 22,
    ROWS_PER_THREAD = 1 << 15, /* with fewer, starting a thread costs more than it saves */
};

void rl_workspace_release(rl_workspace *workspace) {
    RL_EACH (possession, workspace->possessions)
        possession->release(possession->object);
    rl_arena_release(&workspace->arena);
    *workspace = (rl_workspace){0};
}

bool rl_workspace_fail(rl_workspace *workspace, int fault) {
    atomic_compare_exchange_strong(&workspace->fault, &(int){0}, fault);
    return false;
}

bool rl_workspace_goes_on(rl_workspace *workspace) {
    return *workspace->cancelled ? rl_workspace_fail(workspace, ECANCELED) : !workspace->fault;
}

/* Faulting in a large array by ordinary pages takes longer than filling it. */
static void *in_huge_pages(void *memory, size_t bytes) {
    if (memory && bytes >= LARGE_BYTES) {
        size_t before = (uintptr_t)memory % (size_t)sysconf(_SC_PAGESIZE);
        madvise((char *)memory - before, before + bytes, MADV_HUGEPAGE);
    }
    return memory;
}

void *rl_workspace_calloc(rl_workspace *workspace, size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        rl_workspace_fail(workspace, ENOMEM);
    return in_huge_pages(memory, count * size);
}

bool rl_workspace_grow(rl_workspace *workspace, void *items, size_t *capacity, size_t count,
                       size_t size) {
    if (count < *capacity)
        return true;
    size_t wanted = count < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * count;
    void *memory;
    memcpy((void *)&memory, items, sizeof memory);
    memory = in_huge_pages(reallocarray(memory, wanted, size), wanted * size);
    if (!memory)
        return rl_workspace_fail(workspace, ENOMEM);
    memcpy(items, (const void *)&memory, sizeof memory);
    *capacity = wanted;
    return true;
}

void *rl_workspace_array(rl_workspace *workspace, size_t count, size_t size) {
    void *memory = rl_workspace_calloc(workspace, count, size);
    RL_PUSH(&workspace->arena, &workspace->possessions, {memory, free});
    return memory;
}

void *rl_workspace_object(rl_workspace *workspace, size_t size, void (*release)(void *object)) {
    void *object = rl_arena_alloc(&workspace->arena, 1, size);
    RL_PUSH(&workspace->arena, &workspace->possessions, {object, release});
    return object;
}

size_t rl_workspace_memory_left(const rl_workspace *workspace) {
    size_t used = workspace->memory_used;
    return used < workspace->memory_limit ? workspace->memory_limit - used : 0;
}

size_t rl_workspace_offer(rl_workspace *workspace, rl_offer_kind kind, const void *object) {
    RL_PUSH(&workspace->arena, &workspace->offers, {kind, object});
    return workspace->offers.count - 1;
}

const void *rl_workspace_offered(const rl_workspace *workspace, rl_offer_kind kind,
                                 int64_t number) {
    if (number < 0 || (size_t)number >= workspace->offers.count)
        return NULL;
    const rl_offered *offer = &workspace->offers.items[number];
    return offer->kind == kind ? offer->object : NULL;
}

/* This thread works too, so one that cannot be started costs only time. */
void rl_workspace_share(rl_workspace *workspace, size_t rows, void *(*work)(void *),
                        void *context) {
    size_t useful = rows / ROWS_PER_THREAD + 1;
    size_t threads = useful < workspace->threads ? useful : workspace->threads;
    pthread_t *others = threads > 1 ? calloc(threads, sizeof *others) : NULL;
    size_t started = 0;
    while (others && started + 1 < threads &&
           rl_thread_start(&others[started], work, context, NULL) == RL_OK)
        started++;
    work(context);
    for (size_t i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    free(others);
}
