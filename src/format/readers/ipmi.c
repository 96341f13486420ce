/* A BMC's sensors, as ipmitool and FreeIPMI list them. The table "" has a row for each snapshot,
 * with what holds for the whole node; "sensors" has a row for each line. */
#include "format/readers/ipmi/sensor.h"
#include "format/stamp.h"

#include <stdio.h>

typedef struct field {
    const char *name, *meaning;
} field;

/* Vendors' names differ, so the chosen sensor is copied to a field that all files share. */
static const field role_fields[RL_IPMI_CPU] = {
    [RL_IPMI_POWER] = {"power", "{value: power, units: W}"},
    [RL_IPMI_CPU_POWER] = {"cpu_power", "{value: cpu_power, units: W}"},
    [RL_IPMI_MEMORY_POWER] = {"memory_power", "{value: memory_power, units: W}"},
    [RL_IPMI_INLET] = {"inlet_temperature", "{value: inlet_temperature, units: degC}"},
    [RL_IPMI_OUTLET] = {"outlet_temperature", "{value: outlet_temperature, units: degC}"},
};

/* Not `temperature` or `power`: the mean of unlike sensors is neither. */
static const field unit_fields[] = {
    [RL_IPMI_CELSIUS] = {"celsius", "{value: sensor_temperature, units: degC}"},
    [RL_IPMI_WATTS] = {"watts", "{value: sensor_power, units: W}"},
    [RL_IPMI_RPM] = {"rpm", "{value: fan_speed, units: rpm}"},
    [RL_IPMI_VOLTS] = {"volts", "{value: voltage, units: V}"},
    [RL_IPMI_AMPS] = {"amps", "{value: current, units: A}"},
};

typedef struct candidate {
    size_t rank;
    bool is_tied;
    char reading[RL_NUMBER_TEXT_SIZE];
} candidate;

typedef struct ipmi {
    rl_listing listing;
    rl_draft snapshot, sensor;
    rl_stamp stamp;

    /* Of the snapshot being read. */
    int64_t start;
    bool has_sensors;
    candidate best[RL_IPMI_ROLE_COUNT];
} ipmi;

static void put_role(ipmi *p, const candidate *best, field target) {
    if (best->is_tied)
        rl_listing_note(&p->listing, p->start,
                        "value{s} left out because two sensors of a snapshot have the same name");
    else if (best->rank)
        rl_draft_put(&p->snapshot, target.name, target.meaning, rl_slice_of(best->reading));
}

/* Sockets count from 0, as Linux's do, so that they join with what the node itself reports. */
static void put_sockets(ipmi *p) {
    const candidate *first = &p->best[p->best[RL_IPMI_CPU].rank ? RL_IPMI_CPU : RL_IPMI_CPU + 1];
    for (int socket = 0; socket < RL_IPMI_MAX_SOCKETS; socket++) {
        if (!first[socket].rank)
            continue;
        char name[40], meaning[80];
        snprintf(name, sizeof name, "socket%d_temperature", socket);
        snprintf(meaning, sizeof meaning, "{value: cpu_temperature, units: degC, at: {socket: %d}}",
                 socket);
        put_role(p, &first[socket], (field){name, meaning});
    }
}

static void end_snapshot(ipmi *p) {
    if (!p->start)
        return;
    for (size_t role = 0; role < RL_IPMI_CPU; role++)
        put_role(p, &p->best[role], role_fields[role]);
    put_sockets(p);
    if (!p->has_sensors)
        rl_listing_note(&p->listing, p->start, "snapshot{s} with no sensors");
    rl_draft_emit(&p->snapshot, p->start);
    for (size_t role = 0; role < RL_IPMI_ROLE_COUNT; role++)
        p->best[role] = (candidate){0};
    p->has_sensors = false;
}

static void consider(ipmi *p, const rl_ipmi_sensor *sensor) {
    rl_ipmi_role role = RL_IPMI_POWER;
    size_t rank = rl_ipmi_rank(&role, sensor);
    candidate *best = &p->best[role];
    double number;
    if (!rank || rank < best->rank)
        return;
    *best = (candidate){.rank = rank, .is_tied = rank == best->rank};
    if (rl_number_parse(&number, sensor->reading))
        rl_number_format(best->reading, number);
}

