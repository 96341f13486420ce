/* The kernel's hardware monitors. A sensor's name is like coretemp/coretemp.0/Core 3: its chip,
 * the device that has the chip, and its label. The folders' own numbers change between boots. */
#include "base/number.h"
#include "collect/sampler.h"

#include <limits.h>
#include <stdlib.h>

typedef struct quantity {
    const char *files, *field;
    double per_unit;
} quantity;

/* An ACPI power meter has only an average. */
static const quantity quantities[] = {
    {"temp[0-9]*_input", "celsius", 1e3},  {"power[0-9]*_input", "watts", 1e6},
    {"power[0-9]*_average", "watts", 1e6}, {"fan[0-9]*_input", "rpm", 1},
    {"in[0-9]*_input", "volts", 1e3},      {"curr[0-9]*_input", "amps", 1e3},
};

typedef struct sensor {
    const char *path, *name;
    const quantity *quantity;
} sensor;

typedef RL_ARRAY(sensor) state;

static const char *name_chip(rl_probe *probe, const char *folder) {
    char target[PATH_MAX];
    const char *chip = rl_copy(&probe->scratch, rl_tree_text(probe, folder, "name"));
    if (!realpath(rl_tree_path(probe, "%s%s/device", probe->root, folder), target))
        return chip;
    return rl_tree_path(probe, "%s/%s", chip, rl_tree_name(target, 0).data);
}

static bool is_taken(const state *sensors, const char *name, const quantity *q) {
    RL_EACH (s, *sensors)
        if (rl_equal(s->name, name) && rl_equal(s->quantity->field, q->field))
            return true;
    return false;
}

static void add_sensor(rl_probe *probe, const char *folder, const char *chip, const char *path,
                       const quantity *q) {
    state *sensors = probe->state;
    rl_slice file = rl_tree_name(path, 0);
    const char *channel = rl_copy(&probe->scratch, rl_slice_cut(&file, '_'));
    if (rl_slice_is(file, "average") &&
        rl_tree_has(probe, folder, rl_tree_path(probe, "%s_input", channel)))
        return;
    rl_slice label = rl_tree_text(probe, folder, rl_tree_path(probe, "%s_label", channel));
    const char *wish = rl_format(&probe->kept, "%s/%s", chip,
                                 label.length ? rl_copy(&probe->scratch, label) : channel);
    const char *name = wish;
    for (int copy = 2; is_taken(sensors, name, q); copy++)
        name = rl_format(&probe->kept, "%s #%d", wish, copy);
    RL_PUSH(&probe->kept, sensors, (sensor){rl_copy(&probe->kept, rl_slice_of(path)), name, q});
}

/* Older drivers keep their files with the device. */
static void add_chip(rl_probe *probe, const char *monitor) {
    bool is_older = !rl_tree_has(probe, monitor, "name");
    const char *folder = is_older ? rl_tree_path(probe, "%s/device", monitor) : monitor;
    const char *chip = name_chip(probe, folder);
    for (const quantity *q = quantities; q != quantities + RL_COUNT_OF(quantities); q++) {
        rl_strings paths =
            rl_tree_find(probe, rl_tree_path(probe, "%s/%s", folder, q->files), NULL);
        RL_EACH (path, paths)
            add_sensor(probe, folder, chip, *path, q);
    }
}

static rl_status open_sensors(rl_probe *probe, rl_error *err) {
    rl_strings monitors = rl_tree_find(probe, "/sys/class/hwmon/hwmon*", err);
    RL_EACH (monitor, monitors)
        add_chip(probe, *monitor);
    return monitors.count ? RL_OK : RL_ERR_SYSTEM;
}

static rl_status sample(rl_probe *probe, rl_error *err) {
    const state *sensors = probe->state;
    RL_EACH (s, *sensors) {
        double reading = 0;
        if (!rl_number_parse(&reading, rl_tree_text(probe, s->path, "")))
            continue;
        rl_emit_start(probe, "node_sensor");
        rl_emit_tag(probe, "sensor", rl_slice_of(s->name));
        rl_emit_real(probe, s->quantity->field, reading / s->quantity->per_unit);
        rl_emit_end(probe);
    }
    if (!probe->lines.length)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "no hardware monitor has a reading");
    return RL_OK;
}

const rl_sampler rl_sampler_hwmon = {
    .name = "hwmon",
    .state_size = sizeof(state),
    .open = open_sensors,
    .sample = sample,
};
