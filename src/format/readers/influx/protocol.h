/* InfluxDB line protocol: a table for each measurement, with meanings for Telegraf's. */
#ifndef RL_FORMAT_READERS_INFLUX_PROTOCOL_H
#define RL_FORMAT_READERS_INFLUX_PROTOCOL_H

#include "format/point_tables.h"

extern const rl_point_protocol rl_influx_protocol;

#endif