static void emit_sensor(ipmi *p, rl_slice name, const rl_ipmi_sensor *sensor) {
    rl_draft *row = &p->sensor;
    rl_stamp_put(row, &p->stamp);
    rl_draft_put(row, "sensor", "{domain: sensor}", name);
    rl_draft_put(row, "state", sensor->state.length ? "{value: sensor_state}" : NULL,
                 sensor->state);
    rl_draft_put(row, "reading", NULL, sensor->reading);
    rl_draft_put(row, "unit", NULL, sensor->unit_text);
    if (sensor->unit < RL_COUNT_OF(unit_fields))
        rl_draft_put(row, unit_fields[sensor->unit].name, unit_fields[sensor->unit].meaning,
                     sensor->reading);
    rl_draft_emit(row, p->listing.lines.number);
}

static void take_sensor(ipmi *p, rl_ipmi_sensor sensor) {
    char celsius[RL_NUMBER_TEXT_SIZE];
    double degrees;
    if (sensor.unit == RL_IPMI_FAHRENHEIT) {
        sensor.unit = RL_IPMI_CELSIUS;
        sensor.unit_text = rl_slice_of("degrees C");
        if (rl_number_parse(&degrees, sensor.reading))
            sensor.reading = rl_slice_of(rl_number_format(celsius, (degrees - 32) / 9 * 5));
    }
    if (!sensor.name.length)
        sensor.name = rl_slice_of("unnamed");
    p->start = p->start ? p->start : p->listing.lines.number;
    p->has_sensors = true;
    consider(p, &sensor);
    emit_sensor(p, rl_draft_add(&p->snapshot, sensor.name, sensor.reading), &sensor);
}

static rl_status parse(rl_listing listing) {
    ipmi p = {.listing = listing,
              .snapshot = {.listing = &p.listing, .table = ""},
              .sensor = {.listing = &p.listing, .table = "sensors"}};
    while (rl_listing_next(&p.listing)) {
        rl_slice line = rl_slice_trim(p.listing.lines.text);
        rl_ipmi_sensor sensor;
        if (rl_ipmi_sensor_parse(&sensor, line)) {
            take_sensor(&p, sensor);
        } else if (rl_stamp_parse(&p.stamp, line)) {
            end_snapshot(&p);
            p.start = p.listing.lines.number;
            rl_stamp_put(&p.snapshot, &p.stamp);
        } else if (line.length && line.data[0] != '#' && !rl_ipmi_is_header(line)) {
            rl_listing_fault(&p.listing, "export with: date -Is; ipmitool sdr",
                             "'%s' is neither a sensor nor a time stamp", RL_SHOWN(line));
        }
    }
    end_snapshot(&p);
    return rl_listing_finish(&p.listing);
}

/* A table of other data could pass for a few sensors, so one must have a unit that IPMI spells in
 * its own way. A log of a BMC that never answered has only its labelled time stamps. */
static bool ipmi_recognises(rl_slice head, const char *path) {
    (void)path;
    rl_slice line;
    rl_stamp stamp;
    rl_ipmi_sensor sensor;
    size_t labels = 0, others = 0;
    while (rl_head_next(&line, &head)) {
        if (rl_ipmi_is_header(line))
            return true;
        if (rl_ipmi_sensor_parse(&sensor, line)) {
            if (sensor.unit != RL_IPMI_OTHER)
                return true;
            others++;
        } else if (rl_stamp_parse(&stamp, line)) {
            ++*(stamp.has_label && line.data[0] != '#' ? &labels : &others);
        } else if (line.data[0] != '#') {
            return false;
        }
    }
    return labels && !others;
}

static rl_status ipmi_survey(rl_file_facts *findings, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(findings, NULL, input, err));
}

static rl_status ipmi_read(rl_sink *sink, const rl_input *input, rl_error *err) {
    return parse(rl_listing_of(NULL, sink, input, err));
}

const rl_record_format rl_format_ipmi = {
    .name = "ipmi",
    .recognises = ipmi_recognises,
    .survey = ipmi_survey,
    .read = ipmi_read,
};
