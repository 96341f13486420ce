/* Where a run meets the cache. With none, each function leaves the run as it would be. None of them
 * fails a run: whatever goes wrong with the cache, the work is done without it. */
#ifndef RL_ENGINE_CACHING_H
#define RL_ENGINE_CACHING_H

#include "engine/session.h"

/* Gives the session a cache if its options or its plan ask for one, and stamps the inputs. */
void rl_caching_begin(rl_session *session, bool reviews);
/* Keeps what a run that succeeded has worked out, and lets go of the cache. */
void rl_caching_end(rl_session *session);

/* Sets `opened->source` to a scan of the dataset as Parquet, parsing the files that need it. */
bool rl_caching_supply_source(rl_session *session, rl_opened *opened);
/* To be called whenever a step wants an interval. Gives one that was measured before, if the
 * dataset lacks it. */
bool rl_caching_supply_interval(int64_t *out, rl_session *session, const rl_plan_dataset *dataset);

/* While scheduling, from the last step back. The first makes the step's table if the cache has it.
 * The second says whether a step that must run is to be a table. */
bool rl_caching_supply_step(rl_session *session, const rl_step *step);
bool rl_caching_keeps(rl_session *session, const rl_step *step, bool is_kept_anyway);
/* For each step in order, before it would run. If it lies beneath one that was supplied, makes the
 * notes that running it would. */
void rl_caching_reach(rl_session *session, const rl_step *step);
/* Likewise for its review; says whether it did. */
bool rl_caching_recall_review(rl_session *session, const rl_step *step);
/* Runs the step's review, and remembers its notes. */
void rl_caching_review(rl_session *session, const rl_step *step);

#endif
