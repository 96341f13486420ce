/* The thread that reports progress and carries out cancellation. */
#include "db/internal.h"

#include <time.h>

enum { PAUSE_NS = 50 * 1000 * 1000, SECOND_NS = 1000 * 1000 * 1000 };

bool rl_db_cancelled(const rl_db *db) {
    return db->cancelled;
}

void rl_db_report_progress(rl_db *db, double done) {
    db->scan_done = done;
}

/* Returns false, and early, when the watcher must stop. */
static bool pause_watching(rl_watcher *watcher) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + PAUSE_NS) / SECOND_NS;
    until.tv_nsec = (until.tv_nsec + PAUSE_NS) % SECOND_NS;

    pthread_mutex_lock(&watcher->lock);
    while (!watcher->must_stop &&
           pthread_cond_timedwait(&watcher->wake, &watcher->lock, &until) == 0)
        continue;
    bool goes_on = !watcher->must_stop;
    pthread_mutex_unlock(&watcher->lock);
    return goes_on;
}

static void *watch(void *context) {
    rl_db *db = context;
    do {
        double done = !db->connection ? 0 : duckdb_query_progress(db->connection).percentage / 100;
        if (done <= 0 && db->scan_done > 0)
            done = db->scan_done;
        if (!db->options.watch(db->options.context, done > 1 ? 1 : done))
            db->cancelled = true;
        /* Every time, since DuckDB forgets an interrupt that comes just before a statement. */
        if (db->cancelled && db->connection)
            duckdb_interrupt(db->connection);
    } while (pause_watching(&db->watcher));
    return NULL;
}

static void release(rl_watcher *watcher) {
    pthread_cond_destroy(&watcher->wake);
    pthread_mutex_destroy(&watcher->lock);
}

bool rl_db_start_watcher(rl_db *db) {
    rl_watcher *watcher = &db->watcher;
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&watcher->wake, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_mutex_init(&watcher->lock, NULL);

    watcher->is_running = pthread_create(&watcher->thread, NULL, watch, db) == 0;
    if (!watcher->is_running)
        release(watcher);
    return watcher->is_running;
}

void rl_db_stop_watcher(rl_db *db) {
    rl_watcher *watcher = &db->watcher;
    if (!watcher->is_running)
        return;
    pthread_mutex_lock(&watcher->lock);
    watcher->must_stop = true;
    pthread_cond_signal(&watcher->wake);
    pthread_mutex_unlock(&watcher->lock);
    pthread_join(watcher->thread, NULL);
    release(watcher);
    watcher->is_running = false;
}
