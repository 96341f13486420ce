#include "demo/physics.h"

#include <stdlib.h>

static const double socket_static_w = 35;
static const double socket_switching_w = 130; /* at an activity of 1 and the base frequency */
static const double board_w = 80;
static const double memory_w_per_gb_per_s = 0.2;
static const double junction_limit_c = 95;
static const double airflow_w_per_k = 170; /* through the nodes at one height */
static const rl_sim_load idle = {0.01, 0.4, 0.05};

enum { TURBO_MHZ = 500, STEP_MHZ = 100, SLOWEST_MHZ = 800 };

/* The supply air is warmest in mid-afternoon, and some exhaust curls back over the top. */
double rl_sim_cold_aisle_c(int height, int time) {
    int from_peak = abs(time - 15 * RL_SIM_HOUR);
    return 20 - 1.5 * from_peak / (15 * RL_SIM_HOUR) + 0.7 * height;
}

static double socket_power_w(const rl_sim_node *node, double activity, int mhz) {
    double speed = (double)mhz / node->base_mhz;
    return socket_static_w + socket_switching_w * activity * speed * speed;
}

/* A socket runs at the fastest clock that keeps it under its limit. Throttling is not scripted:
 * it follows from this for any load that is heavy enough. */
rl_sim_state rl_sim_node_state(const rl_sim_centre *centre, int node, int time) {
    const rl_sim_node *hardware = &centre->nodes[node];
    const rl_sim_job *job = rl_sim_job_at(hardware, time);
    int height = node % RL_SIM_NODES_PER_RACK / RL_SIM_NODES_PER_HEIGHT;
    double headroom_k = junction_limit_c - rl_sim_cold_aisle_c(height, time);

    rl_sim_state state = {.load = job ? job->load : idle, .awake = job ? 0.99 : 0.01};
    for (int mhz = hardware->base_mhz + TURBO_MHZ; mhz >= SLOWEST_MHZ; mhz -= STEP_MHZ) {
        double socket_w = socket_power_w(hardware, state.load.activity, mhz);
        double memory_w = memory_w_per_gb_per_s * state.load.memory_gb_per_s;
        state.clock_hz = mhz * 1e6;
        state.power_w = board_w + RL_SIM_SOCKETS * (socket_w + memory_w);
        state.margin_k = headroom_k - hardware->cooling_k_per_w * socket_w;
        if (state.margin_k >= 0)
            break;
    }
    return state;
}

double rl_sim_steady_heat_k(const rl_sim_centre *centre, int rack, int height, int time) {
    int first = rack * RL_SIM_NODES_PER_RACK + height * RL_SIM_NODES_PER_HEIGHT;
    double power_w = 0;
    for (int node = first; node < first + RL_SIM_NODES_PER_HEIGHT; node++)
        power_w += rl_sim_node_state(centre, node, time).power_w;
    return power_w / airflow_w_per_k;
}
