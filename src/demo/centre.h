/* The simulated centre: its machine and one day of jobs. Times are seconds into that day. */
#ifndef RL_DEMO_CENTRE_H
#define RL_DEMO_CENTRE_H

#include "base/arena.h"
#include "demo/random.h"

/* Racks and nodes are counted from 0 here, bottom to top, and from 1 in the files. */
enum {
    RL_SIM_RACKS = 8,
    RL_SIM_HEIGHTS = 3,
    RL_SIM_NODES_PER_HEIGHT = 6,
    RL_SIM_NODES_PER_RACK = RL_SIM_HEIGHTS * RL_SIM_NODES_PER_HEIGHT,
    RL_SIM_NODES = RL_SIM_RACKS * RL_SIM_NODES_PER_RACK,
    RL_SIM_SOCKETS = 2,
    RL_SIM_CPUS_PER_SOCKET = 4,
    RL_SIM_CPUS = RL_SIM_SOCKETS * RL_SIM_CPUS_PER_SOCKET,

    RL_SIM_MINUTE = 60,
    RL_SIM_HOUR = 60 * RL_SIM_MINUTE,
    RL_SIM_DAY = 24 * RL_SIM_HOUR,

    /* The last nodes are the probe partition, whose hardware counters are read for four hours. */
    RL_SIM_FIRST_PROBE_NODE = RL_SIM_NODES - 4,
    RL_SIM_PROBE_START = 9 * RL_SIM_HOUR,
    RL_SIM_PROBE_END = 13 * RL_SIM_HOUR,
};

/* What a program asks of each socket that it runs on. */
typedef struct rl_sim_load {
    double activity; /* switching power, relative to the socket's design point */
    double instructions_per_cycle;
    double memory_gb_per_s;
} rl_sim_load;

typedef struct rl_sim_job {
    const char *name, *user, *partition;
    int submit, start, end;
    rl_sim_load load;
    bool holds[RL_SIM_NODES];
} rl_sim_job;

/* The effects that the studies should find. */
typedef struct rl_sim_planted {
    const char *hot_application;
    int hot_rack;
    const char *throttled, *unthrottled;
} rl_sim_planted;

typedef struct rl_sim_node {
    RL_ARRAY(const rl_sim_job *) jobs; /* which never overlap */
    double cooling_k_per_w;            /* from a socket to the air */
    int base_mhz;
} rl_sim_node;

typedef struct rl_sim_centre {
    uint64_t seed;
    rl_sim_planted planted;
    RL_ARRAY(const rl_sim_job *) jobs;
    rl_sim_node nodes[RL_SIM_NODES];
} rl_sim_centre;

const rl_sim_centre *rl_sim_centre_create(rl_arena *arena, uint64_t seed);
/* NULL while the node is idle. */
const rl_sim_job *rl_sim_job_at(const rl_sim_node *node, int time);

#endif
