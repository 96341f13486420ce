#include "server/heaps.h"

#include "base/cores.h"
#include "base/thread.h"

#include <malloc.h>

enum { MOST_HEAPS = 8, MAPPED_FROM_BYTES = 4 << 20, KEPT_AT_END_BYTES = 8 << 20, TRIM_EVERY_S = 5 };

struct rl_trimmer {
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t woken;
    bool must_stop;
    rl_db_spares *spares;
};

/* By default there are eight heaps for a core, and questions' threads come to use them all. After
 * one large block has been freed each may keep 64 MB at its end, where malloc_trim reaches only the
 * main heap's. Keeping nothing there would slow large writes. */
void rl_heaps_limit(void) {
#ifdef __GLIBC__
    int cores = rl_usable_cores();
    mallopt(M_ARENA_MAX, cores < MOST_HEAPS ? cores : MOST_HEAPS);
    mallopt(M_MMAP_THRESHOLD, MAPPED_FROM_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_AT_END_BYTES);
#endif
}

/* One block that lasts pins all the free space beneath it, which only malloc_trim gives back. */
static void trim(rl_db_spares *spares) {
    rl_db_spares_thin(spares);
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static void *keep_trimming(void *context) {
    rl_trimmer *trimmer = context;
    pthread_mutex_lock(&trimmer->lock);
    while (!trimmer->must_stop) {
        int64_t due_us = rl_steady_us() + TRIM_EVERY_S * RL_SECOND_US;
        if (!rl_steady_cond_wait(&trimmer->woken, &trimmer->lock, due_us))
            trim(trimmer->spares);
    }
    pthread_mutex_unlock(&trimmer->lock);
    return NULL;
}

rl_status rl_trimmer_start(rl_trimmer **out, rl_arena *arena, rl_db_spares *spares, rl_error *err) {
    rl_trimmer *trimmer = RL_NEW(arena, rl_trimmer);
    *trimmer = (rl_trimmer){.lock = PTHREAD_MUTEX_INITIALIZER, .spares = spares};
    rl_steady_cond_init(&trimmer->woken);
    rl_status status = rl_thread_start(&trimmer->thread, keep_trimming, trimmer, err);
    *out = status == RL_OK ? trimmer : NULL;
    return status;
}

void rl_trimmer_stop(rl_trimmer *trimmer) {
    if (!trimmer)
        return;
    pthread_mutex_lock(&trimmer->lock);
    trimmer->must_stop = true;
    pthread_cond_signal(&trimmer->woken);
    pthread_mutex_unlock(&trimmer->lock);
    pthread_join(trimmer->thread, NULL);
    pthread_cond_destroy(&trimmer->woken);
}
