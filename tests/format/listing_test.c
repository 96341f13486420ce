/* Telling the listings of tools from each other, and from tables that resemble them. */
#include "format/reader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void each_is_recognised_by_its_format_alone(void **state) {
    static const char *const names[] = {"cpuinfo", "ipmi", "lustre", "perf", "topology"};
    static const struct {
        const char *format, *head;
    } cases[] = {
        {"cpuinfo", "processor\t: 0\nvendor_id\t: Gen"},
        {"cpuinfo", "1709294400\nProcessor\t: ARMv7\nprocessor\t: 0\n"},
        {"ipmi", "Timestamp: 2024-03-01 12:00:00 UTC\nCPUs | 0x00 | ok\nFan | 9 RPM | ok\n"},
        {"ipmi", "Timestamp: 2024-03-01 12:00:00 UTC\nTimestamp: 2024-03-01 12:01:00 UTC\n"},
        {"ipmi", "ID | Name | Type | Reading | Units | Event\n"},
        {"ipmi", "4,Inlet Temp,Temperature,21.00,C,'OK'\r\n"},
        {"lustre", "job_stats:\n"},
        {"lustre", "1709294400\nmdt.a-MDT0000.job_stats=job_stats:\n"},
        {"lustre", "llite.a-ff.stats=\nsnapshot_time 1.5 secs.nsecs\nopen 1 samples [regs]\n"},
        {"perf", "# started on Fri Mar  1 12:00:00 2024\n\n"},
        {"perf", "     1.000123456;S0;4;12;;cycles;1000;100.00;;\n"},
        {"topology", "# racks\n\nswitchname=s0 Nodes=n[1-4]"},
        {"topology", "BlockSizes=4\nBlockName=b0 Nodes=n[1-4]\n"},
        {NULL, ""},
        {NULL, "1709294400\n1709294460\n"},
        {NULL, "# a comment\n"},
        {NULL, "processor,node\n0,n1\n"},
        {NULL, "node|jobs|state\nn1|4|ok\n"},
        {NULL, "n1|4|ok\nn2|5|ok\n"},
        {NULL, "1709294400.123456789,12,W,n1\n"},
        {NULL, "ClusterName=\nSwitchType=switch/none\n"},
        {NULL, "NodeName=n[1-4] CPUs=8\n"},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++)
        for (size_t j = 0; j < RL_COUNT_OF(names); j++) {
            const rl_record_format *format = rl_record_format_named(names[j]);
            bool is_taken = format->recognises(rl_slice_of(cases[i].head), "file");
            if (is_taken != rl_equal(cases[i].format, names[j]))
                fail_msg("%s %s \"%s\"", names[j], is_taken ? "takes" : "misses", cases[i].head);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_is_recognised_by_its_format_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
