/* How a client finds a racklens server, and its token for it. */
#ifndef RL_NET_TOKEN_H
#define RL_NET_TOKEN_H

#include "base/text.h"

enum { RL_LONGEST_TOKEN = 1024 };

/* From the file that --token-file names or, for NULL, from $RACKLENS_TOKEN. A failure leaves `out`
 * as it was. */
rl_status rl_token_read(char out[RL_LONGEST_TOKEN + 1], const char *file, rl_error *err);
/* The URL of `route` on `server`, which may have a path if it is behind a proxy. Checks that any
 * --ca-file can be read and is of use. */
RL_MUST_CHECK rl_status rl_route_url(const char **out, rl_arena *arena, const char *server,
                                     const char *route, const char *ca_file, rl_error *err);

#endif
