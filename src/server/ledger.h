/* server.db, in a store's folder: the tokens, as hashes, and the log of who changed what. Any
 * number of threads may share a ledger, and any number of processes the file. */
#ifndef RL_SERVER_LEDGER_H
#define RL_SERVER_LEDGER_H

#include "rows/cursor.h"

typedef struct rl_ledger rl_ledger;

enum { RL_HASH_TEXT_SIZE = 65 };

typedef struct rl_token {
    const char *name, *scope, *hash;
    int64_t expires_us; /* 0 for never */
} rl_token;

typedef RL_ARRAY(rl_token) rl_tokens;

/* Tokens are long and random, so one round of SHA-256 is enough. Returns `out`. */
char *rl_token_hash(char out[RL_HASH_TEXT_SIZE], const char *secret);

/* Creates the file if it is absent. A process must have no more than one open on a store. */
RL_MUST_CHECK rl_status rl_ledger_open(rl_ledger **out, const char *store, rl_error *err);
/* Accepts NULL. */
void rl_ledger_close(rl_ledger *ledger);

/* Each change is logged with its `actor`, in the same transaction. This is the user who runs us. */
const char *rl_local_actor(rl_arena *arena);

/* Gives the secret, which is kept nowhere. `lifetime_us` is 0 for ever. Fails with RL_ERR_USAGE for
 * a bad name or scope, and RL_ERR_INPUT if the name is taken. */
RL_MUST_CHECK rl_status rl_ledger_add(const char **secret, rl_arena *arena, rl_ledger *ledger,
                                      const char *actor, const char *name, const char *scope,
                                      int64_t lifetime_us, rl_error *err);
/* Fails with RL_ERR_INPUT if no token has that name. */
RL_MUST_CHECK rl_status rl_ledger_revoke(rl_ledger *ledger, const char *actor, const char *name,
                                         rl_error *err);
/* Logs a change that was made elsewhere. */
RL_MUST_CHECK rl_status rl_ledger_note(rl_ledger *ledger, const char *actor, const char *action,
                                       const char *detail, rl_error *err);

/* Differs after any change by any process, and costs one system call. Negative if it is unknown. */
int64_t rl_ledger_version(const rl_ledger *ledger);
/* Those that are not revoked, as of `*version`. */
RL_MUST_CHECK rl_status rl_ledger_tokens(rl_tokens *out, int64_t *version, rl_arena *arena,
                                         rl_ledger *ledger, rl_error *err);
/* Whether there has ever been a token with that scope. */
RL_MUST_CHECK rl_status rl_ledger_has_had(bool *out, rl_ledger *ledger, const char *scope,
                                          rl_error *err);

/* For showing, in the arena: the tokens without their hashes, and the last 10,000 changes. */
typedef rl_status rl_ledger_table(rl_cursor **out, rl_arena *arena, rl_ledger *ledger,
                                  rl_error *err);
RL_MUST_CHECK rl_ledger_table rl_ledger_token_table, rl_ledger_audit_table;

#endif
