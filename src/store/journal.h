/* Appending to a store's newest log, which other processes may be appending to as well. Any thread
 * may call these, and those that append at once share one sync. */
#ifndef RL_STORE_JOURNAL_H
#define RL_STORE_JOURNAL_H

#include "store/store.h"

typedef struct rl_journal rl_journal;

/* `store` is borrowed. `first_log` is the first that has not been sealed. */
RL_MUST_CHECK rl_status rl_journal_open(rl_journal **out, const char *store, uint64_t salt,
                                        int64_t first_log, size_t full_bytes, rl_error *err);
/* Accepts NULL. */
void rl_journal_close(rl_journal *journal);

/* Returns once the record is on disk. A failure leaves its cause in errno, which is EAGAIN if too
 * many logs are waiting to be sealed. */
RL_MUST_CHECK rl_status rl_journal_append(rl_journal *journal, rl_slice record, rl_error *err);
/* Starts a new log if the newest is full, or has had records for `age_us`. Gives the number of the
 * newest: those before it will never change. With an age of 0 it does so however many are waiting.
 */
RL_MUST_CHECK rl_status rl_journal_turn(int64_t *newest, rl_journal *journal, int64_t age_us,
                                        rl_error *err);
int64_t rl_journal_syncs(const rl_journal *journal);

#endif
