/* One line of Prometheus's text format or of OpenMetrics: `load{host="n1"} 0.5 1709294400000`. */
#ifndef RL_FORMAT_READERS_PROMETHEUS_LINE_H
#define RL_FORMAT_READERS_PROMETHEUS_LINE_H

#include "format/point.h"

/* An rl_point_parser. The point and its one value both have the metric's name. The time is in
 * milliseconds, or for OpenMetrics in seconds, and the line does not say which. HELP, TYPE and UNIT
 * lines and exemplars count as comments. */
RL_MUST_CHECK rl_status rl_prometheus_parse(rl_point *point, rl_slice line, rl_error *err);

#endif
