/* What the measurements of racklens-agent mean. */
#ifndef RL_FORMAT_READERS_INFLUX_AGENT_H
#define RL_FORMAT_READERS_INFLUX_AGENT_H

#include "format/point_tables.h"

extern const rl_point_table rl_agent_tables[];

#endif
