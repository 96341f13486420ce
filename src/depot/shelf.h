/* The variables and their versions, and the rules for what is kept. */
#ifndef RL_DEPOT_SHELF_H
#define RL_DEPOT_SHELF_H

#include "base/index.h"
#include "depot/pool.h"
#include "stage/cargo.h"
#include "stage/protocol.h"

/* One put. Nothing in it changes once it is on a version. */
typedef struct rl_lot {
    rl_cargo cargo;
    rl_staged_buffer *buffer;
    uint64_t digest;
    char job[RL_STAGE_JOB_SIZE];
} rl_lot;

typedef struct rl_version {
    int64_t number;
    uint64_t serial; /* which no other version has had */
    rl_lot *lots;    /* in order of arrival; they do not overlap */
    size_t lot_count;
    int64_t points; /* that have been put */
    size_t writers; /* in the midst of a put */
    bool is_held;   /* it has memory set aside; else only its verdict is left */
    int64_t complete_us, complete_steady_us;
    rl_stage_verdict verdict;
    bool is_damaged; /* it failed a checksum */
} rl_version;

typedef struct rl_variable {
    const char *name;
    rl_grid grid;
    int64_t bytes;        /* of one version */
    rl_version *versions; /* by number. Adding or removing one moves them */
    size_t count, held;
    int64_t released;  /* nobody reads this version or earlier ones */
    int64_t forgotten; /* the latest of which not even a verdict is left */
    bool was_doubted;  /* at its last check, so that a warning is given once */
} rl_variable;

/* Set the first four, and leave the rest zero. */
typedef struct rl_version_shelf {
    rl_buffer_pool pool;
    int64_t memory;
    size_t history;   /* how many clean versions the detectors would like kept */
    bool is_checking; /* then only a checked version can be the last clean one */

    int64_t used;      /* by versions that are held */
    int64_t lingering; /* by a check whose version was rolled back */
    uint64_t serials;
    rl_arena arena;
    rl_index names;
    RL_ARRAY(rl_variable *) variables; /* in the order of `names` */
} rl_version_shelf;

void rl_version_shelf_release(rl_version_shelf *shelf);

/* NULL if there is none. A variable lasts as long as the shelf. */
rl_variable *rl_version_shelf_find(const rl_version_shelf *shelf, const char *name);
RL_MUST_CHECK rl_status rl_version_shelf_define(rl_version_shelf *shelf, const char *name,
                                                const rl_grid *grid, rl_error *err);

/* Adds a version, with room for all of it, so that writers who run ahead never keep the others from
 * finishing. Fails with RL_ERR_TIMEOUT if waiting may help. */
RL_MUST_CHECK rl_status rl_version_shelf_admit(rl_version **out, rl_version_shelf *shelf,
                                               rl_variable *variable, int64_t number,
                                               rl_error *err);
/* Lets go of whatever nobody needs. Call it after any change to the variable. */
void rl_version_shelf_tidy(rl_version_shelf *shelf, rl_variable *variable);
void rl_version_shelf_roll_back(rl_version_shelf *shelf, rl_variable *variable, int64_t number);

/* The place of the first version that is not before `number`. */
size_t rl_variable_place(const rl_variable *variable, int64_t number);
/* NULL if there is none. */
rl_version *rl_variable_find(const rl_variable *variable, int64_t number);
/* The same, and NULL too if it has been put anew since it had that serial. */
rl_version *rl_variable_find_again(const rl_variable *variable, int64_t number, uint64_t serial);
/* The earliest that is complete and has no verdict, or NULL. */
rl_version *rl_variable_due(const rl_variable *variable);
/* Or -1. */
int64_t rl_version_shelf_last_clean(const rl_version_shelf *shelf, const rl_variable *variable);

/* Takes a reference to the lot's buffer. */
RL_MUST_CHECK rl_status rl_version_add(rl_version *version, const rl_variable *variable,
                                       const rl_lot *lot, rl_error *err);
/* The first lot from `first` on that has some of the box, or NULL. */
const rl_lot *rl_version_meet(const rl_version *version, rl_box box, size_t first);
bool rl_version_covers(const rl_version *version, rl_box box);

static inline bool rl_version_is_complete(const rl_version *version) {
    return version->complete_us != 0;
}

#endif
