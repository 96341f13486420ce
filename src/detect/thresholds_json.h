/* The text of a file of thresholds, which docs/thresholds.md describes. */
#ifndef RL_DETECT_THRESHOLDS_JSON_H
#define RL_DETECT_THRESHOLDS_JSON_H

#include "detect/thresholds.h"

/* The latest. Only it has "type", "shape" and "looks_across": a file with none is in format 1. */
enum { RL_THRESHOLDS_FORMAT = 2 };

typedef RL_ARRAY(rl_threshold_entry) rl_threshold_entries;

/* Errors blame `path`. */
RL_MUST_CHECK rl_status rl_thresholds_parse(rl_threshold_entries *out, rl_arena *arena,
                                            rl_slice text, const char *path, rl_error *err);
const char *rl_thresholds_print(rl_arena *arena, rl_threshold_entries entries);

#endif
