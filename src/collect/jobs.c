#include "collect/jobs.h"

#include "base/scanner.h"
#include "collect/sampler.h"

#include <string.h>

/* Where several slurmd share a host, a node's name joins "slurm" or "slurmstepd.scope". */
static const struct {
    const char *hierarchy, *top, *jobs;
    bool is_v1;
} layouts[] = {
    {RL_CGROUP_FOLDER, "/*.slice/*slurmstepd.scope", "/[js]*", false},
    {RL_CGROUP_FOLDER "/memory", "/slurm*", "/uid_*/job_*", true},
    {RL_CGROUP_FOLDER "/cpuacct", "/slurm*", "/uid_*/job_*", true},
    {RL_CGROUP_FOLDER "/freezer", "/slurm*", "/uid_*/job_*", true},
};

static bool is_plain(char c) {
    return rl_is_letter(c) || rl_is_digit(c);
}

/* A file in /proc of the first process in a control group. */
static rl_slice read_first_process(rl_probe *probe, const char *group, const char *name) {
    rl_slice pids = rl_tree_text(probe, group, "cgroup.procs");
    uint64_t pid = 0;
    if (!rl_take_counts(&pid, &pids, 1))
        return rl_slice_of("");
    return rl_tree_text(probe, rl_tree_path(probe, "/proc/%ju", (uintmax_t)pid), name);
}

/* From Slurm 26.05 a job's folder has the name of its SLUID. Its number is then only in the title
 * of a step's daemon, which is like "slurmstepd: [17.batch]". */
static rl_slice identify(rl_probe *probe, const char *folder) {
    rl_slice name = rl_tree_name(folder, 0);
    if (rl_slice_strip_start(&name, "job_"))
        return name;
    rl_strings daemons = rl_tree_find(probe, rl_tree_path(probe, "%s/step_*/slurm", folder), NULL);
    RL_EACH (daemon, daemons) {
        rl_slice title = read_first_process(probe, *daemon, "cmdline");
        if (rl_slice_strip_start(&title, "slurmstepd: ["))
            return rl_slice_cut(&title, '.');
    }
    return daemons.count ? name : (rl_slice){0};
}

static void add_job(rl_node_jobs *jobs, rl_probe *probe, const char *folder, size_t layout) {
    rl_slice id = identify(probe, folder);
    rl_scanner s = rl_scanner_of(id);
    if (!rl_scan_while(&s, is_plain).length || !rl_scan_done(&s))
        return;
    RL_EACH (job, *jobs)
        if (rl_slice_is(id, job->id))
            return;
    const char *hierarchy = layouts[layout].hierarchy;
    RL_PUSH(&probe->scratch, jobs,
            (rl_node_job){rl_copy(&probe->scratch, id), folder + strlen(hierarchy), hierarchy,
                          layouts[layout].is_v1});
}

rl_status rl_node_jobs_find(rl_node_jobs *out, rl_probe *probe, rl_error *err) {
    *out = (rl_node_jobs){0};
    for (size_t i = 0; i < RL_COUNT_OF(layouts); i++) {
        const char *pattern = rl_tree_path(probe, "%s%s", layouts[i].hierarchy, layouts[i].top);
        rl_strings tops = rl_tree_find(probe, pattern, NULL);
        RL_EACH (top, tops) {
            rl_strings folders =
                rl_tree_find(probe, rl_tree_path(probe, "%s%s", *top, layouts[i].jobs), NULL);
            RL_EACH (folder, folders)
                add_job(out, probe, *folder, i);
        }
        if (tops.count)
            return RL_OK;
    }
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "Slurm has made no control group in %s%s", probe->root,
                   RL_CGROUP_FOLDER);
}

const rl_node_job *rl_node_job_of(rl_probe *probe, rl_node_jobs jobs, unsigned pid) {
    rl_slice text = rl_tree_text(probe, rl_tree_path(probe, "/proc/%u", pid), "cgroup");
    for (rl_slice line; rl_take_line(&line, &text);) {
        rl_slice_cut(&line, ':'); /* the hierarchy's number... */
        rl_slice_cut(&line, ':'); /* ...and its controllers */
        RL_EACH (job, jobs) {
            rl_slice rest = line;
            if (rl_slice_strip_start(&rest, job->group) && (!rest.length || *rest.data == '/'))
                return job;
        }
    }
    return NULL;
}

static void add_values(rl_strings *values, rl_arena *arena, rl_slice environment,
                       const char *const *names) {
    while (environment.length) {
        rl_slice value = rl_slice_cut(&environment, '\0'), variable = rl_slice_cut(&value, '=');
        for (const char *const *name = names; *name; name++)
            if (rl_slice_is(variable, *name))
                RL_PUSH(arena, values, rl_copy(arena, value));
    }
}

rl_strings rl_node_job_variables(rl_probe *probe, const rl_node_job *job,
                                 const char *const *names) {
    rl_strings values = {0};
    rl_strings steps =
        rl_tree_find(probe, rl_tree_path(probe, "%s%s/step_*", job->hierarchy, job->group), NULL);
    RL_EACH (step, steps) {
        const char *pattern =
            rl_tree_path(probe, "%s%s/task_[0-9]*", *step, job->is_v1 ? "" : "/user");
        rl_strings tasks = rl_tree_find(probe, pattern, NULL);
        const char *group = tasks.count ? tasks.items[0] : *step;
        add_values(&values, &probe->scratch, read_first_process(probe, group, "environ"), names);
    }
    return values;
}
