/* One dataset under `racklens check`, and the comparisons between two. */
#ifndef RL_ENGINE_CHECK_PATIENT_H
#define RL_ENGINE_CHECK_PATIENT_H

#include "base/index.h"
#include "catalog/catalog.h"
#include "engine/check.h"
#include "engine/session.h"

typedef struct rl_patient {
    const rl_dataset *dataset;
    rl_checkup *checkup;
    rl_arena *arena;          /* the caller's, for what outlives the session */
    const rl_dimension *host; /* its domain that has host names, or NULL */
    rl_index hosts;

    /* These go once it has been examined, except a job log's. */
    rl_plan *plan;
    rl_answer *answer;
    rl_session session;
    const rl_step *rows; /* with its hosts, its times, and every column as _1, _2... */
} rl_patient;

RL_PRINTF(2, 3) void rl_patient_warn(rl_patient *patient, const char *format, ...);
/* A query for its hosts as _host, each with `more` columns: "" or ", a, b". */
const char *rl_patient_hosts(rl_patient *patient, const char *more);

/* names.c. Proposes `node_names` for whichever of the two needs them to match the other. */
void rl_compare_names(rl_patient *patient, rl_patient *reference);
/* clocks.c. Proposes a `clock_offset` if the samples change when the log's jobs do, but shifted. */
void rl_compare_clocks(rl_patient *samples, rl_patient *log);

#endif
