/* What a token may do: admin, read, read:user=NAME, read:account=NAME, write, write:NODES, or
 * proxy. */
#ifndef RL_SERVER_SCOPE_H
#define RL_SERVER_SCOPE_H

#include "base/index.h"

typedef enum rl_right {
    RL_NEEDS_NO_TOKEN = 0,
    RL_MAY_ENTER = 1 << 0, /* every token */
    RL_MAY_WRITE = 1 << 1,
    RL_MAY_ASK = 1 << 2, /* though perhaps only of some jobs */
    RL_MAY_READ_ALL = 1 << 3,
    RL_MAY_ADMINISTER = 1 << 4,
    RL_MAY_VOUCH = 1 << 5, /* for a user, whom it names */
} rl_right;

typedef struct rl_scope {
    const char *text;
    unsigned rights;
    const char *test;      /* that all it reads must pass, as "user=ann"; or NULL */
    const rl_index *nodes; /* that it may write for; NULL for any */
} rl_scope;

/* Keeps no input. Fails with RL_ERR_USAGE. */
RL_MUST_CHECK rl_status rl_scope_parse(rl_scope *out, rl_arena *arena, const char *text,
                                       rl_error *err);
/* Whether the name of a user, an account or a token is plain enough to mean only itself in a test,
 * a path and a log. */
bool rl_is_plain_name(const char *name);

#endif
