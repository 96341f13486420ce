/* libpq without blocking, so that every wait can be cancelled. */
#ifndef RL_DATABASE_LIBPQ_H
#define RL_DATABASE_LIBPQ_H

#include "database/driver.h"

#include <libpq-fe.h>

RL_MUST_CHECK rl_status rl_pq_connect(rl_database *database, rl_error *err);
/* First asks the server to stop whatever it is still doing. */
void rl_pq_disconnect(rl_database *database);

/* The cause in `result` or, for NULL, in the connection. */
rl_status rl_pq_failure(const rl_database *database, const PGresult *result, rl_error *err);
/* Waits until all that is queued has been sent. */
RL_MUST_CHECK rl_status rl_pq_flush(rl_database *database, rl_error *err);
/* The next result, which the caller clears, or NULL after the last. An error is a failure. */
RL_MUST_CHECK rl_status rl_pq_result(PGresult **out, rl_database *database, rl_error *err);
/* Waits for the end of a command, given what the function that sent it returned. `out` may be NULL;
 * else it gets the last result. */
RL_MUST_CHECK rl_status rl_pq_finish(PGresult **out, rl_database *database, int was_sent,
                                     rl_error *err);

#endif
