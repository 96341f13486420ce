/* NVIDIA's GPUs, and the Slurm job that holds each. */
#include "collect/jobs.h"
#include "collect/nvml.h"
#include "collect/sampler.h"

#include <unistd.h>

enum { USUAL_PROCESSES = 64, MOST_PROCESSES = 1 << 16 };

typedef struct state {
    rl_nvml nvml;
    bool has_started;
} state;

/* A job that Slurm gave a GPU, by Slurm's number for it. */
typedef struct grant {
    const char *job;
    uint64_t gpu;
} grant;

/* What one sample has learnt of the node's jobs. */
typedef struct holders {
    rl_node_jobs jobs;
    bool has_grants;
    RL_ARRAY(grant) grants;
} holders;

static rl_status fail(const rl_nvml *nvml, int result, rl_error *err) {
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "NVIDIA's library says: %s", nvml->explain(result));
}

/* Without a driver, the library would try to load one. */
static rl_status open_library(rl_probe *probe, rl_error *err) {
    state *s = probe->state;
    if (rl_tree_access(probe, "/proc/driver/nvidia", F_OK, err) != RL_OK ||
        rl_nvml_load(&s->nvml, err) != RL_OK)
        return RL_ERR_SYSTEM;
    int result = s->nvml.start();
    s->has_started = result == 0;
    return result ? fail(&s->nvml, result, err) : RL_OK;
}

static void close_library(rl_probe *probe) {
    const state *s = probe->state;
    if (s->has_started)
        s->nvml.stop();
}

static rl_strings jobs_running_on(rl_probe *probe, const holders *h, rl_nvml_device *device) {
    const rl_nvml *nvml = &((const state *)probe->state)->nvml;
    rl_strings ids = {0};
    rl_nvml_process *processes = NULL;
    unsigned count = 0;
    int result = RL_NVML_TOO_MANY;
    for (unsigned room = USUAL_PROCESSES; result == RL_NVML_TOO_MANY && room <= MOST_PROCESSES;
         room *= 4) {
        processes = RL_NEW_ARRAY(&probe->scratch, rl_nvml_process, room);
        count = room;
        result = nvml->processes(device, &count, processes);
    }
    for (unsigned i = 0; i < count && result == 0; i++) {
        const rl_node_job *job = rl_node_job_of(probe, h->jobs, processes[i].pid);
        if (job)
            rl_strings_add(&probe->scratch, &ids, job->id);
    }
    return ids;
}

/* Slurm tells a batch script and a step their GPUs in variables like SLURM_JOB_GPUS=0,3. */
static void find_grants(holders *h, rl_probe *probe) {
    static const char *const variables[] = {"SLURM_JOB_GPUS", "SLURM_STEP_GPUS", NULL};
    h->has_grants = true;
    RL_EACH (job, h->jobs) {
        rl_strings lists = rl_node_job_variables(probe, job, variables);
        RL_EACH (list, lists)
            for (rl_slice rest = rl_slice_of(*list); rest.length;) {
                grant g = {.job = job->id};
                if (rl_count_parse(&g.gpu, rl_slice_cut(&rest, ',')))
                    RL_PUSH(&probe->scratch, &h->grants, g);
            }
    }
}

/* A GPU that runs nothing may be held all the same, and that is the one worth knowing about. */
static void emit_job(rl_probe *probe, holders *h, rl_nvml_device *device, unsigned index) {
    if (!h->jobs.count)
        return;
    rl_strings ids = jobs_running_on(probe, h, device);
    if (!ids.count) {
        if (!h->has_grants)
            find_grants(h, probe);
        RL_EACH (g, h->grants)
            if (g->gpu == index)
                rl_strings_add(&probe->scratch, &ids, g->job);
    }
    if (ids.count)
        rl_emit_string(probe, "job", rl_join(&probe->scratch, ids, ","));
}

/* What a GPU does not support is left out. */
static void emit_readings(rl_probe *probe, const rl_nvml *nvml, rl_nvml_device *device) {
    unsigned number = 0;
    rl_nvml_use use;
    rl_nvml_memory memory;
    if (!nvml->milliwatts(device, &number))
        rl_emit_count(probe, "milliwatts", number);
    if (!nvml->celsius(device, RL_NVML_DIE_SENSOR, &number))
        rl_emit_count(probe, "celsius", number);
    if (!nvml->megahertz(device, RL_NVML_SM_CLOCK, &number))
        rl_emit_count(probe, "mhz", number);
    if (!nvml->use(device, &use)) {
        rl_emit_count(probe, "busy_percent", use.busy_percent);
        rl_emit_count(probe, "memory_busy_percent", use.memory_busy_percent);
    }
    if (!nvml->memory(device, &memory)) {
        rl_emit_count(probe, "memory_bytes", memory.used);
        rl_emit_count(probe, "memory_total_bytes", memory.total);
    }
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    const rl_nvml *nvml = &((const state *)probe->state)->nvml;
    unsigned count = 0;
    int result = nvml->count(&count);
    if (result)
        return fail(nvml, result, err);
    holders h = {0};
    if (rl_node_jobs_find(&h.jobs, probe, NULL) != RL_OK)
        h.jobs.count = 0;
    for (unsigned index = 0; index < count; index++) {
        rl_nvml_device *device = NULL;
        if (nvml->device(index, &device))
            continue;
        rl_emit_start(probe, "node_gpu");
        rl_emit_number_tag(probe, "gpu", index);
        emit_readings(probe, nvml, device);
        emit_job(probe, &h, device, index);
        rl_emit_end(probe);
    }
    if (!probe->lines.length)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "NVIDIA's library finds no GPU that answers");
    return RL_OK;
}

const rl_sampler rl_sampler_nvidia = {
    .name = "nvidia",
    .state_size = sizeof(state),
    .open = open_library,
    .sample = sample,
    .close = close_library,
};
