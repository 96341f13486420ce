/* Runs each reader by itself on simulated input of two sizes, into a sink that keeps nothing, and
 * gives its CPU time and the peak memory of its process. Arguments choose readers by their titles.
 */
#include "format/reader.h"
#include "format/sacct_json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { RUNS = 5, NODES = 100, EPOCH = 1700000000 };

/* Each writes the nth piece of a file. As in a real log, the nodes recur and the jobs do not. */

static void sacct_job(FILE *f, long n) {
    if (!n)
        fputs("JobID|JobName|User|State|Start|End|AllocCPUS|MaxRSS|NodeList\n", f);
    for (int is_step = 0; is_step < 2; is_step++)
        fprintf(f, "%ld%s|md|u%ld|COMPLETED|2024-03-01T10:00:00|2024-03-01T11:00:00|64|%s|n%ld\n",
                n + 1, is_step ? ".batch" : "", n % 300, is_step ? "5120K" : "", n % NODES);
}

static void pbs_job(FILE *f, long n) {
    fprintf(f, "03/01/2024 12:00:00;Q;%ld.s;queue=q\n", n);
    fprintf(f,
            "03/01/2024 12:02:00;E;%ld.s;user=u%ld jobname=md queue=q start=%ld end=%ld "
            "exec_host=n%ld/0-3+n0/1 Exit_status=0 resources_used.mem=5120kb\n",
            n, n % 300, EPOCH + n, EPOCH + n + 60, n % NODES + 1);
}

static void swf_job(FILE *f, long n) {
    fprintf(f, "%s%ld %ld 5 60 64 2.5 10 64 600 50 1 %ld 2 3 4 5 -1 -1\n",
            n ? "" : "; UnixStartTime: 1700000000\n", n + 1, n, n % 300);
}

static void ldms_sample(FILE *f, long n) {
    fprintf(f, "%s%ld.001731,1731,n%ld,1,%ld,196000000,%ld\n",
            n ? "" : "#Time,Time_usec,ProducerName,component_id,job_id,MemTotal,MemFree\n",
            EPOCH + n / NODES, n % NODES, n / 999, n);
}

static void ipmi_snapshot(FILE *f, long n) {
    fprintf(f, "%ld\nInlet Temp | 21 degrees C | ok\nPwr Consumption | %ld Watts | ok\n", EPOCH + n,
            100 + n % 300);
    for (int fan = 0; fan < 8; fan++)
        fprintf(f, "Fan%d | 3000 RPM | ok\n", fan);
}

static void cpuinfo_cpu(FILE *f, long n) {
    if (n % 64 == 0)
        fprintf(f, "%ld\n", EPOCH + n / 64);
    fprintf(f,
            "processor\t: %ld\nmodel name\t: Simulated CPU @ 2.40GHz\ncpu MHz\t\t: %ld\n"
            "physical id\t: %ld\ncore id\t\t: %ld\n\n",
            n % 64, 1000 + n % 2000, n % 64 / 32, n % 32);
}

static void perf_interval(FILE *f, long n) {
    if (n % 100 == 0)
        fprintf(f, "%ld\n", EPOCH + n);
    for (int i = 0; i < 2; i++)
        fprintf(f, "%6ld.000000000,%ld,,%s,1000,100.00,,\n", n % 100 + 1, n,
                i ? "cycles" : "instructions");
}

static void lustre_snapshot(FILE *f, long n) {
    fprintf(f,
            "llite.a-ff.stats=\nsnapshot_time   %ld secs.usecs\n"
            "write_bytes  %ld samples [bytes] 10 10 %ld\nopen  1 samples [regs]\n",
            EPOCH + n, n + 1, 10 * n + 10);
}

/* A poll lists 100 jobs, of which 10 are new. */
static void lustre_job(FILE *f, long n) {
    if (n % 100 == 0)
        fprintf(f, "%ld\nobdfilter.a-OST0000.job_stats=\njob_stats:\n", EPOCH + n);
    fprintf(f,
            "- job_id:          %ld\n  snapshot_time:   %ld\n"
            "  write_bytes:     { samples: 2, unit: bytes, min: 1, max: 4096, sum: %ld }\n",
            n / 100 * 10 + n % 100, EPOCH + n, n);
}

static void topology_switch(FILE *f, long n) {
    fprintf(f, "SwitchName=s%1$ld Nodes=r%1$ldn[01-20]\n", n);
}

static void influx_sample(FILE *f, long n) {
    fprintf(f, "mem,host=n%ld total=196000000i,free=%ldi %ld000000000\n", n % NODES, n,
            EPOCH + n / NODES);
}

static void influx_job(FILE *f, long n) {
    fprintf(f, "lustre2,jobid=%ld,name=OST0 jobstats_write_bytes=%ldu %ld000000000\n",
            n / 100 * 10 + n % 100, n, EPOCH + n / 100);
}

