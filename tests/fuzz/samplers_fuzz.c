/* The files that samplers read. The input is a line with a path, and then that file's content.
 * Whatever it holds, the samplers must write line protocol that the reader accepts. */
#include "collect/sampler.h"
#include "format/readers/influx/line.h"
#include "fuzz/fuzzing.h"

#include <string.h>
#include <sys/stat.h>

#define JOB "sys/fs/cgroup/system.slice/slurmstepd.scope/sA/"
#define MONITOR "sys/class/hwmon/hwmon0/"
#define ZONE "sys/class/powercap/intel-rapl:0/"

/* Each has its usual content, unless it is the one that the input names. */
static const struct {
    const char *sampler, *path, *usual;
} files[] = {
    {"memory", "proc/meminfo", ""},
    {"vmstat", "proc/vmstat", ""},
    {"load", "proc/loadavg", ""},
    {"cpu", "proc/stat", ""},
    {"network", "proc/net/dev", ""},
    {"disk", "proc/diskstats", ""},
    {"disk", "sys/block/sda/device", ""},
    {"lustre", "proc/fs/lustre/llite/a-1/stats", ""},
    {"nfs", "proc/self/mountstats", "device a mounted on /a with fstype nfs\nbytes: 1 2 3 4 5 6"},
    {"nfs", "proc/self/mountinfo", ""},
    {"hwmon", MONITOR "name", "a"},
    {"hwmon", MONITOR "temp1_input", "1"},
    {"hwmon", MONITOR "temp1_label", ""},
    {"rapl", ZONE "name", "package-0"},
    {"rapl", ZONE "energy_uj", "1"},
    {"rapl", ZONE "max_energy_range_uj", "9"},
    {"slurm", JOB "cpu.stat", "usage_usec 1"},
    {"slurm", JOB "cpuset.cpus", "0"},
    {"slurm", JOB "step_0/slurm/cgroup.procs", "1"},
    {"slurm", "proc/1/cmdline", ""},
};

static void put_deep(rl_arena *arena, const char *name, rl_slice content) {
    char *path = rl_copy(arena, rl_slice_of(name));
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    put_file(path, content);
}

static void check(rl_arena *arena, const rl_sampler *sampler) {
    rl_probe *probe = rl_probe_create(sampler, ".", "", "n1");
    rl_point *point = rl_point_create(arena);
    for (int64_t time_us = 1; time_us <= 2 && rl_probe_sample(probe, time_us, NULL) == RL_OK;
         time_us++)
        for (rl_slice rest = {probe->lines.data, probe->lines.length}, line;
             rl_take_line(&line, &rest);)
            require(rl_influx_parse(point, line, NULL) == RL_OK && point->time.length == 4);
    rl_probe_destroy(probe);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rl_slice content = slice_of(data, size), path = rl_slice_cut(&content, '\n');
    const char *name = NULL;
    for (size_t i = 0; i < RL_COUNT_OF(files); i++)
        if (rl_slice_is(path, files[i].path))
            name = files[i].sampler;
    rl_arena arena = {0};
    for (size_t i = 0; i < RL_COUNT_OF(files); i++)
        if (rl_equal(files[i].sampler, name))
            put_deep(&arena, files[i].path,
                     rl_slice_is(path, files[i].path) ? content : rl_slice_of(files[i].usual));
    for (const rl_sampler *const *sampler = rl_samplers; *sampler; sampler++)
        if (rl_equal((*sampler)->name, name))
            check(&arena, *sampler);
    rl_arena_release(&arena);
    return 0;
}
