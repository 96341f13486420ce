#include "add/files.h"
#include "add/pattern.h"
#include "add/pieces.h"
#include "base/support.h"

static void files_get_a_glob_and_a_filename(void **state) {
    static const struct {
        const char *paths, *glob, *filename; /* with a filename, they are named after nodes */
    } cases[] = {
        {"jobs.csv", "jobs.csv", NULL},
        {"site-2023-05/run[1].csv", "site-2023-05/run[[]1].csv", NULL},
        {"meminfo.1709251200", "meminfo.[0-9]*", NULL},
        {"pbs/20240301 pbs/20240302", "pbs/[0-9]*", NULL},
        {"p-2024-03-01.csv.gz p-2024-03-02.csv", "p-[0-9]*.csv*", NULL},
        {"jobs_jan.csv jobs_jun.csv", "jobs_*.csv", NULL},
        {"power-1.csv power-2.csv", "power-[0-9]*.csv", NULL},
        {"a/1403/244/1608923076/meta.json", "a/[0-9]*/[0-9]*/[0-9]*/meta.json", NULL},
        {"d-2024-03/x.csv d-2024-04/x.csv", "d-[0-9]*/x.csv", NULL},
        {"n01.csv n02.csv", "n[0-9]*.csv", "{node}.csv"},
        {"b/n01.csv b/gpu7.csv", "b/*.csv", "{node}.csv"},
        {"b/cpu-1-1-2024-03-01.txt b/cpu-2-1-2024-03-02.txt", "b/*-[0-9]*.txt",
         "{node}-????"
         "-??"
         "-??.txt"},
        {"b/ipmi-n1.txt b/ipmi-n2.txt", "b/ipmi-*.txt", "ipmi-{node}.txt"},
        {"b/sdr_a1_power.csv b/sdr_b2_power.csv", "b/sdr_*_power.csv", "sdr_{node}_power.csv"},
        {"h/n01/cpuinfo h/n02/cpuinfo", "h/*/cpuinfo", "{node}/cpuinfo"},
    };
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        rl_strings paths = pieces_of(&arena, rl_slice_of(cases[i].paths), ' ');
        rl_glob_lists lists = rl_glob_candidates(&arena, paths, cases[i].filename != NULL);
        assert_string_equal(rl_join(&arena, lists.items[0], " "), cases[i].glob);
        if (cases[i].filename)
            assert_string_equal(rl_filename_proposal(&arena, paths, "node", false),
                                cases[i].filename);
    }
    rl_arena_release(&arena);
}

static void a_date_gives_the_time_only_if_every_name_has_one(void **state) {
    static const struct {
        const char *paths, *filename;
    } cases[] = {
        {"n1-20240301_1200.txt n2-20240301_1300.txt", "{node}-{time}.txt"},
        {"2024-03-01/n1.prom 2024-03-02/n2.prom", "{time}/{node}.prom"},
        {"n1.1709251200 n2.txt", "{node}"},
    };
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        assert_string_equal(
            rl_filename_proposal(&arena, pieces_of(&arena, rl_slice_of(cases[i].paths), ' '),
                                 "node", true),
            cases[i].filename);
    rl_arena_release(&arena);
}

static void paths_start_from_the_catalog(void **state) {
    static const char *const cases[][3] = {
        {"/h/u", "/h/u/x", "x"},      {"/h/u", "/h/u2/x", "../u2/x"}, {"/h/u/v", "/h/x", "../../x"},
        {"/h/u", "/var/x", "/var/x"}, {"/", "/var/x", "var/x"},
    };
    (void)state;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        assert_string_equal(rl_path_from(&arena, cases[i][0], cases[i][1]), cases[i][2]);
    rl_arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_get_a_glob_and_a_filename),
        cmocka_unit_test(a_date_gives_the_time_only_if_every_name_has_one),
        cmocka_unit_test(paths_start_from_the_catalog),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
