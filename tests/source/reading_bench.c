/* Times reading simulated LDMS and sacct files, each at two sizes, against DuckDB's own CSV reader
 * on the same file and columns. sacct's JSON has no peer that streams. */
#include "format/sacct_json.h"
#include "source/source.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { RUNS = 3, COLUMNS = 5, JSON_JOBS = 20000 };

typedef struct trial {
    const char *format;
    long rows;
    const char *simulation, *csv_options;
    rl_source_column columns[COLUMNS];
    const char *peer_columns;
} trial;

static const trial trials[] = {
    {"ldms",
     5000000,
     "1700000000.001731::DECIMAL(16, 6) + range // 500 AS \"#Time\", 1731 AS Time_usec, "
     "'n' || range % 500 AS ProducerName, range % 500 AS component_id, range // 9999 AS job_id, "
     "0 AS app_id, 196000000 AS MemTotal, hash(range) % 99999999 AS MemFree, "
     "hash(-range) % 99999999 AS MemAvailable",
     "delim ',', quote ''",
     {{.name = "Time", .reading = RL_READ_TIME},
      {.name = "ProducerName"},
      {.name = "job_id", .reading = RL_READ_LABEL},
      {.name = "MemTotal", .reading = RL_READ_NUMBER},
      {.name = "MemAvailable", .reading = RL_READ_NUMBER}},
     "\"#Time\", ProducerName, job_id, MemTotal, MemAvailable"},
    {"sacct",
     1000000,
     "range AS JobID, 'run' || range % 500 AS JobName, 'u' || range % 300 AS User, "
     "'COMPLETED' AS State, strftime(make_timestamp((1700000000 + range * 20) * 1000000), "
     "'%Y-%m-%dT%H:%M:%S') AS Start, strftime(Start::TIMESTAMP + INTERVAL 1 HOUR, "
     "'%Y-%m-%dT%H:%M:%S') AS End, '1-00:00:00' AS Timelimit, 64 AS AllocCPUS, "
     "'4000Mc' AS ReqMem, 'billing=64,cpu=64,mem=250G,node=2' AS AllocTRES, "
     "'n[' || range % 900 || '-' || range % 900 + 1 || ']' AS NodeList",
     "delim '|'",
     {{.name = "job"},
      {.name = "node", .reading = RL_READ_LIST},
      {.name = "start", .reading = RL_READ_EDGE},
      {.name = "end", .reading = RL_READ_EDGE},
      {.name = "cores", .reading = RL_READ_NUMBER}},
     "JobID, NodeList, Start, \"End\", AllocCPUS"},
};

static rl_error err;

static void check(rl_status status) {
    if (status != RL_OK) {
        fprintf(stderr, "error: %s\n", err.message);
        exit(1);
    }
}

static double time_reading(const trial *t, const char *path, bool is_peer) {
    rl_arena arena = {0};
    rl_db *db = NULL;
    check(rl_db_create(&db, NULL, &err));
    int64_t began_us = rl_time_now();
    rl_source source = {.select = rl_format(&arena, "SELECT %s FROM read_csv('%s', header = true)",
                                            t->peer_columns, path)};
    rl_source_spec spec = {.dataset = t->format,
                           .paths = {&path, 1},
                           .format = t->format,
                           .columns = {(rl_source_column *)t->columns, COLUMNS}};
    if (!is_peer)
        check(rl_source_open(&source, &arena, db, &spec, &err));
    check(rl_db_execute(db, rl_format(&arena, "CREATE TABLE kept AS %s", source.select), &err));
    double took_s = (double)(rl_time_now() - began_us) / 1e6;
    rl_db_destroy(db);
    rl_arena_release(&arena);
    return took_s;
}

static void compare(const trial *t, const char *path, long rows) {
    rl_arena arena = {0};
    rl_db *db = NULL;
    check(rl_db_create(&db, NULL, &err));
    check(
        rl_db_execute(db,
                      rl_format(&arena, "COPY (SELECT %s FROM range(%ld)) TO '%s' (FORMAT csv, %s)",
                                t->simulation, rows, path, t->csv_options),
                      &err));
    rl_db_destroy(db);
    rl_arena_release(&arena);

    double best_s[] = {INFINITY, INFINITY};
    for (int i = 0; i < 2 * RUNS; i++)
        best_s[i % 2] = fmin(best_s[i % 2], time_reading(t, path, i % 2));
    printf("%-5s %8ld rows: %.2f s, %.2f of DuckDB's %.2f s\n", t->format, rows, best_s[0],
           best_s[0] / best_s[1], best_s[1]);
}

/* The same columns as of the text. The time includes starting DuckDB. */
static void time_json(const trial *sacct, const char *path, long jobs) {
    FILE *file = fopen(path, "we");
    for (long n = 0; file && n < jobs; n++)
        write_json_job(file, n);
    double megabytes = file && fputs(JSON_JOBS_END, file) >= 0 ? (double)ftell(file) / 1e6 : 0;
    if (!file || fclose(file) != 0)
        check(rl_fail(&err, RL_ERR_SYSTEM, NULL, "cannot write %s", path));
    double best_s = INFINITY;
    for (int i = 0; i < RUNS; i++) {
        clock_t began = clock();
        time_reading(sacct, path, false);
        best_s = fmin(best_s, (double)(clock() - began) / CLOCKS_PER_SEC);
    }
    printf(
        "sacct --json %5ld jobs, %.0f MB: %.2f s of CPU, %.0f MB/s, %.0f jobs and steps a second\n",
        jobs, megabytes, best_s, megabytes / best_s, 2 * (double)jobs / best_s);
}

int main(void) {
    char path[] = "/tmp/racklens-bench-XXXXXX";
    int descriptor = mkstemp(path);
    if (descriptor < 0)
        return 1;
    close(descriptor);
    for (size_t i = 0; i < RL_COUNT_OF(trials); i++) {
        compare(&trials[i], path, trials[i].rows / 10);
        compare(&trials[i], path, trials[i].rows);
    }
    time_json(&trials[1], path, JSON_JOBS / 10);
    time_json(&trials[1], path, JSON_JOBS);
    return unlink(path) != 0;
}
