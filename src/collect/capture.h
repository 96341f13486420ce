/* What a program prints. */
#ifndef RL_COLLECT_CAPTURE_H
#define RL_COLLECT_CAPTURE_H

#include "base/text.h"

#include <stdint.h>

/* Runs `words`, which end with NULL, from $PATH, and appends its output and its complaints. Fails
 * if it cannot start, or is killed for taking too long or printing too much; its own exit status
 * is not judged. */
RL_MUST_CHECK rl_status rl_capture(rl_text *out, const char *const *words, int64_t timeout_us,
                                   rl_error *err);

#endif
