/* What each Slurm job uses of this node, from its control groups of either version. */
#include "collect/cpus.h"
#include "collect/jobs.h"
#include "collect/sampler.h"

/* A count in a control group's file, alone or after a key. */
typedef struct source {
    const char *field, *controller, *file, *key;
    double scale;
} source;

static const source v1_sources[] = {
    {"cpu_us", "cpuacct", "cpuacct.usage", NULL, 1e-3},
    {"user_us", "cpuacct", "cpuacct.stat", "user", 1e4}, /* in USER_HZ */
    {"system_us", "cpuacct", "cpuacct.stat", "system", 1e4},
    {"memory_peak_bytes", "memory", "memory.max_usage_in_bytes", NULL, 1},
    {"memory_limit_bytes", "memory", "memory.limit_in_bytes", NULL, 1},
    {0},
};

static const source v2_sources[] = {
    {"cpu_us", "", "cpu.stat", "usage_usec", 1},
    {"user_us", "", "cpu.stat", "user_usec", 1},
    {"system_us", "", "cpu.stat", "system_usec", 1},
    {"memory_peak_bytes", "", "memory.peak", NULL, 1},
    {"memory_limit_bytes", "", "memory.max", NULL, 1},
    {"oom_kills", "", "memory.events", "oom_kill", 1},
    {0},
};

static rl_slice read_file(rl_probe *probe, const rl_node_job *job, const char *controller,
                          const char *file) {
    const char *folder = job->is_v1
                             ? rl_tree_path(probe, RL_CGROUP_FOLDER "/%s%s", controller, job->group)
                             : rl_tree_path(probe, RL_CGROUP_FOLDER "%s", job->group);
    return rl_tree_text(probe, folder, file);
}

/* Version 1 writes no limit as nearly 2^63. */
static void emit_sources(rl_probe *probe, const rl_node_job *job) {
    rl_slice text = {0};
    const char *file = NULL;
    for (const source *s = job->is_v1 ? v1_sources : v2_sources; s->field; file = s++->file) {
        uint64_t count = 0;
        if (!rl_equal(s->file, file))
            text = read_file(probe, job, s->controller, s->file);
        if ((s->key ? rl_keyed_count(&count, text, s->key) : rl_count_parse(&count, text)) &&
            (double)count * s->scale < 0x1p62)
            rl_emit_count(probe, s->field, (uint64_t)((double)count * s->scale));
    }
}

/* Files that the kernel merely caches are charged to the job, but it does not need them. */
static void emit_memory(rl_probe *probe, const rl_node_job *job) {
    const char *file = job->is_v1 ? "memory.usage_in_bytes" : "memory.current";
    uint64_t charged = 0, active = 0, inactive = 0;
    if (!rl_count_parse(&charged, read_file(probe, job, "memory", file)))
        return;
    rl_slice text = read_file(probe, job, "memory", "memory.stat");
    if (!rl_keyed_count(&active, text, job->is_v1 ? "total_active_file" : "active_file") ||
        !rl_keyed_count(&inactive, text, job->is_v1 ? "total_inactive_file" : "inactive_file"))
        return;
    uint64_t cached = active + inactive;
    rl_emit_count(probe, "memory_bytes", charged > cached ? charged - cached : 0);
    rl_emit_count(probe, "cached_bytes", cached);
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    rl_node_jobs jobs;
    rl_status status = rl_node_jobs_find(&jobs, probe, err);
    RL_EACH (job, jobs) {
        rl_emit_start(probe, "node_job");
        rl_emit_tag(probe, "job", rl_slice_of(job->id));
        emit_sources(probe, job);
        emit_memory(probe, job);
        rl_cpus cpus = rl_cpu_list(probe, read_file(probe, job, "cpuset", "cpuset.cpus"));
        if (cpus.count)
            rl_emit_count(probe, "cpus", cpus.count);
        rl_emit_end(probe);
    }
    return status;
}

const rl_sampler rl_sampler_slurm = {.name = "slurm", .sample = sample};
