/* The ways in which PBS and Torque write hosts and resources. A count is NaN if its text is empty
 * or malformed. */
#ifndef RL_FORMAT_PBS_RESOURCES_H
#define RL_FORMAT_PBS_RESOURCES_H

#include "base/text.h"

/* Adds the hosts of exec_host, `a/0+a/1+b/0-3`, to `out` as a JSON list. */
void rl_pbs_add_hosts(rl_text *out, rl_slice exec_host);
/* The cores in exec_host, where a host has `/3`, `/0-3,8` or `/0*16`; or the GPUs in exec_gpus. */
double rl_pbs_count_slots(rl_slice exec_host);
/* The sum of `key`, such as "ncpus=", over exec_vnode: `(a:ncpus=2:mem=1gb)+(b:ncpus=2)`. */
double rl_pbs_sum_vnodes(rl_slice exec_vnode, const char *key);
/* The sum of `key`, such as "ppn=", over the nodes that Torque is asked for: `2:ppn=8+big:ppn=4`.
 * A node that does not say has `usual`. */
double rl_pbs_sum_request(rl_slice nodes, const char *key, double usual);
/* The bytes in 512kb, 2GB or 100mw. */
double rl_pbs_size(rl_slice text);

#endif
