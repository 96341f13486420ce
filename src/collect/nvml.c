#include "collect/nvml.h"

#include <dlfcn.h>
#include <stddef.h>

static void *resolve(const char **missing, void *library, const char *name) {
    void *function = dlsym(library, name);
    if (!function)
        *missing = name;
    return function;
}

rl_status rl_nvml_load(rl_nvml *out, rl_error *err) {
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "%s", dlerror());
    const char *missing = NULL;
    *out = (rl_nvml){
        .start = resolve(&missing, library, "nvmlInit_v2"),
        .stop = resolve(&missing, library, "nvmlShutdown"),
        .explain = resolve(&missing, library, "nvmlErrorString"),
        .count = resolve(&missing, library, "nvmlDeviceGetCount_v2"),
        .device = resolve(&missing, library, "nvmlDeviceGetHandleByIndex_v2"),
        .milliwatts = resolve(&missing, library, "nvmlDeviceGetPowerUsage"),
        .celsius = resolve(&missing, library, "nvmlDeviceGetTemperature"),
        .megahertz = resolve(&missing, library, "nvmlDeviceGetClockInfo"),
        .use = resolve(&missing, library, "nvmlDeviceGetUtilizationRates"),
        .memory = resolve(&missing, library, "nvmlDeviceGetMemoryInfo"),
        .processes = resolve(&missing, library, "nvmlDeviceGetComputeRunningProcesses_v2"),
    };
    if (missing)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "NVIDIA's library lacks %s", missing);
    return RL_OK;
}
