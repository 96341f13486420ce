/* Which version is checked next and against which, and what becomes of its verdict. */
#ifndef RL_DEPOT_CHECKS_H
#define RL_DEPOT_CHECKS_H

#include "depot/inspector.h"

typedef struct rl_checks {
    const rl_depot_options *options;
    rl_version_shelf *shelf;
    rl_inspector *inspector; /* NULL if nothing is checked */
    rl_herald *herald;

    /* The one under way. It has copies of the lots, so that a roll-back takes nothing from it. */
    rl_variable *variable; /* NULL if there is none */
    int64_t number;
    uint64_t serial;
    rl_arena arena;
    RL_ARRAY(rl_staged_buffer *) buffers;
    rl_inspection inspection;
} rl_checks;

/* Keeps `shelf` and `options`. Close it even if this fails. */
RL_MUST_CHECK rl_status rl_checks_open(rl_checks *out, rl_version_shelf *shelf,
                                       const rl_depot_options *options, rl_error *err);
void rl_checks_close(rl_checks *checks);

/* A descriptor that is readable when there is a verdict to collect, or -1. */
int rl_checks_bell(const rl_checks *checks);
void rl_checks_collect(rl_checks *checks);
/* Passes the versions that need no check, and begins the next check. */
void rl_checks_advance(rl_checks *checks);

/* After a roll-back, which may have left the check under way alone with its memory. */
void rl_checks_reconsider(rl_checks *checks);
/* A reader has found that the lot fails its checksum. */
void rl_checks_condemn(rl_checks *checks, rl_variable *variable, rl_version *version,
                       const rl_lot *lot);

#endif
