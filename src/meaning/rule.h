/* Checking a formula's units, and turning it into arithmetic on bare numbers. */
#ifndef RL_MEANING_RULE_H
#define RL_MEANING_RULE_H

#include "meaning/dictionary.h"

/* Fills in the formula and arithmetic of `rule`, which computes `target`, from its text.
 * Fails with RL_ERR_INPUT and no location. */
RL_MUST_CHECK rl_status rl_rule_compile(rl_rule *rule, rl_arena *arena,
                                        const rl_dictionary *dictionary, const rl_dimension *target,
                                        rl_error *err);

#endif
