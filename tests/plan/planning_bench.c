/* Times planning on a simulated catalog of 200 datasets and 5,000 columns. The target is 20 ms. */
#include "plan/step.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { DATASETS = 200, COLUMNS = 25, LABELS = 40, RUNS = 21 };

static const char known[] =
    "datasets:\n"
    "  jobs: {path: a, columns: {j: {domain: job}, n: {domain: node, as: list},\n"
    "    s: {domain: time, as: start}, e: {domain: time, as: end},\n"
    "    a: {value: application}, u: {value: user}, c: {value: cores}}}\n"
    "  layout: {path: a, columns: {n: {domain: node}, r: {domain: rack}}}\n"
    "  air: {path: a, columns: {t: {domain: time}, r: {domain: rack}, a: {domain: aisle},\n"
    "    v: {value: temperature}}}\n"
    "  bmc: {path: a, columns: {t: {domain: time}, n: {domain: node}, w: {value: power}}}\n"
    "  cpus: {path: a, columns: {t: {domain: time}, n: {domain: node}, c: {domain: cpu},\n"
    "    a: {value: aperf, as: counter}, m: {value: mperf, as: counter},\n"
    "    b: {value: base_frequency}}}\n";

/* Tables that link the labels in chains of five, then samples of many shapes. Each measure is in
 * two datasets, so that there is a choice to make. */
static void write_catalog(FILE *file) {
    const char *places[] = {"node", "rack", "job", "user"};
    fputs(known, file);
    for (int i = 0; i < DATASETS; i++) {
        fprintf(file, "  d%d: {path: a, columns: {", i);
        if (i >= LABELS)
            fprintf(file, "t: {domain: time}, k: {domain: %s}, l: {domain: label%d}", places[i % 3],
                    i % LABELS);
        else if (i % 5)
            fprintf(file, "k: {domain: label%d}, l: {value: label%d}", i - 1, i);
        else
            fprintf(file, "k: {domain: %s}, l: {value: label%d}", places[i % 4], i);
        for (int c = 0; c < COLUMNS - 2; c++)
            fprintf(file, ", c%d: {value: m%d}", c, i / 2 * COLUMNS + c);
        fputs("}}\n", file);
    }
    fputs("dimensions:\n", file);
    for (int i = 0; i < LABELS; i++)
        fprintf(file, "  label%d: {kind: label}\n", i);
    for (int i = 0; i < DATASETS / 2 * COLUMNS; i++)
        fprintf(file, "  m%d: {kind: gauge}\n", i);
}

static int ascending(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

static void measure(const rl_catalog *catalog, rl_strings words) {
    int64_t took_us[RUNS];
    rl_status status = RL_OK;
    rl_error err;
    for (size_t i = 0; i < RUNS; i++) {
        rl_plan *plan = NULL;
        int64_t began_us = rl_time_now();
        status = rl_plan_create(&plan, catalog, words, NULL, &err);
        took_us[i] = rl_time_now() - began_us;
        rl_plan_destroy(plan);
    }
    qsort(took_us, RUNS, sizeof *took_us, ascending);
    const int64_t *median_us = &took_us[RUNS / 2];
    printf("%7.2f ms %s", (double)*median_us / 1000, status == RL_OK ? "planned" : "refused");
    RL_EACH (word, words)
        printf(" %s", *word);
    printf("%s%s\n", status == RL_OK ? "" : ": ", status == RL_OK ? "" : err.message);
}

int main(void) {
    char path[] = "/tmp/racklens-bench-XXXXXX";
    int descriptor = mkstemp(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        return 1;
    write_catalog(file);
    fclose(file);

    rl_catalog *catalog = NULL;
    rl_error err;
    int64_t began_us = rl_time_now();
    rl_status status = rl_catalog_open(&catalog, path, &err);
    unlink(path);
    if (status != RL_OK) {
        fprintf(stderr, "error: %s\n", err.message);
        return 1;
    }
    printf("%7.2f ms to load the catalog and the unit database\n",
           (double)(rl_time_now() - began_us) / 1000);
    measure(catalog, RL_STRINGS("heat", "--by=application,rack"));
    measure(catalog,
            RL_STRINGS("power", "energy", "active_frequency", "core_time", "--by=user,rack"));
    measure(catalog, RL_STRINGS("d120.m1500", "--by=application,label0", "--where=power>100"));
    measure(catalog, RL_STRINGS("energy", "--by=label9,label19,label34"));
    measure(catalog, RL_STRINGS("count(node)", "--by=user"));
    measure(catalog, RL_STRINGS("power", "--by=filesystem"));
    rl_catalog_destroy(catalog);
    return 0;
}
