/* Cells that name several members: a Slurm hostlist (`n[01-03,7],gpu1`, `r[1-2]n[1-4]`), a comma
 * list, or a JSON or Python list (`["a", "b"]`, `['a']`, `[1, 2]`). */
#ifndef RL_BASE_LIST_H
#define RL_BASE_LIST_H

#include "base/text.h"

enum { RL_LIST_MAX_MEMBERS = 1000000 };

/* Checks the syntax and the limit in time proportional to the text, without expanding it.
 * Fails with RL_ERR_INPUT and no location. */
RL_MUST_CHECK rl_status rl_list_check(rl_slice text, rl_error *err);
/* At least the bytes of all its members, found as quickly; 0 if it has no valid start. */
size_t rl_list_bytes(rl_slice text);
/* The distinct members, in order of first appearance. Fails as rl_list_check does. */
RL_MUST_CHECK rl_status rl_list_expand(rl_strings *out, rl_arena *arena, rl_slice text,
                                       rl_error *err);

#endif
