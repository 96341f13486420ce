/* What the centre keeps on record: the job log and the inventory. */
#include "demo/clock.h"
#include "demo/writers.h"

enum { FIRST_JOB_ID = 481001 };

/* Writes a hostlist such as cn[001-004,017], and returns the number of nodes in it. */
static int write_hostlist(FILE *stream, const bool holds[RL_SIM_NODES]) {
    int count = 0;
    fputs("cn[", stream);
    for (int node = 0; node < RL_SIM_NODES; node++) {
        if (!holds[node])
            continue;
        if (node == 0 || !holds[node - 1])
            fprintf(stream, "%s%03d", count ? "," : "", node + 1);
        else if (node + 1 == RL_SIM_NODES || !holds[node + 1])
            fprintf(stream, "-%03d", node + 1);
        count++;
    }
    fputc(']', stream);
    return count;
}

void rl_sim_write_jobs(rl_sim_file *file) {
    int id = FIRST_JOB_ID;
    fputs("JobID|JobName|User|Partition|Submit|Start|End|NodeList|NCPUS\n", file->stream);
    for (size_t i = 0; i < file->centre->jobs.count; i++) {
        const rl_sim_job *job = file->centre->jobs.items[i];
        fprintf(file->stream, "%d|%s|%s|%s|%s|%s|%s|", id++, job->name, job->user, job->partition,
                rl_sim_local(job->submit).text, rl_sim_local(job->start).text,
                rl_sim_local(job->end).text);
        int nodes = write_hostlist(file->stream, job->holds);
        fprintf(file->stream, "|%d\n", nodes * RL_SIM_CPUS);
    }
}

void rl_sim_write_layout(rl_sim_file *file) {
    fputs("rack,nodes\n", file->stream);
    for (int rack = 0; rack < RL_SIM_RACKS; rack++)
        fprintf(file->stream, "r%d,cn[%03d-%03d]\n", rack + 1, rack * RL_SIM_NODES_PER_RACK + 1,
                (rack + 1) * RL_SIM_NODES_PER_RACK);
}

void rl_sim_write_cpus(rl_sim_file *file) {
    fputs("hostname,processor,base_mhz\n", file->stream);
    for (int node = RL_SIM_FIRST_PROBE_NODE; node < RL_SIM_NODES; node++)
        for (int cpu = 0; cpu < RL_SIM_CPUS; cpu++)
            fprintf(file->stream, RL_SIM_NODE ",%d,%d\n", node + 1, cpu,
                    file->centre->nodes[node].base_mhz);
}
