/* Prometheus and OpenMetrics text: a table for each set of labels, with meanings for the metrics
 * of node_exporter, dcgm-exporter and ipmi_exporter. */
#ifndef RL_FORMAT_READERS_PROMETHEUS_PROTOCOL_H
#define RL_FORMAT_READERS_PROMETHEUS_PROTOCOL_H

#include "format/point_tables.h"

extern const rl_point_protocol rl_prometheus_protocol;

#endif
