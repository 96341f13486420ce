/* A simulated computing centre, written as ordinary files with a catalog, and two studies of it. */
#ifndef RL_DEMO_DEMO_H
#define RL_DEMO_DEMO_H

#include "base/error.h"

#include <stdint.h>

/* The catalog's name within the folder. */
#define RL_DEMO_CATALOG "racklens.yaml"

enum { RL_DEMO_DEFAULT_SEED = 1, RL_DEMO_STUDY_COUNT = 2 };

/* One ordinary question, whose answer shows an effect that the simulation planted. */
typedef struct rl_demo_study {
    const char *title;
    const char *look_for;     /* a sentence or two, true for every seed; not wrapped */
    const char *const *words; /* what follows `racklens query`, unquoted; ends with NULL */
} rl_demo_study;

extern const rl_demo_study rl_demo_studies[RL_DEMO_STUDY_COUNT];

/* Writes the simulation for `seed` into `folder`, creating it and its parents. The same seed gives
 * the same bytes. Fails with RL_ERR_INPUT, having written nothing, if the folder is neither empty
 * nor an earlier demo, and with RL_ERR_SYSTEM if it cannot be written. */
RL_MUST_CHECK rl_status rl_demo_write(const char *folder, uint64_t seed, rl_error *err);

#endif
