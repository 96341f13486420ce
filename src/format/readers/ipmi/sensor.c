#include "format/readers/ipmi/sensor.h"

#include "base/number.h"
#include "base/scanner.h"

#include <string.h>

enum { MAX_CELLS = 13, THRESHOLDS = 6 };

typedef struct cells {
    rl_slice at[MAX_CELLS];
    size_t count;
} cells;

/* `words` has a bar after each. */
static bool is_among(rl_slice text, const char *words) {
    for (rl_slice rest = rl_slice_of(words); rest.length;)
        if (rl_slice_equal(rl_slice_cut(&rest, '|'), text))
            return true;
    return false;
}

static bool starts_with(rl_slice text, const char *start) {
    return rl_slice_strip_start(&text, start);
}

/* FreeIPMI's events, which come last and in quotes, may hold the separator. */
static cells split(rl_slice line) {
    char separator = line.length && memchr(line.data, '|', line.length) ? '|' : ',';
    cells found = {0};
    while (line.data && found.count < MAX_CELLS) {
        rl_slice cell = rl_slice_trim(rl_slice_cut(&line, separator));
        found.at[found.count++] = cell;
        if (starts_with(cell, "'"))
            break;
    }
    return found;
}

static rl_ipmi_unit unit_named(rl_slice text) {
    static const char *const spellings[] = {
        [RL_IPMI_CELSIUS] = "degrees C|C|",
        [RL_IPMI_WATTS] = "Watts|W|",
        [RL_IPMI_RPM] = "RPM|",
        [RL_IPMI_VOLTS] = "Volts|V|",
        [RL_IPMI_AMPS] = "Amps|A|",
        [RL_IPMI_FAHRENHEIT] = "degrees F|F|",
        [RL_IPMI_UNTOLD] = "|",
    };
    size_t unit = 0;
    while (unit < RL_COUNT_OF(spellings) && !is_among(text, spellings[unit]))
        unit++;
    return (rl_ipmi_unit)unit;
}

static bool is_status(rl_slice text) {
    return is_among(text, "ok|ns|na|nc|cr|nr|lnc|lcr|lnr|unc|ucr|unr|") || starts_with(text, "0x");
}

/* A reading and its unit in cells of their own. */
static bool take_apart(rl_ipmi_sensor *out, rl_slice reading, rl_slice unit) {
    double number;
    out->unit_text = rl_slice_is(unit, "N/A") ? (rl_slice){0} : unit;
    out->unit = starts_with(reading, "0x") ? RL_IPMI_OTHER : unit_named(unit);
    if (!rl_number_parse(&number, reading))
        return is_among(reading, "na|N/A||") || starts_with(reading, "0x");
    out->reading = reading;
    if (out->unit == RL_IPMI_UNTOLD)
        out->unit = RL_IPMI_OTHER;
    return true;
}

/* "23 degrees C", or words in place of a reading. */
static bool take_together(rl_ipmi_sensor *out, rl_slice text) {
    if (rl_is_word(text, "no reading") || rl_is_word(text, "disabled")) {
        out->unit = RL_IPMI_UNTOLD;
        return true;
    }
    if (is_among(text, "Not Readable|Event-Only|"))
        return true;
    rl_slice reading = rl_slice_cut(&text, ' ');
    return take_apart(out, reading, rl_slice_trim(text)) && reading.length;
}

/* NAME | 0Eh | STATUS | ENTITY | READING, where states may follow the reading or stand for it. */
static bool take_extended(rl_ipmi_sensor *out, const cells *c) {
    rl_slice text = c->at[4];
    out->state = c->at[2];
    if (!take_together(out, rl_slice_cut(&text, ',')))
        *out = (rl_ipmi_sensor){.name = out->name, .state = out->state, .unit = RL_IPMI_OTHER};
    return true;
}

/* ID | NAME [| TYPE] [| STATE] | READING | UNITS [| six thresholds] | EVENT */
static bool take_freeipmi(rl_ipmi_sensor *out, const cells *c) {
    size_t reading = c->count - 3 - (c->count > 4 + THRESHOLDS ? THRESHOLDS : 0);
    rl_slice event = c->at[c->count - 1];
    out->name = c->at[1];
    if (reading > 2 && is_among(c->at[reading - 1], "Nominal|Warning|Critical|"))
        out->state = c->at[reading - 1];
    return reading <= 4 && (starts_with(event, "'") || rl_slice_is(event, "N/A")) &&
           take_apart(out, c->at[reading], c->at[reading + 1]);
}

