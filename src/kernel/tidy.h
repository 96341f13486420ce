/* From samples as they arrived to a series with strictly increasing times. */
#ifndef RL_KERNEL_TIDY_H
#define RL_KERNEL_TIDY_H

#include "kernel/series.h"

#include <racklens/error.h>

#include <stdatomic.h>

/* Sorts by time, and makes the samples at one time into one: their mean, or for a counter the
 * largest by (value, residue). With r sorted runs this takes time in proportion to n log r.
 *
 * The samples come from malloc, and may move. Fails with RL_ERR_SYSTEM if memory runs out, and with
 * RL_ERR_CANCELLED soon after `*cancelled` is set; the series is then fit only to be freed. */
RL_MUST_CHECK rl_status rl_series_tidy(rl_series *series, const atomic_bool *cancelled);

#endif
