#include "agent/uplink.h"

#include "base/utf8.h"
#include "net/http.h"
#include "net/token.h"

#include <stdio.h>

#define AUTHORIZATION "Authorization: Token "

enum { LARGEST_REPLY = 256 << 10, LONGEST_QUOTE = 400 };
enum {
    NO_CONTENT = 204,
    BAD_REQUEST = 400,
    UNAUTHORIZED = 401,
    FORBIDDEN = 403,
    TOO_LARGE = 413,
    UNPROCESSABLE = 422,
};

struct rl_uplink {
    rl_arena arena;
    rl_uplink_options options;
    const char *url;
    rl_http *http;
    char token[RL_LONGEST_TOKEN + 1];
    bool doubts_token;
};

static bool is_set(void *flag) {
    return atomic_load((atomic_bool *)flag);
}

rl_status rl_uplink_create(rl_uplink **out, const rl_uplink_options *options,
                           atomic_bool *is_cancelled, rl_error *err) {
    rl_arena arena = {0};
    rl_uplink *uplink = RL_NEW(&arena, rl_uplink);
    *uplink = (rl_uplink){.arena = arena, .options = *options};
    rl_status status = rl_route_url(&uplink->url, &uplink->arena, options->server,
                                    "/api/v2/write?precision=ns", options->ca_file, err);
    if (status == RL_OK)
        status = rl_token_read(uplink->token, options->token_file, err);
    rl_http_options settings = {
        .ca_file = options->ca_file, .is_cancelled = is_set, .context = is_cancelled};
    if (status == RL_OK)
        status = rl_http_create(&uplink->http, &settings, err);
    *out = status == RL_OK ? uplink : NULL;
    if (status != RL_OK)
        rl_uplink_destroy(uplink);
    return status;
}

void rl_uplink_destroy(rl_uplink *uplink) {
    if (!uplink)
        return;
    rl_http_destroy(uplink->http);
    rl_arena_release(&uplink->arena);
}

/* Only 204 counts: any web page at the wrong address would give a 200. */
static rl_delivery judge(int http_status) {
    return http_status == NO_CONTENT      ? RL_STORED
           : http_status == BAD_REQUEST   ? RL_MALFORMED
           : http_status == TOO_LARGE     ? RL_TOO_MUCH
           : http_status == UNPROCESSABLE ? RL_PAST_LIMIT
           : http_status == FORBIDDEN     ? RL_FORBIDDEN_WRITE
                                          : RL_NOT_NOW;
}

static void quote_reply(rl_error *reason, const rl_http_reply *reply) {
    rl_slice body = rl_slice_trim(reply->body);
    body.length = body.length < LONGEST_QUOTE ? body.length : LONGEST_QUOTE;
    rl_error_set(reason, RL_ERR_SYSTEM, NULL, "the server answered %d%s%.*s", reply->status,
                 body.length ? ": " : "", (int)rl_utf8_valid_length(body), body.data);
}

void rl_uplink_write(rl_outcome *out, rl_uplink *uplink, rl_slice lines) {
    *out = (rl_outcome){.verdict = RL_NOT_NOW};
    /* A token may be replaced while the agent runs. If the file is unfit, the old one stays. */
    if (uplink->doubts_token && uplink->options.token_file)
        rl_token_read(uplink->token, uplink->options.token_file, NULL);
    char authorization[sizeof AUTHORIZATION + RL_LONGEST_TOKEN];
    snprintf(authorization, sizeof authorization, AUTHORIZATION "%s", uplink->token);
    const char *headers[] = {authorization, "Content-Type: text/plain; charset=utf-8"};
    rl_http_request request = {.url = uplink->url,
                               .headers = {headers, RL_COUNT_OF(headers)},
                               .body = lines,
                               .largest_reply = LARGEST_REPLY};
    rl_http_reply reply;
    if (rl_http_send(&reply, uplink->http, &request, &out->reason) != RL_OK)
        return;
    out->verdict = judge(reply.status);
    out->http_status = reply.status;
    out->retry_after_us = reply.retry_after_us;
    uplink->doubts_token = reply.status == UNAUTHORIZED || reply.status == FORBIDDEN;
    if (out->verdict != RL_STORED)
        quote_reply(&out->reason, &reply);
}
