/* Counting a CPU's events with perf_event_open(2). */
#ifndef RL_COLLECT_PMU_H
#define RL_COLLECT_PMU_H

#include "collect/probe.h"

#define RL_PMU_FOLDER "/sys/bus/event_source/devices"

enum { RL_PMU_MAX_EVENTS = 6 };

typedef struct rl_pmu_event {
    uint32_t type;
    uint64_t config[3];
    double scale; /* what one count is worth, in the unit that the kernel names */
} rl_pmu_event;

/* An event that the kernel lists for the unit in `folder`. */
bool rl_pmu_event_find(rl_pmu_event *out, rl_probe *probe, const char *folder, const char *name);

/* Events that are counted together, and read in one call. Zero is empty. */
typedef struct rl_pmu_group {
    size_t count;
    int fds[RL_PMU_MAX_EVENTS];
    uint64_t totals[RL_PMU_MAX_EVENTS]; /* since it was opened, in the order of adding */
    uint64_t counted_ns;                /* the time that those cover */
    struct rl_pmu_reading {
        uint64_t count, enabled_ns, running_ns, values[RL_PMU_MAX_EVENTS];
    } last;
} rl_pmu_group;

/* Counts the event for all that runs on `cpu`. Returns 0 or an errno. */
int rl_pmu_group_add(rl_pmu_group *group, const rl_pmu_event *event, int cpu);
/* Brings `totals` up to date. False if it has not counted since they last were. */
bool rl_pmu_group_read(rl_pmu_group *group);
void rl_pmu_group_close(rl_pmu_group *group);
/* Adds a reading to the totals, scaled up for any time in which others had the hardware. */
bool rl_pmu_group_advance(rl_pmu_group *group, const struct rl_pmu_reading *now);

/* Why an event could not be added, in words. */
const char *rl_pmu_excuse(int cause);

#endif
