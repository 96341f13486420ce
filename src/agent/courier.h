/* Carries samples from a spool to a server, on a thread of its own. It says when it cannot. */
#ifndef RL_AGENT_COURIER_H
#define RL_AGENT_COURIER_H

#include "agent/pace.h"
#include "agent/spool.h"
#include "agent/uplink.h"

typedef struct rl_courier rl_courier;

/* Until it has finished, only the courier may touch `spool`. */
RL_MUST_CHECK rl_status rl_courier_start(rl_courier **out, rl_spool *spool,
                                         const rl_uplink_options *options, rl_pace pace,
                                         rl_error *err);
/* Returns once the sample is in the spool, and never waits for the network. */
void rl_courier_take(rl_courier *courier, rl_slice sample);
/* Sends what is left at once, until a request fails or `patience_us` has passed, and is destroyed.
 * Returns how many requests the server has refused for good. */
size_t rl_courier_finish(rl_courier *courier, int64_t patience_us);

#endif
