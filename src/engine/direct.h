/* Answering the usual questions of a store with the kernels alone.
 *
 * Starting DuckDB takes longer than such a question, and each statement a millisecond more. So a
 * plan that only summarises stored samples, by their own keys and by time and perhaps within the
 * spans of some stored jobs, is first tried on a database that has no SQL. Whatever would need a
 * statement then fails, and the plan is run in the usual way. Both give the same rows and notes. */
#ifndef RL_ENGINE_DIRECT_H
#define RL_ENGINE_DIRECT_H

#include "engine/engine.h"

/* NULL if the plan is not of that kind, or the attempt failed for any reason. */
rl_answer *rl_answer_directly(rl_plan *plan, const rl_engine_options *options);

#endif
