/* A principal's tests lie beneath every plan. */
#include "engine/engine.h"
#include "plan/step.h"

#include <setjmp.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *const files[][2] = {
    {"racklens.yaml", "datasets:\n"
                      "  jobs:\n    path: jobs.csv\n    columns:\n"
                      "      job: {domain: job}\n      user: {value: user}\n"
                      "      nodes: {domain: node, as: list}\n"
                      "      start: {domain: time, as: start}\n      end: {domain: time, as: end}\n"
                      "  bmc:\n    path: bmc.csv\n"
                      "    columns: {t: {domain: time}, n: {domain: node}, w: {value: power}}\n"
                      "  air:\n    path: air.csv\n"
                      "    columns: {r: {domain: rack}, h: {value: humidity}}\n"
                      "rules:\n"
                      "  peaks:\n    takes: [job, peak=max(power)]\n    gives: [job, gpu_power]\n"
                      "    sql: SELECT job, sum(peak) OVER () AS gpu_power FROM input\n"},
    {"jobs.csv", "job,user,nodes,start,end\n1,ann,n1,100,120\n2,bob,\"n1,n2\",100,120\n"},
    {"bmc.csv", "t,n,w\n100,n1,10\n110,n1,10\n100,n2,70\n110,n2,70\n"},
    {"air.csv", "r,h\nr1,0.4\n"},
};

static char folder[] = "/tmp/racklens-principal-XXXXXX";
static rl_catalog *catalog;
static rl_error err;

static int set_up(void **state) {
    (void)state;
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return -1;
    for (size_t i = 0; i < RL_COUNT_OF(files); i++) {
        FILE *file = fopen(files[i][0], "w");
        if (!file)
            return -1;
        fputs(files[i][1], file);
        fclose(file);
    }
    return rl_catalog_open(&catalog, files[0][0], &err) == RL_OK ? 0 : -1;
}

static int tear_down(void **state) {
    (void)state;
    rl_catalog_destroy(catalog);
    for (size_t i = 0; i < RL_COUNT_OF(files); i++)
        unlink(files[i][0]);
    return rmdir(folder);
}

typedef struct outcome {
    double number;
    bool has_notes;
} outcome;

static outcome ask(const rl_principal *principal, rl_strings words) {
    rl_plan *plan = NULL;
    rl_answer *answer = NULL;
    rl_cursor *cursor = NULL;
    const rl_cell *row = NULL;
    assert_int_equal(rl_plan_create(&plan, catalog, words, principal, &err), RL_OK);
    assert_int_equal(rl_engine_run(&answer, plan, NULL, &err), RL_OK);
    assert_int_equal(rl_answer_cursor(&cursor, answer, &err), RL_OK);
    assert_int_equal(cursor->next(&row, cursor, &err), RL_OK);
    outcome found = {row && !row->missing ? row->number : -1, rl_answer_note(answer, 0) != NULL};
    rl_answer_destroy(answer);
    rl_plan_destroy(plan);
    return found;
}

static const char *own_jobs[] = {"user=ann"};
static const rl_principal ann = {"ann", {own_jobs, 1}};

static void sees_only_her_own_share(void **state) {
    (void)state;
    assert_float_equal(ask(NULL, RL_STRINGS("energy")).number, 800, 0);
    assert_float_equal(ask(&ann, RL_STRINGS("energy")).number, 50, 0);
    assert_float_equal(ask(&ann, RL_STRINGS("energy", "--unmatched")).number, 50, 0);
    assert_float_equal(ask(&ann, RL_STRINGS("energy", "--where=user=bob")).number, -1, 0);
}

static void a_sql_rule_is_given_only_her_rows(void **state) {
    (void)state;
    assert_float_equal(ask(NULL, RL_STRINGS("gpu_power")).number, 80, 0);
    assert_float_equal(ask(&ann, RL_STRINGS("gpu_power")).number, 10, 0);
}

static void notes_do_not_describe_hidden_rows(void **state) {
    (void)state;
    assert_true(ask(NULL, RL_STRINGS("energy", "--where=user=ann")).has_notes);
    assert_false(ask(&ann, RL_STRINGS("energy")).has_notes);
}

static void what_her_tests_cannot_reach_is_refused(void **state) {
    (void)state;
    rl_plan *plan = NULL;
    assert_int_equal(rl_plan_create(&plan, catalog, RL_STRINGS("humidity"), &ann, &err),
                     RL_ERR_NO_ANSWER);
    assert_non_null(strstr(err.message, "user"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sees_only_her_own_share),
        cmocka_unit_test(a_sql_rule_is_given_only_her_rows),
        cmocka_unit_test(notes_do_not_describe_hidden_rows),
        cmocka_unit_test(what_her_tests_cannot_reach_is_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
