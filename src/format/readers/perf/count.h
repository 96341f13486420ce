/* One line of `perf stat -x SEPARATOR -I`. */
#ifndef RL_FORMAT_READERS_PERF_COUNT_H
#define RL_FORMAT_READERS_PERF_COUNT_H

#include "base/text.h"

#include <stdint.h>

typedef enum rl_perf_outcome {
    RL_PERF_COUNTED,
    RL_PERF_SCALED, /* perf's estimate, from a part of the interval */
    RL_PERF_LOST,   /* other events had the hardware throughout */
    RL_PERF_ABSENT, /* the place cannot count it */
    RL_PERF_REMARK, /* the line only restates others: a further metric, or the summary */
} rl_perf_outcome;

/* The slices point into the line. */
typedef struct rl_perf_count {
    int64_t elapsed_us; /* from the start of the run to the end of the interval */
    rl_slice place;     /* "CPU3", "S0", "S0-D0-C3", "N1"; empty for all that was measured */
    rl_slice event, unit;
    double value;
    rl_perf_outcome outcome;
    bool has_running_time;
} rl_perf_count;

/* Gives NULL, or why the line is no count. The separator is whatever follows the time. */
const char *rl_perf_count_parse(rl_perf_count *out, rl_slice line);

#endif
