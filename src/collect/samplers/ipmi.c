/* The BMC's sensors, through ipmitool. A BMC takes seconds to list them, so this runs only once a
 * minute. Sensors are named, and chosen for the whole node, as in the format `ipmi`. */
#include "base/index.h"
#include "base/number.h"
#include "base/time.h"
#include "base/utf8.h"
#include "collect/capture.h"
#include "collect/sampler.h"
#include "format/readers/ipmi/sensor.h"

#include <unistd.h>

#define PATIENCE_US (28 * RL_SECOND_US)

static const char *const unit_fields[] = {
    [RL_IPMI_CELSIUS] = "celsius", [RL_IPMI_WATTS] = "watts", [RL_IPMI_RPM] = "rpm",
    [RL_IPMI_VOLTS] = "volts",     [RL_IPMI_AMPS] = "amps",
};

static const char *const role_fields[RL_IPMI_CPU] = {
    [RL_IPMI_POWER] = "watts",
    [RL_IPMI_INLET] = "inlet_celsius",
    [RL_IPMI_OUTLET] = "outlet_celsius",
};

typedef struct listing {
    rl_probe *probe;
    rl_index names;
    struct candidate {
        size_t rank;
        bool is_known; /* it has a reading, and no rival of its rank */
        double reading;
    } best[RL_IPMI_ROLE_COUNT];
} listing;

static rl_status open_device(rl_probe *probe, rl_error *err) {
    bool is_nested = !rl_tree_has(probe, "/dev", "ipmi0") && rl_tree_has(probe, "/dev", "ipmi/0");
    return rl_tree_access(probe, is_nested ? "/dev/ipmi/0" : "/dev/ipmi0", R_OK | W_OK, err);
}

static rl_slice name_apart(listing *l, rl_slice wish) {
    rl_arena *arena = &l->probe->scratch;
    wish = wish.length ? wish : rl_slice_of("unnamed");
    rl_slice name = wish;
    for (int copy = 2; rl_index_find(&l->names, name) < l->names.names.count; copy++)
        name = rl_slice_of(rl_format(arena, "%.*s #%d", (int)wish.length, wish.data, copy));
    rl_index_add(&l->names, arena, name);
    return name;
}

static void take_sensor(listing *l, rl_ipmi_sensor sensor) {
    double reading = 0;
    bool has_reading = rl_number_parse(&reading, sensor.reading);
    if (sensor.unit == RL_IPMI_FAHRENHEIT) {
        sensor.unit = RL_IPMI_CELSIUS;
        reading = (reading - 32) / 9 * 5;
    }
    rl_ipmi_role role = RL_IPMI_POWER;
    size_t rank = rl_ipmi_rank(&role, &sensor);
    struct candidate *best = &l->best[role];
    if (rank && rank >= best->rank)
        *best = (struct candidate){rank, has_reading && rank > best->rank, reading};

    rl_slice name = name_apart(l, sensor.name);
    if (!has_reading || sensor.unit >= RL_COUNT_OF(unit_fields))
        return;
    rl_emit_start(l->probe, "node_bmc_sensor");
    rl_emit_tag(l->probe, "sensor", name);
    rl_emit_real(l->probe, unit_fields[sensor.unit], reading);
    rl_emit_end(l->probe);
}

static void emit_node(const listing *l) {
    rl_emit_start(l->probe, "node_bmc");
    for (size_t role = 0; role < RL_COUNT_OF(role_fields); role++)
        if (role_fields[role] && l->best[role].is_known)
            rl_emit_real(l->probe, role_fields[role], l->best[role].reading);
    rl_emit_end(l->probe);
}

/* Only sensors with full records have readings. */
static rl_status sample(rl_probe *probe, rl_error *err) {
    static const char *const command[] = {"ipmitool", "sdr", "list", "full", NULL};
    char shown[RL_EXCERPT_SIZE];
    rl_text output = {.arena = &probe->scratch};
    if (rl_capture(&output, command, PATIENCE_US, err) != RL_OK)
        return RL_ERR_SYSTEM;
    listing l = {.probe = probe};
    rl_slice text = {output.data, output.length}, rest = text;
    for (rl_slice line; rl_take_line(&line, &rest);) {
        rl_ipmi_sensor sensor;
        if (rl_ipmi_sensor_parse(&sensor, rl_slice_trim(line)))
            take_sensor(&l, sensor);
    }
    emit_node(&l);
    if (l.names.names.count)
        return RL_OK;
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "ipmitool listed no sensor, but '%s'",
                   rl_excerpt(shown, rl_slice_cut(&text, '\n')));
}

const rl_sampler rl_sampler_ipmi = {
    .name = "ipmi",
    .least_interval_us = 60 * RL_SECOND_US,
    .open = open_device,
    .sample = sample,
};
