/* plant FAULT: commits a fault on purpose, and ends with status 0. The suite must notice each. */
#include "db/function.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char shared[64];
static volatile size_t length = sizeof shared; /* so that memset is really called */
static atomic_bool is_written;

static void *write_first(void *unused) {
    memset(shared, 1, length);
    atomic_store_explicit(&is_written, true, memory_order_relaxed);
    return unused;
}

/* A relaxed flag makes the writes take turns, but orders nothing. */
static void race(void) {
    pthread_t other;
    if (pthread_create(&other, NULL, write_first, NULL) != 0)
        abort();
    while (!atomic_load_explicit(&is_written, memory_order_relaxed))
        sched_yield();
    memset(shared, 2, length);
    pthread_join(other, NULL);
}

static void race_in_a_killed_process(void) {
    if (fork() == 0) {
        close(STDERR_FILENO);
        race();
        raise(SIGKILL);
    }
    wait(NULL);
}

static void run_race(const rl_call *call) {
    race();
    memset(call->results, 0, call->rows * sizeof(int64_t));
}

static void race_under_duckdb(void) {
    static const rl_function function = {
        .name = "race", .result = DUCKDB_TYPE_BIGINT, .is_volatile = true, .run = run_race};
    rl_db *db = NULL;
    if (rl_db_create(&db, NULL, NULL) != RL_OK || !rl_db_register(db, &function, 1) ||
        rl_db_execute(db, "SELECT race()", NULL) != RL_OK)
        abort();
    rl_db_destroy(db);
}

static void lock_both_ways(void) {
    static pthread_mutex_t locks[] = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER};
    for (int first = 0; first < 2; first++) {
        pthread_mutex_lock(&locks[first]);
        pthread_mutex_lock(&locks[!first]);
        pthread_mutex_unlock(&locks[!first]);
        pthread_mutex_unlock(&locks[first]);
    }
}

int main(int count, char **words) {
    const char *fault = count == 2 ? words[1] : "";
    if (rl_equal(fault, "killed"))
        race_in_a_killed_process();
    else if (rl_equal(fault, "duckdb"))
        race_under_duckdb();
    else if (rl_equal(fault, "locks"))
        lock_both_ways();
    else
        return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
