/* Why a job was slow: it is held against earlier runs and against its own nodes, by ordinary
 * questions. docs/why.md gives the checks, and the JSON. */
#ifndef RL_WHY_WHY_H
#define RL_WHY_WHY_H

#include "engine/engine.h"

#include <jansson.h>

typedef struct rl_why_order {
    const rl_catalog *catalog;
    const char *job;
    const char *cluster;           /* may be NULL or empty, unless several have that job */
    const rl_principal *principal; /* may be NULL */
    rl_engine_options engine;
} rl_why_order;

/* The caller owns `*out`. Fails with RL_ERR_USAGE unless the order names one job, and with
 * RL_ERR_NO_ANSWER if that has not run, or the principal may not see it. A check that lacks its
 * data is no failure. */
RL_MUST_CHECK rl_status rl_why_diagnose(json_t **out, const rl_why_order *order, rl_error *err);

#endif
