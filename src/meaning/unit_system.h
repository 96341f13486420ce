/* Units by name: UDUNITS-2, this field's spellings, and a site's own. Safe from any thread. */
#ifndef RL_MEANING_UNIT_SYSTEM_H
#define RL_MEANING_UNIT_SYSTEM_H

#include "base/error.h"
#include "meaning/unit.h"

typedef struct rl_unit_system rl_unit_system;

RL_MUST_CHECK rl_status rl_unit_system_create(rl_unit_system **out, rl_error *err);
/* Accepts NULL. */
void rl_unit_system_destroy(rl_unit_system *system);

/* These two fail with RL_ERR_INPUT and no location. A NULL definition makes a new base unit. */
RL_MUST_CHECK rl_status rl_unit_define(rl_unit_system *system, const char *name,
                                       const char *definition, rl_error *err);
RL_MUST_CHECK rl_status rl_unit_parse(rl_unit *out, const rl_unit_system *system, const char *text,
                                      rl_error *err);

#endif
