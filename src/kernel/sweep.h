/* Making an overlay's segments and members from its spans. */
#ifndef RL_KERNEL_SWEEP_H
#define RL_KERNEL_SWEEP_H

#include "kernel/overlay.h"

/* False after failing, or if the members would pass the memory limit. */
bool rl_sweep(rl_overlay *overlay);

#endif
