/* Times whole questions against hand-written SQL on the same DuckDB, over a simulated day of 500
 * nodes in Parquet. No two jobs share a node, which spares the hand-written SQL all sharing. */
#include "db/db.h"
#include "engine/engine.h"
#include "plan/step.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { RUNS = 3 };

static const char *const simulation[] = {
    "COPY (SELECT 1700000000 + range // 500 * 10 AS t, 'n' || range % 500 AS n, "
    "(200 + hash(range) % 300)::DOUBLE AS w FROM range(500 * 8640)) TO 'bmc.parquet'",
    "COPY (SELECT range AS j, 'n' || range % 500 AS n, 'a' || hash(range) % 20 AS a, "
    "1700000000 + range // 500 * 3600 AS s, s + 3000 AS e FROM range(500 * 24)) TO 'jobs.parquet'",
};

static const char catalog_text[] =
    "datasets:\n"
    "  bmc: {path: bmc.parquet, columns: {t: {domain: time}, n: {domain: node},\n"
    "    w: {value: power}}}\n"
    "  jobs: {path: jobs.parquet, columns: {j: {domain: job}, n: {domain: node},\n"
    "    s: {domain: time, as: start}, e: {domain: time, as: end}, a: {value: application}}}\n";

/* Each peer gives the first application's number. */
static const struct {
    const char *value, *peer;
} questions[] = {
    {"power", "SELECT avg(w) FROM 'bmc.parquet' b JOIN 'jobs.parquet' j "
              "ON b.n = j.n AND t >= s AND t < e GROUP BY a ORDER BY a"},
    {"energy", "SELECT sum(joules) FROM (SELECT n, t, (w + lead(w) OVER p) / 2 * "
               "(lead(t) OVER p - t) AS joules FROM 'bmc.parquet' "
               "WINDOW p AS (PARTITION BY n ORDER BY t)) b JOIN 'jobs.parquet' j "
               "ON b.n = j.n AND t >= s AND t < e GROUP BY a ORDER BY a"},
};

static rl_error err;

static void check(rl_status status) {
    if (status != RL_OK) {
        fprintf(stderr, "error: %s\n", err.message);
        exit(1);
    }
}

static double ask_peer(const char *sql) {
    rl_arena arena = {0};
    rl_db *db = NULL;
    rl_strings cells;
    check(rl_db_create(&db, NULL, &err));
    check(rl_db_ask(&cells, &arena, db, sql, &err));
    double first = strtod(cells.items[0], NULL);
    rl_db_destroy(db);
    rl_arena_release(&arena);
    return first;
}

static double ask_racklens(const char *value, bool no_kernels) {
    rl_catalog *catalog = NULL;
    rl_plan *plan = NULL;
    rl_answer *answer = NULL;
    rl_cursor *rows = NULL;
    const rl_cell *row = NULL;
    check(rl_catalog_open(&catalog, "racklens.yaml", &err));
    check(rl_plan_create(&plan, catalog, RL_NAMES(value, "--by=application"), NULL, &err));
    check(rl_engine_run(&answer, plan, &(rl_engine_options){.no_kernels = no_kernels}, &err));
    check(rl_answer_cursor(&rows, answer, &err));
    check(rows->next(&row, rows, &err));
    double first = row ? row[1].number : NAN;
    rl_answer_destroy(answer);
    rl_plan_destroy(plan);
    rl_catalog_destroy(catalog);
    return first;
}

static bool compare(const char *value, const char *peer) {
    double best_s[] = {INFINITY, INFINITY, INFINITY};
    double found[RL_COUNT_OF(best_s)];
    for (size_t i = 0; i < RUNS * RL_COUNT_OF(best_s); i++) {
        size_t who = i % RL_COUNT_OF(best_s);
        int64_t began_us = rl_time_now();
        found[who] = who ? ask_racklens(value, who == 2) : ask_peer(peer);
        best_s[who] = fmin(best_s[who], (double)(rl_time_now() - began_us) / 1e6);
    }
    printf("%-7s by hand %.2f s, kernels %.2f s (%.2f of that), plain SQL %.2f s (%.2f)\n", value,
           best_s[0], best_s[1], best_s[1] / best_s[0], best_s[2], best_s[2] / best_s[0]);
    return fabs(found[1] / found[0] - 1) < 1e-9 && fabs(found[2] / found[0] - 1) < 1e-9;
}

int main(void) {
    char folder[] = "/tmp/racklens-bench-XXXXXX";
    FILE *file = mkdtemp(folder) && chdir(folder) == 0 ? fopen("racklens.yaml", "w") : NULL;
    if (!file)
        return 1;
    fputs(catalog_text, file);
    fclose(file);
    rl_db *db = NULL;
    check(rl_db_create(&db, NULL, &err));
    for (size_t i = 0; i < RL_COUNT_OF(simulation); i++)
        check(rl_db_execute(db, simulation[i], &err));
    rl_db_destroy(db);

    bool agree = true;
    for (size_t i = 0; i < RL_COUNT_OF(questions); i++)
        agree = compare(questions[i].value, questions[i].peer) && agree;
    if (!agree)
        fputs("error: the answers differ\n", stderr);
    unlink("racklens.yaml");
    unlink("bmc.parquet");
    unlink("jobs.parquet");
    return rmdir(folder) == 0 && agree ? 0 : 1;
}
