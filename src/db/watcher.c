/* The thread that reports progress and carries out cancellation. */
#include "base/thread.h"
#include "db/internal.h"

enum { PAUSE_US = 50 * 1000 };

bool rl_db_cancelled(const rl_db *db) {
    return db->cancelled;
}

void rl_db_report_progress(rl_db *db, double done) {
    db->scan_done = done;
}

/* Returns false, and early, when the watcher must stop. */
static bool pause_watching(rl_watcher *watcher) {
    int64_t until_us = rl_steady_us() + PAUSE_US;
    pthread_mutex_lock(&watcher->lock);
    while (!watcher->must_stop && rl_steady_cond_wait(&watcher->wake, &watcher->lock, until_us))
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

rl_status rl_db_start_watcher(rl_db *db, rl_error *err) {
    rl_watcher *watcher = &db->watcher;
    rl_steady_cond_init(&watcher->wake);
    pthread_mutex_init(&watcher->lock, NULL);
    rl_status status = rl_thread_start(&watcher->thread, watch, db, err);
    watcher->is_running = status == RL_OK;
    if (!watcher->is_running)
        release(watcher);
    return status;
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
