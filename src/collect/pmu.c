#include "collect/pmu.h"

#include "base/number.h"
#include "collect/sampler.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Deals out the bits of `value`, lowest first, as a format such as "config:0-7,32-35" says. */
static bool place_bits(rl_pmu_event *event, rl_slice format, uint64_t value) {
    static const char *const words[] = {"config", "config1", "config2"};
    rl_slice word = rl_slice_cut(&format, ':');
    size_t w = 0;
    while (w < RL_COUNT_OF(words) && !rl_slice_is(word, words[w]))
        w++;
    if (w == RL_COUNT_OF(words))
        return false;
    while (format.length) {
        uint64_t first = 0, last = 0;
        rl_slice to = rl_slice_cut(&format, ','), from = rl_slice_cut(&to, '-');
        if (!rl_count_parse(&first, from) || !rl_count_parse(&last, to.data ? to : from) ||
            last > 63)
            return false;
        for (uint64_t bit = first; bit <= last; bit++, value >>= 1)
            event->config[w] |= (value & 1) << bit;
    }
    return value == 0;
}

/* A term is like "umask=0x0c", or a bare name for 1. */
static bool apply_term(rl_pmu_event *event, rl_probe *probe, const char *formats, rl_slice term) {
    const char *name = rl_copy(&probe->scratch, rl_slice_cut(&term, '='));
    const char *digits = term.data ? rl_copy(&probe->scratch, term) : "1";
    char *end = NULL;
    uint64_t value = strtoull(digits, &end, 0);
    return end != digits && !*end && place_bits(event, rl_tree_text(probe, formats, name), value);
}

bool rl_pmu_event_find(rl_pmu_event *out, rl_probe *probe, const char *folder, const char *name) {
    const char *events = rl_tree_path(probe, "%s/events", folder);
    const char *formats = rl_tree_path(probe, "%s/format", folder);
    rl_slice terms = rl_tree_text(probe, events, name);
    uint64_t type = 0;
    if (!terms.length || !rl_tree_count(&type, probe, folder, "type"))
        return false;
    *out = (rl_pmu_event){.type = (uint32_t)type};
    if (!rl_number_parse(&out->scale,
                         rl_tree_text(probe, events, rl_tree_path(probe, "%s.scale", name))))
        out->scale = 1;
    while (terms.length)
        if (!apply_term(out, probe, formats, rl_slice_cut(&terms, ',')))
            return false;
    return true;
}

int rl_pmu_group_add(rl_pmu_group *group, const rl_pmu_event *event, int cpu) {
    struct perf_event_attr attributes = {
        .type = event->type,
        .size = sizeof attributes,
        .config = event->config[0],
        .config1 = event->config[1],
        .config2 = event->config[2],
        .read_format =
            PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
    };
    if (group->count == RL_PMU_MAX_EVENTS)
        return E2BIG;
    int leader = group->count ? group->fds[0] : -1;
    long fd = syscall(SYS_perf_event_open, &attributes, -1, cpu, leader, PERF_FLAG_FD_CLOEXEC);
    if (fd < 0)
        return errno;
    group->fds[group->count++] = (int)fd;
    return 0;
}

/* Each step is scaled by itself, so that a total never falls. */
bool rl_pmu_group_advance(rl_pmu_group *group, const struct rl_pmu_reading *now) {
    uint64_t enabled_ns = now->enabled_ns - group->last.enabled_ns;
    uint64_t running_ns = now->running_ns - group->last.running_ns;
    if (now->count != group->count || !running_ns)
        return false;
    double missed = enabled_ns > running_ns ? (double)(enabled_ns - running_ns) : 0;
    for (size_t i = 0; i < group->count; i++) {
        uint64_t step = now->values[i] - group->last.values[i];
        double more = (double)step * missed / (double)running_ns;
        group->totals[i] += step + (more < 0x1p63 ? (uint64_t)more : 0);
    }
    group->counted_ns += enabled_ns;
    group->last = *now;
    return true;
}

bool rl_pmu_group_read(rl_pmu_group *group) {
    struct rl_pmu_reading now = {0};
    return group->count && read(group->fds[0], &now, sizeof now) > 0 &&
           rl_pmu_group_advance(group, &now);
}

void rl_pmu_group_close(rl_pmu_group *group) {
    while (group->count)
        close(group->fds[--group->count]);
}

const char *rl_pmu_excuse(int cause) {
    if (cause == EACCES || cause == EPERM)
        return "it needs CAP_PERFMON, or kernel.perf_event_paranoid at 0";
    if (cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP)
        return "the processor, or the kernel, has no such counter";
    return strerror(cause);
}
