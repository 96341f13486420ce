/* The air of the machine room. */
#ifndef RL_DEMO_PHYSICS_H
#define RL_DEMO_PHYSICS_H

#include "demo/centre.h"

/* At the node's inlet. */
double rl_sim_cold_aisle_c(const rl_sim_centre *centre, int node, int time);
/* How much the nodes at one height of a rack would warm the air if their load stayed as it is. */
double rl_sim_steady_heat_k(const rl_sim_centre *centre, int rack, int height, int time);

#endif
