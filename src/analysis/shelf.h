/* Finding analyses: those that are built in, and the files NAME.yaml and NAME.py of a site's
 * folder, which come first. A file is read each time that it is wanted. */
#ifndef RL_ANALYSIS_SHELF_H
#define RL_ANALYSIS_SHELF_H

#include "analysis/analysis.h"
#include "format/paths.h"

typedef struct rl_shelf_place {
    const char *folder; /* or NULL */
    rl_stopper stopper; /* for the wait while a module is loaded */
} rl_shelf_place;

/* That the folder, which may be NULL, can be listed. */
RL_MUST_CHECK rl_status rl_shelf_check(rl_arena *arena, const char *folder, rl_error *err);
/* Fails with RL_ERR_USAGE if there is none of that name. */
RL_MUST_CHECK rl_status rl_shelf_open(rl_analysis *out, rl_arena *arena, rl_shelf_place place,
                                      const char *name, rl_error *err);

typedef struct rl_shelf {
    RL_ARRAY(rl_analysis) analyses; /* by name */
    RL_ARRAY(rl_error) faults;      /* one for each file that cannot be read */
} rl_shelf;

RL_MUST_CHECK rl_status rl_shelf_open_all(rl_shelf *out, rl_arena *arena, rl_shelf_place place,
                                          rl_error *err);

#endif
