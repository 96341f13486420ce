/* Times the kernels through SQL, on simulated readings of 1,000 nodes.
 *
 *     series_bench [ROWS] */
#include "db/db.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct moment {
    double wall_s, cpu_s;
} moment;

static double seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static moment last;
static rl_error err;

/* Prints the time since the last lap, unless `name` is NULL. */
static void lap(const char *name, rl_status status) {
    if (status != RL_OK) {
        fprintf(stderr, "error: %s\n", err.message);
        exit(1);
    }
    moment now = {seconds(CLOCK_MONOTONIC), seconds(CLOCK_PROCESS_CPUTIME_ID)};
    if (name)
        printf("  %-24s %7.3f s %7.3f s of CPU\n", name, now.wall_s - last.wall_s,
               now.cpu_s - last.cpu_s);
    last = now;
}

/* `position` is the SQL for the reading that row `range` holds. */
static void measure(const char *title, long rows, const char *position, int nodes) {
    rl_arena arena = {0};
    rl_db *db;
    printf("%s\n", title);
    lap(NULL, RL_OK);
    lap("open", rl_db_create(&db, &(rl_db_options){0}, &err));
    const char *create =
        rl_format(&arena,
                  "CREATE TABLE s AS SELECT 'node' || i %% %d AS k, i // %d * 10 AS t, "
                  "i::DOUBLE AS v FROM (SELECT %s AS i FROM range(%ld))",
                  nodes, nodes, position, rows);
    lap(NULL, rl_db_execute(db, create, &err));

    const char *key[] = {"k"};
    lap("scan alone", rl_db_execute(db, "SELECT sum(strlen(k)), max(t), sum(v) FROM s", &err));
    lap("load", rl_db_load_series(db, &(rl_series_query){"s", "t", "v", NULL, {key, 1}}, &err));
    lap("interpolate",
        rl_db_execute(db, "SELECT sum(rl_interpolate(0, 25, t + 3, k)) FROM s", &err));
    lap("count steps", rl_db_execute(db, "SELECT count(*) FROM rl_steps(0)", &err));
    lap("mean rate by node",
        rl_db_execute(db, "SELECT avg(v / (t1 - t0)) FROM rl_increases(0, 0, 0) GROUP BY k0",
                      &err));
    rl_db_destroy(db);
    lap("close", RL_OK);
    rl_arena_release(&arena);
}

int main(int argc, char **argv) {
    long rows = argc > 1 ? strtol(argv[1], NULL, 10) : 10000000;
    char shuffled[64];
    snprintf(shuffled, sizeof shuffled, "(hash(range) %% %ld)::BIGINT", rows);
    measure("In time order", rows, "range", 1000);
    measure("Shuffled, with gaps and duplicates", rows, shuffled, 1000);
    measure("Shuffled, all of one node", rows, shuffled, 1);
    return 0;
}