static void prometheus_sample(FILE *f, long n) {
    fprintf(f, "node_load1{instance=\"n%ld\",job=\"node\"} %ld.5 %ld000\n", n % NODES, n % 64,
            EPOCH + n / NODES);
}

static void csv_sample(FILE *f, long n) {
    fprintf(f, "%s13.03.2024 10:%02ld;n%ld;%ld,5\r\n", n ? "" : "time;node;watts\r\n", n % 60,
            n % NODES, n % 400);
}

static void long_sample(FILE *f, long n) {
    fprintf(f, "%s%ld,n%ld,%s,%ld.5\n", n ? "" : "time,node,metric,value\n", EPOCH + n / NODES,
            n / 2 % NODES, n % 2 ? "watts" : "fan", n % 400);
}

static void wide_line(FILE *f, long n) {
    for (int node = 0; !n && node < NODES; node++)
        fprintf(f, "%s,n%d-watts,n%d-fan", node ? "" : "time", node, node);
    fprintf(f, "%s%ld", n ? "" : "\n", EPOCH + n);
    for (int node = 0; node < NODES; node++)
        fprintf(f, ",%ld.5,3000", (n + node) % 400);
    fputs("\n", f);
}

static void jsonl_sample(FILE *f, long n) {
    fprintf(f, "{\"time\": %ld, \"node\": \"n%ld\", \"watts\": %ld.5}\n", EPOCH + n / NODES,
            n % NODES, n % 400);
}

/* An archive grows by jobs, so the files of one are read again and again. */
static void cockpit_job(FILE *f, long n) {
    (void)n;
    fputs("{\"jobId\": 1, \"startTime\": 1700000000, \"duration\": 60000, \"resources\": []}", f);
    FILE *data = fopen("data.json", "we");
    if (!data)
        exit(1);
    fputs("{\"cpu_load\": {\"node\": {\"unit\": {\"base\": \"\"}, \"timestep\": 60, \"series\": [",
          data);
    for (int node = 0; node < 10; node++) {
        fprintf(data, "%s{\"hostname\": \"n%d\", \"data\": [0", node ? "," : "", node);
        for (int step = 1; step < 1000; step++)
            fprintf(data, ",%d.5", step % 64);
        fputs("]}", data);
    }
    fputs("]}}}", data);
    fclose(data);
}

typedef struct trial {
    const char *title, *format;
    void (*write)(FILE *file, long n);
    long pieces, rows; /* at the smaller size */
    const char *fields;
    const char *setting[3]; /* a key and its values */
    const char *ending;
    bool grows_by_files;
} trial;

#define JOB_FIELDS "job start end user cores job_memory_used"

static const trial trials[] = {
    {"sacct", "sacct", sacct_job, 50000, 50000, .fields = JOB_FIELDS},
    {"sacct-json", "sacct", write_json_job, 2000, 2000, JOB_FIELDS, .ending = JSON_JOBS_END},
    {"pbs", "pbs", pbs_job, 30000, 30000, .fields = JOB_FIELDS},
    {"swf", "swf", swf_job, 50000, 50000, .fields = JOB_FIELDS},
    {"ldms", "ldms", ldms_sample, 100000, 100000, .fields = "Time ProducerName MemFree"},
    {"ipmi", "ipmi", ipmi_snapshot, 10000, 10000, .fields = "time power"},
    {"cpuinfo", "cpuinfo", cpuinfo_cpu, 50000, 50000, .fields = "time processor"},
    {"perf", "perf", perf_interval, 50000, 50500, .fields = "time cycles instructions"},
    {"lustre", "lustre", lustre_snapshot, 50000, 50000, .fields = "time write_bytes.sum"},
    {"lustre-jobs", "lustre", lustre_job, 50000, 50000, "time job_id write_bytes.sum",
     .setting = {"table", "jobs"}},
    {"topology", "topology", topology_switch, 500, 10000, .fields = "node switch rack"},
    {"influx", "influx", influx_sample, 100000, 100000, "time node free",
     .setting = {"table", "mem"}},
    {"influx-jobs", "influx", influx_job, 100000, 100000, "time job jobstats_write_bytes",
     .setting = {"table", "lustre2_jobs"}},
    {"prometheus", "prometheus", prometheus_sample, 100000, 100000,
     .fields = "time node node_load1"},
    {"clustercockpit", "clustercockpit", cockpit_job, 10, 100000, "time hostname cpu_load",
     .setting = {"table", "node"}, .grows_by_files = true},
    {"csv", "csv", csv_sample, 100000, 100000, .fields = "time node watts"},
    {"long", "csv", long_sample, 200000, 100000, "time node watts",
     .setting = {"long", "metric", "value"}},
    {"wide", "csv", wide_line, 2000, 200000, "time node watts",
     .setting = {"wide", "{node}-{metric}"}},
    {"jsonl", "jsonl", jsonl_sample, 100000, 100000, .fields = "time node watts"},
};

