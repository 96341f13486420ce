/* Upkeep in the background: a thread for each job, so that a long merge holds up no sealing. */
#include "base/thread.h"
#include "store/internal.h"

#include <sys/resource.h>
#include <unistd.h>

enum { SEAL_EVERY_S = 1, COMPACT_EVERY_S = 60, RETRY_AFTER_S = 5, COMPACTION_NICENESS = 10 };

typedef struct worker {
    struct rl_keeper *keeper;
    pthread_t thread;
    bool is_started, is_woken;
    rl_arena arena;
    rl_upkeep upkeep;
    size_t damage_reported;
    rl_error last_failure;
} worker;

typedef struct rl_keeper {
    rl_store *store;
    pthread_mutex_t lock;
    pthread_cond_t has_news;
    atomic_bool stops;
    worker sealer, compactor;
} rl_keeper;

static void wake(worker *w) {
    pthread_mutex_lock(&w->keeper->lock);
    w->is_woken = true;
    pthread_cond_broadcast(&w->keeper->has_news);
    pthread_mutex_unlock(&w->keeper->lock);
}

/* False if it is time to stop. */
static bool rest(worker *w, int seconds) {
    rl_keeper *k = w->keeper;
    bool has_failed = w->last_failure.status != RL_OK;
    int64_t until_us = rl_steady_us() + (has_failed ? RETRY_AFTER_S : seconds) * RL_SECOND_US;
    pthread_mutex_lock(&k->lock);
    while (!k->stops && (!w->is_woken || has_failed) &&
           rl_steady_cond_wait(&k->has_news, &k->lock, until_us))
        continue;
    w->is_woken = false;
    pthread_mutex_unlock(&k->lock);
    return !k->stops;
}

static void report(rl_store *store, const rl_error *err) {
    if (store->options.report)
        store->options.report(store->options.context, err);
}

/* A failure that goes on, such as a full disk, is reported once. */
static void conclude(worker *w, rl_status status, const rl_error *err) {
    rl_store *store = w->keeper->store;
    for (; w->damage_reported < w->upkeep.damaged.count; w->damage_reported++) {
        rl_error damage;
        rl_error_set(&damage, RL_ERR_INPUT, NULL, "%s/%s is damaged", store->path,
                     w->upkeep.damaged.items[w->damage_reported]);
        rl_error_hint(&damage, "'racklens store verify' says more");
        report(store, &damage);
    }
    bool has_failed = status != RL_OK && status != RL_ERR_CANCELLED;
    store->upkeep_failures += has_failed;
    if (has_failed && !rl_equal(err->message, w->last_failure.message))
        report(store, err);
    w->last_failure = has_failed ? *err : (rl_error){0};
}

static void *keep_sealing(void *context) {
    worker *w = context;
    rl_store *store = w->keeper->store;
    do {
        rl_error err;
        int64_t seals = store->seals;
        conclude(w, rl_store_seal(&w->upkeep, store->options.seal_age_us, &err), &err);
        if (store->seals != seals)
            wake(&w->keeper->compactor);
    } while (rest(w, SEAL_EVERY_S));
    return NULL;
}

static void *keep_compacting(void *context) {
    worker *w = context;
    setpriority(PRIO_PROCESS, (id_t)gettid(), COMPACTION_NICENESS);
    do {
        rl_error err;
        conclude(w, rl_store_compact(&w->upkeep, RL_COMPACT_WHAT_IS_DUE, &err), &err);
    } while (rest(w, COMPACT_EVERY_S));
    return NULL;
}

static bool start(worker *w, rl_keeper *keeper, void *(*work)(void *), rl_error *err) {
    w->upkeep = (rl_upkeep){keeper->store, .stops = &keeper->stops, .arena = &w->arena};
    return w->is_started = rl_thread_start(&w->thread, work, w, err) == RL_OK;
}

rl_status rl_store_start_upkeep(rl_store *store, rl_error *err) {
    rl_keeper *k = store->keeper = RL_NEW(&store->arena, rl_keeper);
    *k = (rl_keeper){store, PTHREAD_MUTEX_INITIALIZER, .sealer.keeper = k, .compactor.keeper = k};
    rl_steady_cond_init(&k->has_news);
    return start(&k->compactor, k, keep_compacting, err) && start(&k->sealer, k, keep_sealing, err)
               ? RL_OK
               : RL_ERR_SYSTEM;
}

void rl_keeper_wake(rl_keeper *keeper) {
    if (keeper)
        wake(&keeper->sealer);
}

void rl_keeper_stop(rl_keeper *keeper) {
    if (!keeper)
        return;
    keeper->stops = true;
    wake(&keeper->sealer);
    worker *workers[] = {&keeper->sealer, &keeper->compactor};
    for (size_t i = 0; i < RL_COUNT_OF(workers); i++) {
        if (workers[i]->is_started)
            pthread_join(workers[i]->thread, NULL);
        rl_arena_release(&workers[i]->arena);
    }
}
