/* Stands in for libnvidia-ml.so.1. Its GPUs are the lines of the file $MOCK_GPUS:
 *
 *     MILLIWATTS CELSIUS BUSY_PERCENT USED_BYTES [PID]...
 *
 * A GPU with 0 milliwatts has no power sensor. With no file, the driver is not loaded. The types
 * are stated again here, so that a slip in collect/nvml.h shows. */
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)

enum { SUCCESS, INVALID_ARGUMENT = 2, NOT_SUPPORTED, INSUFFICIENT_SIZE = 7, NO_DRIVER = 9 };
enum { MOST_GPUS = 8, MOST_NUMBERS = 256 };
enum { MILLIWATTS, CELSIUS, BUSY_PERCENT, USED_BYTES, FIRST_PID };

typedef struct gpu {
    unsigned count;
    unsigned long long numbers[MOST_NUMBERS];
} gpu;

typedef struct process {
    unsigned pid, padding;
    unsigned long long memory, instances;
} process;

static gpu gpus[MOST_GPUS];

static void read_gpu(gpu *out, char *line) {
    out->count = 0;
    for (char *end = NULL; out->count < MOST_NUMBERS; line = end, out->count++) {
        out->numbers[out->count] = strtoull(line, &end, 10);
        if (end == line)
            return;
    }
}

int nvmlDeviceGetCount_v2(unsigned *out) {
    const char *path = getenv("MOCK_GPUS");
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file)
        return NO_DRIVER;
    char line[4096];
    for (*out = 0; *out < MOST_GPUS && fgets(line, sizeof line, file); ++*out)
        read_gpu(&gpus[*out], line);
    fclose(file);
    return SUCCESS;
}

int nvmlInit_v2(void) {
    return nvmlDeviceGetCount_v2(&(unsigned){0});
}

int nvmlShutdown(void) {
    return SUCCESS;
}

const char *nvmlErrorString(int result) {
    return result == NO_DRIVER ? "Driver Not Loaded" : "Unknown Error";
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, gpu **out) {
    *out = &gpus[index];
    return SUCCESS;
}

int nvmlDeviceGetPowerUsage(const gpu *g, unsigned *out) {
    *out = (unsigned)g->numbers[MILLIWATTS];
    return *out ? SUCCESS : NOT_SUPPORTED;
}

int nvmlDeviceGetTemperature(const gpu *g, int sensor, unsigned *out) {
    *out = (unsigned)g->numbers[CELSIUS];
    return sensor == 0 ? SUCCESS : INVALID_ARGUMENT;
}

int nvmlDeviceGetClockInfo(const gpu *g, int clock, unsigned *out) {
    (void)g;
    *out = 1410;
    return clock == 1 ? SUCCESS : INVALID_ARGUMENT;
}

int nvmlDeviceGetUtilizationRates(const gpu *g, unsigned out[2]) {
    out[0] = (unsigned)g->numbers[BUSY_PERCENT];
    out[1] = out[0] / 2;
    return SUCCESS;
}

int nvmlDeviceGetMemoryInfo(const gpu *g, unsigned long long out[3]) {
    out[0] = 80ULL << 30;
    out[2] = g->numbers[USED_BYTES];
    out[1] = out[0] - out[2];
    return SUCCESS;
}

int nvmlDeviceGetComputeRunningProcesses_v2(const gpu *g, unsigned *count, process *out) {
    unsigned room = *count;
    *count = g->count - FIRST_PID;
    if (*count > room)
        return INSUFFICIENT_SIZE;
    for (unsigned i = 0; i < *count; i++)
        out[i] = (process){.pid = (unsigned)g->numbers[FIRST_PID + i]};
    return SUCCESS;
}
