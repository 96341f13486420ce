/* One line of ipmitool or FreeIPMI, and what its sensor's name tells. */
#ifndef RL_FORMAT_READERS_IPMI_SENSOR_H
#define RL_FORMAT_READERS_IPMI_SENSOR_H

#include "base/text.h"

typedef enum rl_ipmi_unit {
    RL_IPMI_CELSIUS,
    RL_IPMI_WATTS,
    RL_IPMI_RPM,
    RL_IPMI_VOLTS,
    RL_IPMI_AMPS,
    RL_IPMI_FAHRENHEIT,
    RL_IPMI_UNTOLD, /* it may have one, but the line has no reading */
    RL_IPMI_OTHER,  /* another, or the sensor is discrete */
} rl_ipmi_unit;

/* The slices point into the line. */
typedef struct rl_ipmi_sensor {
    rl_slice name, state, unit_text;
    rl_slice reading; /* a number, or empty */
    rl_ipmi_unit unit;
} rl_ipmi_sensor;

/* Takes `ipmitool sdr`, `sdr elist` and `sensor`, and `ipmi-sensors`, with bars or commas. */
bool rl_ipmi_sensor_parse(rl_ipmi_sensor *out, rl_slice line);
/* Whether it is the line with which FreeIPMI names its columns. */
bool rl_ipmi_is_header(rl_slice line);

enum { RL_IPMI_MAX_SOCKETS = 16 };

/* What a sensor says of its whole node, or of a socket. */
typedef enum rl_ipmi_role {
    RL_IPMI_POWER,
    RL_IPMI_CPU_POWER,
    RL_IPMI_MEMORY_POWER,
    RL_IPMI_INLET,
    RL_IPMI_OUTLET,
    RL_IPMI_CPU, /* plus the number that the BMC gives that CPU, which may start from 1 */
    RL_IPMI_ROLE_COUNT = RL_IPMI_CPU + RL_IPMI_MAX_SOCKETS + 1,
} rl_ipmi_role;

/* 0 if its name and unit leave doubt. Of several sensors with one role, the highest rank is best.
 */
size_t rl_ipmi_rank(rl_ipmi_role *out, const rl_ipmi_sensor *sensor);

#endif
