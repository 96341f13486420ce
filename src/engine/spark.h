/* Running a plan on Spark, as `options.spark` of the session's answer asks. */
#ifndef RL_ENGINE_SPARK_H
#define RL_ENGINE_SPARK_H

#include "engine/session.h"

/* As rl_session_answer. The session itself does only what Spark cannot. */
void rl_spark_answer(rl_session *session);
/* Measures the intervals that the plan lacks, on the server. */
void rl_spark_measure(rl_session *session);
/* A script for `spark-sql -f`, in the answer's arena. */
const char *rl_spark_script(rl_session *session);

#endif
