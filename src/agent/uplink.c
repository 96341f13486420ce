#include "agent/uplink.h"

#include "base/utf8.h"
#include "net/address.h"
#include "net/http.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define AUTHORIZATION "Authorization: Token "

enum { LONGEST_TOKEN = 1024, LARGEST_REPLY = 256 << 10, LONGEST_QUOTE = 400 };
enum { NO_CONTENT = 204, BAD_REQUEST = 400, UNAUTHORIZED = 401, FORBIDDEN = 403, TOO_LARGE = 413 };

struct rl_uplink {
    rl_arena arena;
    rl_uplink_options options;
    const char *url;
    rl_http *http;
    char authorization[sizeof AUTHORIZATION + LONGEST_TOKEN];
    bool doubts_token;
};

static rl_status use_token(rl_uplink *uplink, rl_slice text, const char *source, rl_error *err) {
    rl_slice token = rl_slice_trim(text);
    bool is_sound = token.length && text.length <= LONGEST_TOKEN;
    for (size_t i = 0; i < token.length; i++)
        is_sound &= token.data[i] > ' ' && token.data[i] <= '~';
    if (!is_sound)
        return rl_fail(err, RL_ERR_INPUT, NULL,
                       "%s must hold only a token: one word of up to %d ASCII characters", source,
                       LONGEST_TOKEN);
    snprintf(uplink->authorization, sizeof uplink->authorization, AUTHORIZATION "%.*s",
             (int)token.length, token.data);
    return RL_OK;
}

/* The path is not shown, since it may be the token itself, given by mistake. */
static rl_status read_token_file(rl_uplink *uplink, rl_error *err) {
    char text[LONGEST_TOKEN + 1];
    FILE *file = fopen(uplink->options.token_file, "re");
    size_t length = file ? fread(text, 1, sizeof text, file) : 0;
    int cause = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    if (cause)
        return rl_fail(err, RL_ERR_INPUT, NULL, "cannot read the file that --token-file names: %s",
                       strerror(cause));
    return use_token(uplink, (rl_slice){text, length}, "the file that --token-file names", err);
}

static rl_status find_token(rl_uplink *uplink, rl_error *err) {
    if (uplink->options.token_file)
        return read_token_file(uplink, err);
    const char *token = getenv("RACKLENS_TOKEN");
    if (token && *token)
        return use_token(uplink, rl_slice_of(token), "$RACKLENS_TOKEN", err);
    rl_error_set(err, RL_ERR_USAGE, NULL, "writing to a server needs a token");
    rl_error_hint(err, "name a file that holds one with --token-file, or set $RACKLENS_TOKEN");
    return RL_ERR_USAGE;
}

/* A server behind a proxy may have a path. */
static rl_status make_url(rl_uplink *uplink, rl_error *err) {
    rl_slice base = rl_slice_of(uplink->options.server);
    rl_url url;
    if (rl_url_parse(&url, base.data, err) != RL_OK)
        return RL_ERR_USAGE;
    if (strpbrk(base.data, "?#")) {
        rl_error_set(err, RL_ERR_USAGE, NULL, "a server's address ends before any '?' or '#'");
        rl_error_hint(err, "give a token with --token-file or $RACKLENS_TOKEN");
        return RL_ERR_USAGE;
    }
    if (uplink->options.ca_file && !url.uses_tls)
        return rl_fail(err, RL_ERR_USAGE, NULL,
                       "--ca-file needs a server that starts with https://");
    rl_slice_strip_end(&base, "/");
    uplink->url =
        rl_format(&uplink->arena, "%.*s/api/v2/write?precision=ns", (int)base.length, base.data);
    return RL_OK;
}

static bool is_set(void *flag) {
    return atomic_load((atomic_bool *)flag);
}

rl_status rl_uplink_create(rl_uplink **out, const rl_uplink_options *options,
                           atomic_bool *is_cancelled, rl_error *err) {
    rl_arena arena = {0};
    rl_uplink *uplink = RL_NEW(&arena, rl_uplink);
    *uplink = (rl_uplink){.arena = arena, .options = *options};
    rl_status status = make_url(uplink, err);
    if (status == RL_OK)
        status = find_token(uplink, err);
    if (status == RL_OK && options->ca_file && access(options->ca_file, R_OK))
        status = rl_fail(err, RL_ERR_INPUT, NULL, "cannot read '%s': %s", options->ca_file,
                         strerror(errno));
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
static rl_verdict judge(int http_status) {
    return http_status == NO_CONTENT    ? RL_STORED
           : http_status == BAD_REQUEST ? RL_MALFORMED
           : http_status == TOO_LARGE   ? RL_TOO_LARGE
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
        read_token_file(uplink, NULL);
    const char *headers[] = {uplink->authorization, "Content-Type: text/plain; charset=utf-8"};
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
