/* A request as a route's handler sees it. One thread at a time has it. */
#ifndef RL_SERVER_REQUEST_H
#define RL_SERVER_REQUEST_H

#include "server/keyring.h"
#include "server/state.h"

#include <jansson.h>

struct rl_request;

/* Puts the next bytes of a download in the reply's body, which is empty, or refuses the request. */
typedef bool rl_piece_maker(struct rl_request *request, void *context);

/* A reply that is too long to hold. Its body is one piece at a time. */
typedef struct rl_download {
    const char *disposition; /* NULL if the reply is no download */
    uint64_t length;
    uint64_t offset; /* of the piece in hand */
    rl_piece_maker *make;
    void *context;
} rl_download;

typedef struct rl_reply {
    int status; /* 0 until there is one */
    const char *type;
    rl_buffer body;
    bool is_packed; /* with gzip */
    rl_download download;
} rl_reply;

typedef struct rl_request {
    rl_job job; /* first, so that a job can find its request */
    rl_server *server;
    struct MHD_Connection *http;
    rl_connection *connection;
    int socket;
    int64_t began_us; /* by the steady clock */
    /* A write that succeeds leaves this empty, since thousands may be waiting at once. */
    rl_arena arena;

    const char *path;
    const struct rl_http_route *route; /* NULL if there is none */
    const char *operand;               /* what stands in the path for the route's {name} */
    rl_buffer body;                    /* inflated, by the time that a handler runs */

    rl_credential caller; /* zero if the route needs no token */
    rl_edition *keyring;  /* holds what `caller` points to */
    rl_reply reply;
} rl_request;

typedef struct rl_named {
    const char *name, *value;
} rl_named;

typedef RL_ARRAY(rl_named) rl_parameters;

/* These are NULL if it has none. Parameters are those of the URL, decoded. */
const char *rl_request_header(const rl_request *request, const char *name);
const char *rl_request_parameter(const rl_request *request, const char *name);
size_t rl_request_header_count(const rl_request *request, const char *name);
/* All, in order; one with no '=' has the value "". Refuses the request if one holds a NUL. */
bool rl_request_parameters(rl_parameters *out, rl_request *request);
/* The same check, and that there are none but these, which end with NULL, none twice, and
 * all in UTF-8. */
bool rl_request_has_only(rl_request *request, const char *const *names);
/* A parameter, or NULL if it is absent or empty. */
const char *rl_request_given(const rl_request *request, const char *name);
/* Leaves `*out` alone if that is not given. Refuses the request unless it is a number from 0. */
bool rl_request_count(int64_t *out, rl_request *request, const char *name);
/* The body as an object with none but these keys, which end with NULL; or with any, for NULL. The
 * caller owns it. NULL if the request has been refused. */
json_t *rl_request_json(rl_request *request, const char *const *keys);

/* The client's IP address. */
const char *rl_request_address(rl_request *request);
/* Who asks, for the audit log. */
const char *rl_request_actor(rl_request *request);
/* Whether the client has hung up. For any thread. */
bool rl_request_is_abandoned(const rl_request *request);

#endif
