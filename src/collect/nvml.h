/* As much of NVIDIA's management library as the sampler needs. It comes with the driver, so it is
 * loaded at run time, and its interface is stated here. Each function returns 0 for success. */
#ifndef RL_COLLECT_NVML_H
#define RL_COLLECT_NVML_H

#include "base/error.h"

enum { RL_NVML_TOO_MANY = 7, RL_NVML_DIE_SENSOR = 0, RL_NVML_SM_CLOCK = 1 };

typedef struct rl_nvml_device rl_nvml_device;

typedef struct rl_nvml_use {
    unsigned busy_percent, memory_busy_percent;
} rl_nvml_use;

typedef struct rl_nvml_memory {
    unsigned long long total, free, used;
} rl_nvml_memory;

typedef struct rl_nvml_process {
    unsigned pid;
    unsigned long long memory;
    unsigned gpu_instance, compute_instance;
} rl_nvml_process;

typedef struct rl_nvml {
    int (*start)(void);
    int (*stop)(void);
    const char *(*explain)(int result);
    int (*count)(unsigned *out);
    int (*device)(unsigned index, rl_nvml_device **out);
    int (*milliwatts)(rl_nvml_device *device, unsigned *out);
    int (*celsius)(rl_nvml_device *device, int sensor, unsigned *out);
    int (*megahertz)(rl_nvml_device *device, int clock, unsigned *out);
    int (*use)(rl_nvml_device *device, rl_nvml_use *out);
    int (*memory)(rl_nvml_device *device, rl_nvml_memory *out);
    /* `*count` is the room in `out`, and becomes the number that there are. */
    int (*processes)(rl_nvml_device *device, unsigned *count, rl_nvml_process *out);
} rl_nvml;

/* Loads the library for good, since it may leave threads behind. */
RL_MUST_CHECK rl_status rl_nvml_load(rl_nvml *out, rl_error *err);

#endif
