/* The node's CPUs and their sockets. */
#ifndef RL_COLLECT_CPUS_H
#define RL_COLLECT_CPUS_H

#include "collect/probe.h"

#define RL_CPU_FOLDER "/sys/devices/system/cpu"

enum { RL_MAX_CPUS = 8192 };

typedef RL_ARRAY(int) rl_cpus;

/* Whether `name` is like cpu12, and under the limit. */
bool rl_cpu_parse(int *out, rl_slice name);
/* The members of a list such as 0-3,8 in order, as far as it is sound. They last for the sample. */
rl_cpus rl_cpu_list(rl_probe *probe, rl_slice text);
/* -1 if the kernel does not say. */
int rl_cpu_socket(rl_probe *probe, int cpu);
/* The tags `cpu` and `socket`. */
void rl_emit_cpu_tags(rl_probe *probe, int cpu);

#endif
