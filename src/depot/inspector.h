/* The thread that checks one version at a time. It sees nothing but the inspection that it is
 * given. */
#ifndef RL_DEPOT_INSPECTOR_H
#define RL_DEPOT_INSPECTOR_H

#include "depot/depot.h"
#include "depot/shelf.h"

typedef struct rl_inspection {
    const char *variable;
    rl_field fields[1 + RL_DETECT_HISTORY]; /* the version, and then its history */
    size_t field_count;
    const rl_lot *lots; /* of the version, one for each piece */

    /* The outcome. */
    rl_error failure; /* if the check could not be made */
    rl_findings findings;
    bool is_damaged;
    char doubt[RL_DOUBT_SIZE]; /* why the thresholds may not serve this variable, or empty */
} rl_inspection;

typedef struct rl_inspector rl_inspector;

/* Fails if the thresholds cannot be read, or the machine lacks the path. Keeps `options`. */
RL_MUST_CHECK rl_status rl_inspector_create(rl_inspector **out, const rl_depot_options *options,
                                            rl_error *err);
/* Waits for the inspection under way. Accepts NULL. */
void rl_inspector_destroy(rl_inspector *inspector);

/* The inspection is the inspector's until rl_inspector_has_finished says otherwise. */
void rl_inspector_begin(rl_inspector *inspector, rl_inspection *inspection);
/* Is readable from when it has finished until that is asked. */
int rl_inspector_bell(const rl_inspector *inspector);
bool rl_inspector_has_finished(rl_inspector *inspector);

#endif
