/* An HTTP and HTTPS client. It follows no redirect, and uses no proxy to reach loopback. */
#ifndef RL_NET_HTTP_H
#define RL_NET_HTTP_H

#include "base/text.h"

#include <stdint.h>

/* Keeps connections open from one request to the next, by default. One thread at a time. */
typedef struct rl_http rl_http;

/* Zero gives the defaults. */
typedef struct rl_http_options {
    const char *ca_file; /* trusted in place of the system's authorities; borrowed */
    /* Asked ten times a second while rl_http_send waits. May be NULL. */
    bool (*is_cancelled)(void *context);
    void *context;
    bool keeps_no_connections;
} rl_http_options;

typedef struct rl_http_request {
    const char *url;
    const char *method; /* NULL for POST if `body.data` is set, else GET */
    const char *token;  /* sent as a bearer token; may be NULL */
    rl_strings headers; /* each "Name: value" */
    /* Not copied. If its connection proves to have been closed, it is sent again on a new one. */
    rl_slice body;
    int64_t timeout_us;   /* for the whole exchange (30 s) */
    size_t largest_reply; /* in bytes, once inflated (1 MiB) */
    void *context;        /* comes back in the reply */
} rl_http_request;

typedef struct rl_http_reply {
    int status;             /* 200, 404... */
    rl_slice body;          /* followed by a NUL */
    int64_t retry_after_us; /* 0 if the server did not say */
    void *context;
} rl_http_reply;

/* Loads libcurl, and contacts nothing. `options` may be NULL. */
RL_MUST_CHECK rl_status rl_http_create(rl_http **out, const rl_http_options *options,
                                       rl_error *err);
/* Hangs up on whatever is under way. Accepts NULL. */
void rl_http_destroy(rl_http *http);

/* Succeeds if a whole reply came, whatever its status. The reply lasts until the next call on
 * `http`. Fails with RL_ERR_USAGE for a bad URL, token or header, RL_ERR_CANCELLED, or
 * RL_ERR_SYSTEM if the server cannot be reached or trusted, is too slow or says too much. */
RL_MUST_CHECK rl_status rl_http_send(rl_http_reply *out, rl_http *http,
                                     const rl_http_request *request, rl_error *err);

/* Several requests at once, on a client that is not also given to rl_http_send. */

/* Of `request`, only the body must outlast the call. */
RL_MUST_CHECK rl_status rl_http_begin(rl_http *http, const rl_http_request *request, rl_error *err);
/* Moves every request along, for `wait_ms` at most. True if one has ended: `*out` is its reply, or,
 * if `out->status` is 0, has only its context, and `err` says why. */
bool rl_http_next(rl_http_reply *out, rl_http *http, int wait_ms, rl_error *err);

#endif
