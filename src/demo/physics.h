/* What the simulated hardware does under load, before any sensor adds its noise. */
#ifndef RL_DEMO_PHYSICS_H
#define RL_DEMO_PHYSICS_H

#include "demo/centre.h"

typedef struct rl_sim_state {
    rl_sim_load load;
    double awake; /* the share of the time that the CPUs are not halted */
    double clock_hz;
    double power_w;
    double margin_k; /* below the temperature at which a socket must slow down */
} rl_sim_state;

/* A node's sockets are alike, so one state describes both. `power_w` is the whole node's. */
rl_sim_state rl_sim_node_state(const rl_sim_centre *centre, int node, int time);

double rl_sim_cold_aisle_c(int height, int time);
/* How much the nodes at one height of a rack would warm the air if their load stayed as it is. */
double rl_sim_steady_heat_k(const rl_sim_centre *centre, int rack, int height, int time);

#endif
