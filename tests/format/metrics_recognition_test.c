#include "format/reader.h"

#include <setjmp.h>

#include <cmocka.h>

static void only_the_right_format_claims_a_file(void **state) {
    static const char *const formats[] = {"influx", "prometheus", "clustercockpit"};
    static const struct {
        const char *path, *head, *format;
    } cases[] = {
        {"a", "mem,host=n1 free=1i\n", "influx"},
        {"a", "# DML\n\nmem free=1i 1709294400\nmem fr", "influx"},
        {"a", "SwitchName=s0 Nodes=n[1-4]\n", NULL},
        {"a", "set width=80\n", NULL},
        {"a", "mem,host=n1 free=1i\nand some prose\n", NULL},
        {"a", "# TYPE up gauge\nup 1\n", "prometheus"},
        {"a", "up{job=\"a\"} 1\n", "prometheus"},
        {"a.prom", "up 1\n", "prometheus"},
        {"vmstat", "nr_free_pages 977769\n", NULL},
        {"a.prom", "", NULL},
        {"1/meta.json", " {\"user\": \"u\", \"jobId\": 1", "clustercockpit"},
        {"1/meta.json", "{\"title\": \"x\"}\n", NULL},
        {"jobs.jsonl", "{\"jobId\": 1}\n", NULL},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        for (size_t f = 0; f < RL_COUNT_OF(formats); f++) {
            const rl_record_format *format = rl_record_format_named(formats[f]);
            bool claims = format->recognises(rl_slice_of(cases[i].head), cases[i].path);
            if (claims != rl_equal(cases[i].format, formats[f]))
                fail_msg("case %zu: %s says %d", i, formats[f], claims);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(only_the_right_format_claims_a_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
