/* The Prometheus exporters that the operator names. */
#ifndef RL_SERVER_TARGETS_H
#define RL_SERVER_TARGETS_H

#include "base/text.h"

typedef struct rl_target {
    const char *url;
    const char *node; /* its host */
} rl_target;

typedef RL_ARRAY(rl_target) rl_targets;

/* [http[s]://]HOSTS[:PORT][/PATH], where HOSTS may be a hostlist. The port may be left out only
 * after a scheme, and the path is /metrics by default. Fails with RL_ERR_USAGE. */
RL_MUST_CHECK rl_status rl_targets_add(rl_targets *targets, rl_arena *arena, const char *text,
                                       rl_error *err);
/* One such text on each line that is not blank or a #comment. Fails with RL_ERR_INPUT. */
RL_MUST_CHECK rl_status rl_targets_read(rl_targets *targets, rl_arena *arena, const char *path,
                                        rl_error *err);

#endif
