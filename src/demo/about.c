/* The files that describe the simulation: one for people, one for checking answers. */
#include "demo/clock.h"
#include "demo/demo.h"
#include "demo/writers.h"

#include <inttypes.h>
#include <string.h>

static const char *const cause_names[RL_SIM_CAUSES] = {
    "throttling", "memory", "straggler", "neighbour", "filesystem", "faults",
};

static void write_losses(FILE *stream, const rl_sim_centre *centre) {
    for (size_t i = 0; i < centre->jobs.count; i++) {
        const rl_sim_job *job = centre->jobs.items[i];
        fprintf(stream, "%s\n    \"%zu\": {\"elapsed_s\": %d, \"lost_s\": {", i ? "," : "",
                RL_SIM_FIRST_JOB_ID + i, job->end - job->start);
        const char *comma = "";
        for (int cause = 0; cause < RL_SIM_CAUSES; cause++) {
            if (job->lost_s[cause] < 1)
                continue;
            fprintf(stream, "%s\"%s\": %d", comma, cause_names[cause], (int)job->lost_s[cause]);
            comma = ", ";
        }
        fputs("}}", stream);
    }
}

void rl_sim_write_planted(rl_sim_file *file) {
    const rl_sim_planted *planted = &file->centre->planted;
    fprintf(file->stream,
            RL_SIM_MARK "  \"version\": 1,\n"
                        "  \"seed\": %" PRIu64 ",\n"
                        "  \"hot_application\": \"%s\",\n"
                        "  \"hot_rack\": \"r%d\",\n"
                        "  \"throttled\": \"%s\",\n"
                        "  \"unthrottled\": \"%s\",\n"
                        "  \"jobs\": {",
            file->centre->seed, planted->hot_application, planted->hot_rack + 1, planted->throttled,
            planted->unthrottled);
    write_losses(file->stream, file->centre);
    fputs("\n  }\n}\n", file->stream);
}

static const char contents[] =
    "  racklens.yaml          what the columns mean; start here\n"
    "  jobs.csv               the job log: local times, hostlists\n"
    "  layout.csv             the nodes of each rack\n"
    "  rack_sensors.csv       six temperatures a rack, every 2 minutes: degF, epoch seconds\n"
    "  bmc.csv                node power and thermal margins, every 5 minutes: epoch ms\n"
    "  cpus.csv               base frequencies of the probe partition's CPUs\n"
    "  cpu_counters.csv       their APERF, MPERF and instructions, every 30 s, with resets\n"
    "  memory_counters.jsonl  their sockets' memory traffic, every 45 s, with wraps\n"
    "  roles.csv              which nodes compute, and which are for logging in\n"
    "  hosts.csv              each node's memory, CPU times, load and clock, every 5 minutes\n"
    "  lustre.csv             its counters for two file systems, likewise\n"
    "  gpus.csv               how busy the GPUs were, likewise\n"
    "  faults.csv             fault events on nodes\n"
    "  planted.json           what this seed planted, and each job lost; no query reads it\n";

static const char more_questions[] =
    "\nMore to ask:\n\n"
    "  racklens list\n"
    "  racklens query energy:kWh cost --by user --unmatched\n"
    "  racklens query 'sum(power):kW' cores --by time --every 2h --timezone " RL_SIM_ZONE "\n"
    "  racklens report waste\n"
    "  racklens why 481102\n"
    "  racklens explain heat --by application,rack\n";

static void write_study(FILE *stream, const rl_demo_study *study) {
    fprintf(stream, "\n%s\n\n  racklens query", study->title);
    for (const char *const *word = study->words; *word; word++) {
        const char *quote = strchr(*word, '(') ? "'" : "";
        fprintf(stream, " %s%s%s", quote, *word, quote);
    }
    fputc('\n', stream);
}

void rl_sim_write_readme(rl_sim_file *file) {
    fprintf(file->stream,
            "SIMULATED DATA. Nothing in this folder was measured on a real machine, and it says\n"
            "nothing about the real applications whose names it borrows.\n\n"
            "`racklens demo --seed %" PRIu64 "` wrote it: one day (" RL_SIM_DATE ") of a centre "
            "with %d racks\nand %d nodes. Another demo in this folder replaces these files.\n\n%s",
            file->centre->seed, RL_SIM_RACKS, RL_SIM_NODES, contents);
    for (size_t i = 0; i < RL_DEMO_STUDY_COUNT; i++)
        write_study(file->stream, &rl_demo_studies[i]);
    fputs(more_questions, file->stream);
}