static const char path[] = "meta.json";

typedef struct counter {
    rl_sink sink;
    long whole_rows;
} counter;

static rl_status count_row(rl_sink *sink, rl_error *err) {
    (void)err;
    RL_EACH (slot, sink->slots)
        if (!slot->cell.length)
            return RL_OK;
    ((counter *)sink)->whole_rows++;
    return RL_OK;
}

static void ignore_note(rl_sink *sink, const char *what, int64_t line, const char *cause) {
    (void)sink, (void)what, (void)line, (void)cause;
}

static rl_cell_kind kind_of(const char *field) {
    return rl_equal(field, "time")    ? RL_CELL_TIME
           : rl_equal(field, "watts") ? RL_CELL_NUMBER
                                      : RL_CELL_TEXT;
}

/* Whether every row came, with all of its fields. */
static bool read_all(const trial *t, long scale) {
    static const rl_sink_operations operations = {count_row, ignore_note};
    rl_arena arena = {0};
    counter c = {.sink.operations = &operations};
    for (rl_slice rest = rl_slice_of(t->fields); rest.data;) {
        const char *field = rl_copy(&arena, rl_slice_cut(&rest, ' '));
        RL_PUSH(&arena, &c.sink.slots, {.field = field, .kind = kind_of(field)});
    }
    rl_setting setting = {t->setting[0], {(const char **)t->setting + 1, t->setting[2] ? 2 : 1}};
    rl_error err = {0};
    rl_status status = RL_OK;
    for (long i = 0; status == RL_OK && i < (t->grows_by_files ? scale * t->pieces : 1); i++)
        status = rl_read_file(&c.sink, rl_record_format_named(t->format), path,
                              (rl_settings){&setting, t->setting[0] != NULL}, &err);
    rl_arena_release(&arena);
    bool is_right = status == RL_OK && c.whole_rows >= scale * t->rows;
    if (!is_right)
        fprintf(stderr, "%s gave %ld rows of %ld. %s\n", t->title, c.whole_rows, scale * t->rows,
                err.message);
    return is_right;
}

typedef struct cost {
    double megabytes, cpu_s, peak_mib;
} cost;

static double simulate(const trial *t, long scale) {
    FILE *file = fopen(path, "we");
    if (!file)
        exit(1);
    for (long n = 0; n < (t->grows_by_files ? 1 : scale * t->pieces); n++)
        t->write(file, n);
    fputs(t->ending ? t->ending : "", file);
    struct stat facts;
    if (fclose(file) != 0 || stat(t->grows_by_files ? "data.json" : path, &facts) != 0)
        exit(1);
    return (double)(facts.st_size * (t->grows_by_files ? scale * t->pieces : 1)) / 1e6;
}

static double seconds_in(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* Each run has a process of its own, whose peak no earlier one has raised. False if it fails. */
static bool measure(cost *out, const trial *t, long scale) {
    *out = (cost){simulate(t, scale), INFINITY, INFINITY};
    for (int run = 0; run < RUNS; run++) {
        pid_t child = fork();
        if (child == 0)
            _exit(!read_all(t, scale));
        int outcome = 0;
        struct rusage used;
        if (child < 0 || wait4(child, &outcome, 0, &used) != child || outcome != 0)
            return false;
        out->cpu_s = fmin(out->cpu_s, seconds_in(used.ru_utime) + seconds_in(used.ru_stime));
        out->peak_mib = fmin(out->peak_mib, (double)used.ru_maxrss / 1024);
    }
    return true;
}

static bool compare(const trial *t) {
    cost small, large;
    if (!measure(&small, t, 1) || !measure(&large, t, 10))
        return false;
    printf("%-14s %5.2f MB: %.3f s, %4.1f MiB; ten times that: %.3f s (%4.1f times), %4.1f MiB, "
           "%4.0f MB/s\n",
           t->title, small.megabytes, small.cpu_s, small.peak_mib, large.cpu_s,
           large.cpu_s / small.cpu_s, large.peak_mib, large.megabytes / large.cpu_s);
    return true;
}

int main(int count, char **words) {
    char folder[] = "/tmp/racklens-bench-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    rl_strings chosen = {(const char **)words + 1, (size_t)count - 1};
    bool is_sound = true;
    for (size_t i = 0; i < RL_COUNT_OF(trials); i++)
        if (!chosen.count || rl_strings_has(chosen, trials[i].title))
            is_sound &= compare(&trials[i]);
    unlink(path);
    unlink("data.json");
    return rmdir(folder) != 0 || !is_sound;
}
