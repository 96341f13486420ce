/* One line of InfluxDB's line protocol: `cpu,host=n1 idle=97.5,count=3i 1709294400000000000`. */
#ifndef RL_FORMAT_READERS_INFLUX_LINE_H
#define RL_FORMAT_READERS_INFLUX_LINE_H

#include "format/point.h"

/* An rl_point_parser. The measurement is the name, tags are labels, and fields are values. */
RL_MUST_CHECK rl_status rl_influx_parse(rl_point *point, rl_slice line, rl_error *err);

#endif
