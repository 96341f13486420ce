/* Keeps the server's memory near to what it is using, so that a burst of work leaves no mark. */
#ifndef RL_SERVER_HEAPS_H
#define RL_SERVER_HEAPS_H

#include "db/db.h"

/* Call it before starting threads. With a libc other than glibc it does nothing. */
void rl_heaps_limit(void);

/* A thread that every few seconds closes the spares that nobody has needed, and gives free pages
 * back to the system. */
typedef struct rl_trimmer rl_trimmer;

RL_MUST_CHECK rl_status rl_trimmer_start(rl_trimmer **out, rl_arena *arena, rl_db_spares *spares,
                                         rl_error *err);
/* Accepts NULL. */
void rl_trimmer_stop(rl_trimmer *trimmer);

#endif
