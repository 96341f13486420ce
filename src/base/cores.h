#ifndef RL_BASE_CORES_H
#define RL_BASE_CORES_H

/* How many cores this process may run on, which a cpuset or Slurm may make fewer than there are. */
int rl_usable_cores(void);

#endif
