/* The ledger's tokens in memory, so that a request costs one hash and one look-up. */
#ifndef RL_SERVER_KEYRING_H
#define RL_SERVER_KEYRING_H

#include "server/scope.h"
#include "server/state.h"

typedef struct rl_credential {
    const char *name;
    rl_scope scope;
    int64_t expires_us; /* 0 for never */
} rl_credential;

/* Finds the token, expired or not, as the ledger is now; `*out` is NULL if there is none. It lasts
 * until the caller gives back `*edition`. InfluxDB's clients may put "USER:" before a secret. */
RL_MUST_CHECK rl_status rl_keyring_find(const rl_credential **out, rl_edition **edition,
                                        rl_server *server, const char *secret, rl_error *err);

#endif