bool rl_ipmi_sensor_parse(rl_ipmi_sensor *out, rl_slice line) {
    cells c = split(line);
    *out = (rl_ipmi_sensor){.name = c.at[0], .unit = RL_IPMI_OTHER};
    if (c.count == 3) {
        out->state = c.at[2];
        return is_status(out->state) && take_together(out, c.at[1]);
    }
    if (c.count >= 5 && c.at[1].length == 3 && c.at[1].data[2] == 'h' && is_status(c.at[2]))
        return take_extended(out, &c);
    if ((c.count == 4 || c.count == 4 + THRESHOLDS) && is_status(c.at[3])) {
        out->state = c.at[3];
        return take_apart(out, c.at[1], c.at[2]);
    }
    double id;
    return c.count >= 5 && rl_number_parse(&id, c.at[0]) && take_freeipmi(out, &c);
}

bool rl_ipmi_is_header(rl_slice line) {
    cells c = split(line);
    return c.count >= 5 && rl_slice_is(c.at[0], "ID") && rl_slice_is(c.at[1], "Name") &&
           rl_slice_is(c.at[c.count - 1], "Event");
}

/* Best first. Power supplies, chassis and zones are absent on purpose: they may serve several
 * nodes, or be one of several. */
static const struct {
    const char *name;
    rl_ipmi_role role;
} known_names[] = {
    {"pwrconsumption", RL_IPMI_POWER},   {"pwconsumption", RL_IPMI_POWER},
    {"powerconsumption", RL_IPMI_POWER}, {"nodepower", RL_IPMI_POWER},
    {"syspower", RL_IPMI_POWER},         {"systempower", RL_IPMI_POWER},
    {"powermeter", RL_IPMI_POWER},       {"systemlevel", RL_IPMI_POWER},
    {"totalpower", RL_IPMI_POWER},       {"cpupower", RL_IPMI_CPU_POWER},
    {"mempower", RL_IPMI_MEMORY_POWER},  {"memorypower", RL_IPMI_MEMORY_POWER},
    {"inlettemp", RL_IPMI_INLET},        {"inletambient", RL_IPMI_INLET},
    {"frontpaneltemp", RL_IPMI_INLET},   {"ambienttemp", RL_IPMI_INLET},
    {"exhausttemp", RL_IPMI_OUTLET},     {"outlettemp", RL_IPMI_OUTLET},
    {"exitairtemp", RL_IPMI_OUTLET},     {"sysexhaust", RL_IPMI_OUTLET},
};

enum { SQUEEZED_SIZE = 48 };

/* Its letters and digits in lower case, less the numbering and the entity that may come first. */
static rl_slice squeeze(char buffer[SQUEEZED_SIZE], rl_slice name) {
    if (name.length > 3 && rl_is_digit(name.data[0]) && name.data[2] == '-')
        name = (rl_slice){name.data + 3, name.length - 3};
    rl_slice squeezed = {buffer, 0};
    for (size_t i = 0; i < name.length && squeezed.length < SQUEEZED_SIZE; i++)
        if (rl_is_letter(name.data[i]) || rl_is_digit(name.data[i]))
            buffer[squeezed.length++] = (char)(name.data[i] | 0x20);
    rl_slice_strip_start(&squeezed, "systemboard");
    return squeezed;
}

/* "cpu2temp", "processor2temp" or "tempcpu2". */
static bool is_cpu_temperature(int *number, rl_slice name) {
    if (!(rl_slice_strip_end(&name, "temp") || rl_slice_strip_start(&name, "temp")) ||
        !(rl_slice_strip_start(&name, "cpu") || rl_slice_strip_start(&name, "processor")))
        return false;
    rl_scanner s = rl_scanner_of(name);
    *number = 0;
    return name.length <= 2 && (!name.length || rl_scan_fixed(number, &s, (int)name.length)) &&
           *number <= RL_IPMI_MAX_SOCKETS;
}

size_t rl_ipmi_rank(rl_ipmi_role *out, const rl_ipmi_sensor *sensor) {
    bool is_untold = sensor->unit == RL_IPMI_UNTOLD;
    bool may_be_power = is_untold || sensor->unit == RL_IPMI_WATTS;
    bool may_be_temperature = is_untold || sensor->unit == RL_IPMI_CELSIUS;
    if (!may_be_power && !may_be_temperature)
        return 0;
    char buffer[SQUEEZED_SIZE];
    rl_slice name = squeeze(buffer, sensor->name);
    int number;
    if (is_cpu_temperature(&number, name)) {
        *out = (rl_ipmi_role)(RL_IPMI_CPU + number);
        return may_be_temperature;
    }
    for (size_t i = 0; i < RL_COUNT_OF(known_names); i++)
        if (rl_slice_is(name, known_names[i].name)) {
            *out = known_names[i].role;
            bool fits = *out < RL_IPMI_INLET ? may_be_power : may_be_temperature;
            return fits ? RL_COUNT_OF(known_names) - i : 0;
        }
    return 0;
}
