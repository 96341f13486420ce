/* The simulated day, in the spellings of its sources. `time` is seconds into the day. */
#ifndef RL_DEMO_CLOCK_H
#define RL_DEMO_CLOCK_H

#include <stdint.h>

/* No change of offset falls on the day, so writing it needs no zone files. */
#define RL_SIM_DATE "2024-06-11"
#define RL_SIM_ZONE "America/Chicago"

typedef struct rl_sim_stamp {
    char text[32];
} rl_sim_stamp;

int64_t rl_sim_epoch_s(int time);
/* 2024-06-11T05:00:00Z */
rl_sim_stamp rl_sim_utc(int time);
/* 2024-06-11T00:00:00, in RL_SIM_ZONE */
rl_sim_stamp rl_sim_local(int time);

#endif
