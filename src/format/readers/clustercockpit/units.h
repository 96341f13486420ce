/* What ClusterCockpit's metrics mean, and how their units convert. */
#ifndef RL_FORMAT_READERS_CLUSTERCOCKPIT_UNITS_H
#define RL_FORMAT_READERS_CLUSTERCOCKPIT_UNITS_H

#include "base/text.h"

#include <jansson.h>

/* The meaning of a metric's values, once they are without a prefix; NULL if it has none. */
const char *rl_cockpit_meaning(const char *metric, bool is_of_accelerator);

/* What takes the prefix off the metric's values in `unit`, which is `{"prefix": "G", "base": "B"}`
 * or, in old archives, "GB". Fails with RL_ERR_INPUT and no location if the prefix is unknown, or
 * if the metric has a meaning that the base does not fit. */
RL_MUST_CHECK rl_status rl_cockpit_scale(double *out, const char *metric, const json_t *unit,
                                         rl_error *err);

#endif
