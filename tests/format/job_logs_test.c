/* Which files the readers of job logs take for their own. */
#include "format/reader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#define TRACE_LINE "1 0 -1 10 2 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"

static void each_recognises_only_its_own(void **state) {
    static const char *const formats[] = {"sacct", "pbs", "swf"};
    static const struct {
        const char *format, *path, *head;
    } cases[] = {
        {"sacct", "f", "JobID|User|Start\n1|u|Unknown\n"},
        {"sacct", "f", "User☃JobIDRaw☃SLUID☃\n"},
        {"sacct", "f", "JobID    User \n----- ------- \n"},
        {"sacct", "f", " {\n \"jobs\": [{\"account\": \"a\", \"allocation_nodes\": 1"},
        {NULL, "f", "{\"jobs\": [{\"job_id\": 1, \"job_state\": [\"RUNNING\"]"},
        {NULL, "f", "jobid,user,start,end\n"},
        {NULL, "f", "JobID,User,Host,Watts,Time\n"},
        {"sacct", "f", "JobID,User,NodeList\n1,u,\"a,b\"\n"},
        {"sacct", "f", "March,,\n\"JobID\",\"User\",\"Start\"\n"},
        {"sacct", "f", "sacct: warning: x\njobid|user|start\n"},
        {"sacct", "f", "jobid,user,start,end\n1.batch,,1,2\n"},
        {"sacct", "f", "JOBID,USER,ALLOCCPUS\n"},
        {NULL, "f", "jobid|nodelist|elapsed|period\n7|1,2|23|[1,24]\n"},
        {NULL, "f", "JobID,submitTime,user,startTime\n"},
        {NULL, "f", "job_id,name,user_name,nodes\n1,a.batch,u,\"a,b\"\n"},
        {NULL, "f", "1|u|Unknown\nJobID|User|Start\n"},
        {NULL, "f", "1|u|Unknown\n"},
        {"pbs", "f", "03/01/2024 12:00:00;Q;1.s;queue=q\n"},
        {NULL, "f", "03/01/2024 12:00:00;0008;Server@s;Job;1.s;Job Queued\n"},
        {NULL, "f", "03/01/2024 12:00:00;1;n1;20,5\n"},
        {"swf", "f", "; Version: 2.2\n" TRACE_LINE},
        {"swf", "f.swf.gz", TRACE_LINE},
        {NULL, "f", TRACE_LINE},
        {NULL, "f.swf", "; a comment\n1 2 3\n"},
        {NULL, "f.swf", ""},
    };
    (void)state;
    for (size_t i = 0; i < RL_COUNT_OF(cases); i++) {
        for (size_t f = 0; f < RL_COUNT_OF(formats); f++) {
            bool says = rl_record_format_named(formats[f])
                            ->recognises(rl_slice_of(cases[i].head), cases[i].path);
            if (says != rl_equal(formats[f], cases[i].format))
                fail_msg("%s says %d of: %s", formats[f], says, cases[i].head);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_recognises_only_its_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
