#include "format/readers/clustercockpit/units.h"

#include "format/readers/clustercockpit/document.h"

typedef struct known_metric {
    const char *name, *meaning;
    const char *bases[2];
    bool is_of_accelerator;
} known_metric;

static const known_metric known_metrics[] = {
    {"cpu_load", "{value: load_average}", .bases = {"", "load"}},
    {"mem_used", "{value: memory_used}", .bases = {"B"}},
    {"mem_bw", "{value: memory_bandwidth}", .bases = {"B/s"}},
    {"flops_any", "{value: flop_rate}", .bases = {"F/s", "Flops/s"}},
    {"clock", "{value: active_frequency}", .bases = {"Hz"}},
    {"cpu_power", "{value: cpu_power}", .bases = {"W"}},
    {"rapl_power", "{value: cpu_power}", .bases = {"W"}},
    {"mem_power", "{value: memory_power}", .bases = {"W"}},
    {"acc_power", "{value: gpu_power}", {"W"}, true},
    {"acc_utilization", "{value: gpu_utilization, units: percent}", {"", "%"}, true},
    {0},
};

static const struct {
    const char *name;
    double scale;
} prefixes[] = {
    {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"K", 1e3},  {"k", 1e3},
    {"M", 1e6},     {"G", 1e9},     {"T", 1e12},    {"P", 1e15},    {"E", 1e18}, {"m", 1e-3},
};

static const known_metric *metric_named(const char *name) {
    const known_metric *metric = known_metrics;
    while (metric->name && !rl_equal(metric->name, name))
        metric++;
    return metric;
}

const char *rl_cockpit_meaning(const char *metric, bool is_of_accelerator) {
    const known_metric *known = metric_named(metric);
    return known->is_of_accelerator == is_of_accelerator ? known->meaning : NULL;
}

/* Takes a prefix off the start of `text`, and gives its scale. */
static double strip_prefix(rl_slice *text) {
    for (size_t i = 0; i < RL_COUNT_OF(prefixes); i++)
        if (rl_slice_strip_start(text, prefixes[i].name))
            return prefixes[i].scale;
    return 1;
}

static bool is_prefixed_base(rl_slice base) {
    static const char *const bases[] = {"B", "B/s", "F", "F/s", "Flops/s", "Hz", "W", "J"};
    for (size_t i = 0; i < RL_COUNT_OF(bases); i++)
        if (rl_slice_is(base, bases[i]))
            return true;
    return false;
}

rl_status rl_cockpit_scale(double *out, const char *metric, const json_t *unit, rl_error *err) {
    const known_metric *known = metric_named(metric);
    const rl_slice prefix = rl_cockpit_text(unit, "prefix");
    rl_slice rest = prefix;
    *out = strip_prefix(&rest);
    if (rest.length)
        return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' has the unknown prefix '%s'", metric,
                       prefix.data);

    /* The first letter of "Packets/s" is no prefix, so one counts only before a known base. */
    const rl_slice written =
        json_is_string(unit) ? rl_slice_of(json_string_value(unit)) : rl_cockpit_text(unit, "base");
    rl_slice base = written;
    double scale = strip_prefix(&base);
    if (is_prefixed_base(base))
        *out *= scale;
    else
        base = written;
    if (!known->name || rl_slice_is(base, known->bases[0]) ||
        (known->bases[1] && rl_slice_is(base, known->bases[1])))
        return RL_OK;
    return rl_fail(err, RL_ERR_INPUT, NULL, "'%s' is in '%s%s', which does not convert to '%s'",
                   metric, prefix.data, written.data, known->bases[0]);
}
