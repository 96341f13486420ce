/* A simulated `sacct --json`, for the benchmarks. Each job has one step, and both have the members
 * and the layout of Slurm 25.11's. */
#ifndef RL_TESTS_FORMAT_SACCT_JSON_H
#define RL_TESTS_FORMAT_SACCT_JSON_H

#include <stdio.h>

#define JSON_JOBS_END "\n  ]\n}\n"

/* With ' for a quote, # for the job's number and @ for its start. */
#define SET(number) "{'set':true,'infinite':false,'number':" #number "}"
#define UNSET "{'set':false,'infinite':false,'number':0}"
#define SPENT "{'seconds':3500,'microseconds':250000}"
#define TIMES "'elapsed':3600,'suspended':0,'system':" SPENT ",'total':" SPENT ",'user':" SPENT
#define EXIT "{'status':['SUCCESS'],'return_code':" SET(0) ",'signal':{'id':" UNSET ",'name':''}}"
#define TRES(type, count) "{'type':'" #type "','name':'','id':1,'count':" #count "}"
#define HELD "[" TRES(cpu, 64) "," TRES(mem, 256000) "," TRES(node, 2) "," TRES(billing, 64) "]"

/* clang-format off */
static const char json_job[] =
    "{'account':'physics','comment':{'administrator':'','job':'','system':''},"
    "'allocation_nodes':2,'array':{'job_id':0,'limits':{'max':{'running':{'tasks':0}}},"
    "'task_id':" UNSET ",'task':''},"
    "'association':{'account':'','cluster':'c','partition':'','user':'','id':1},"
    "'block':'','cluster':'c','constraints':'','container':'','derived_exit_code':" EXIT ","
    "'time':{" TIMES ",'eligible':@,'end':1800000000,'planned':" SET(1) ",'start':@,"
    "'submission':@,'limit':" SET(1440) "},"
    "'exit_code':" EXIT ",'extra':'','failed_node':'','flags':['STARTED_ON_SCHEDULE'],"
    "'group':'staff','het':{'job_id':0,'job_offset':" UNSET "},'job_id':#,'name':'run#',"
    "'licenses':'','mcs':{'label':''},'nodes':'n1','partition':'batch','hold':false,"
    "'priority':" SET(500) ",'qos':'normal','qosreq':'',"
    "'required':{'CPUs':64,'memory_per_cpu':" SET(4000) ",'memory_per_node':" UNSET "},"
    "'kill_request_user':'','restart_cnt':0,'reservation':{'id':0,'name':'','requested':''},"
    "'script':'','segment_size':0,'stdin_expanded':'','stdout_expanded':'\\/scratch\\/#.out',"
    "'stderr_expanded':'','stdout':'','stderr':'','stdin':'',"
    "'state':{'current':['COMPLETED'],'reason':'None'},"
    "'steps':[{'time':{" TIMES ",'end':" SET(1800000000) ",'start':" SET(@) ",'limit':" UNSET "},"
    "'exit_code':" EXIT ",'nodes':{'count':1,'range':'n1','list':['n1']},'tasks':{'count':1},"
    "'pid':'','CPU':{'requested_frequency':{'min':" SET(0) ",'max':" SET(0) "},'governor':'0'},"
    "'kill_request_user':'','state':['COMPLETED'],"
    "'statistics':{'CPU':{'actual_frequency':0},'energy':{'consumed':" SET(0) "}},"
    "'step':{'id':'#.batch','name':'batch','stderr':'','stdin':'','stdout':'',"
    "'stderr_expanded':'','stdin_expanded':'','stdout_expanded':''},"
    "'task':{'distribution':'Unknown'},"
    "'tres':{'requested':{'max':[" TRES(mem, 5242880) "],'min':[],'average':[],'total':[]},"
    "'consumed':{'max':[],'min':[],'average':[],'total':[]},'allocated':" HELD "}}],"
    "'submit_line':'sbatch run.sh','tres':{'allocated':" HELD ",'requested':" HELD "},"
    "'used_gres':'','user':'u1','wckey':{'wckey':'','flags':[]},'working_directory':'\\/scratch'}";
/* clang-format on */

/* Writes what comes before it too. JSON_JOBS_END follows the last. */
static inline void write_json_job(FILE *file, long n) {
    fputs(n ? ",\n    " : "{\n  \"jobs\": [\n    ", file);
    int indent = 4;
    for (const char *c = json_job; *c; c++) {
        if (*c == '}' || *c == ']')
            fprintf(file, "\n%*s", indent -= 2, "");
        if (*c == '#' || *c == '@')
            fprintf(file, "%ld", *c == '#' ? n + 1 : 1700000000 + 20 * n);
        else
            putc_unlocked(*c == '\'' ? '"' : *c, file);
        if (*c == ':')
            putc_unlocked(' ', file);
        if (*c == '{' || *c == '[')
            indent += 2;
        if (*c == ',' || *c == '{' || (*c == '[' && c[1] != ']'))
            fprintf(file, "\n%*s", indent, "");
    }
}

#undef SET
#undef UNSET
#undef SPENT
#undef TIMES
#undef EXIT
#undef TRES
#undef HELD

#endif
