#include "spark/channel.h"

#include "net/curl.h"

#include <arpa/inet.h>
#include <string.h>

enum { NAP_MS = 50, KEEPALIVE_S = 15, LARGEST_REPLY = 256 << 20, HTTP_OK = 200 };

/* Channels */

struct rl_channel {
    rl_arena arena;
    const rl_spark_server *server;
    CURLM *multi;
    struct curl_slist *headers;
};

static bool add_header(rl_channel *channel, const char *header) {
    struct curl_slist *longer = rl_curl.slist_append(channel->headers, header);
    channel->headers = longer ? longer : channel->headers;
    return longer != NULL;
}

rl_status rl_channel_create(rl_channel **out, const rl_spark_server *server, rl_error *err) {
    *out = NULL;
    rl_status status = rl_curl_load("Spark", err);
    if (status != RL_OK)
        return status;
    if (!(rl_curl.version_info(CURLVERSION_NOW)->features & CURL_VERSION_HTTP2))
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "Spark needs a libcurl that has HTTP/2");
    rl_arena arena = {0};
    rl_channel *channel = RL_NEW(&arena, rl_channel);
    *channel = (rl_channel){arena, server, rl_curl.multi_init(), NULL};
    if (channel->multi &&
        rl_curl.multi_setopt(channel->multi, CURLMOPT_PIPELINING, CURLPIPE_NOTHING) == CURLM_OK &&
        add_header(channel, "content-type: application/grpc") &&
        add_header(channel, "te: trailers") &&
        (!server->token ||
         add_header(channel,
                    rl_format(&channel->arena, "authorization: Bearer %s", server->token)))) {
        *out = channel;
        return RL_OK;
    }
    rl_channel_destroy(channel);
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
}

void rl_channel_destroy(rl_channel *channel) {
    if (!channel)
        return;
    rl_curl.multi_cleanup(channel->multi);
    rl_curl.slist_free_all(channel->headers);
    rl_arena_release(&channel->arena);
}

/* Calls */

typedef struct transfer {
    rl_rpc rpc; /* first, so that a call can find its transfer */
    rl_channel *channel;
    CURL *easy;
    char complaint[CURL_ERROR_SIZE];
} transfer;

static size_t take_header(char *data, size_t size, size_t count, void *context) {
    rl_rpc *rpc = context;
    rpc->bytes_heard += size * count;
    rl_reply_header(&rpc->outcome, &rpc->arena, (rl_slice){data, size * count});
    return rpc->bytes_heard < LARGEST_REPLY ? size * count : 0;
}

static size_t take_body(char *data, size_t size, size_t count, void *context) {
    rl_rpc *rpc = context;
    rpc->bytes_heard += size * count;
    rl_text_append(&rpc->body, (rl_slice){data, size * count});
    return rpc->bytes_heard < LARGEST_REPLY ? size * count : 0;
}

static rl_text framed(rl_arena *arena, rl_slice message) {
    uint32_t length = htonl((uint32_t)message.length);
    rl_text frame = {.arena = arena};
    rl_text_append(&frame, (rl_slice){"", 1});
    rl_text_append(&frame, (rl_slice){(const char *)&length, sizeof length});
    rl_text_append(&frame, message);
    return frame;
}

/* Each call has a connection of its own. libcurl would silently repeat a request whose reused
 * connection died, and 7.88 cannot reuse one of HTTP/2 without TLS. */
static bool configure(transfer *t, const char *method, rl_text frame) {
    const rl_spark_server *server = t->channel->server;
    const char *url = rl_format(&t->rpc.arena, "%s://%s/spark.connect.SparkConnectService/%s",
                                server->uses_tls ? "https" : "http", server->place, method);
    const rl_curl_number numbers[] = {
        {CURLOPT_HTTP_VERSION,
         server->uses_tls ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE},
        {CURLOPT_POSTFIELDSIZE, (long)frame.length},
        {CURLOPT_FORBID_REUSE, 1},
        {CURLOPT_TCP_KEEPALIVE, 1},
        {CURLOPT_TCP_KEEPIDLE, KEEPALIVE_S},
        {CURLOPT_TCP_KEEPINTVL, KEEPALIVE_S},
        {0},
    };
    const rl_curl_pointer pointers[] = {
        {CURLOPT_URL, url},
        {CURLOPT_PROXY, ""},
        {CURLOPT_HTTPHEADER, t->channel->headers},
        {CURLOPT_USERAGENT, "racklens/" RL_VERSION},
        {CURLOPT_POSTFIELDS, frame.data},
        {CURLOPT_HEADERDATA, t},
        {CURLOPT_WRITEDATA, t},
        {CURLOPT_PRIVATE, t},
        {CURLOPT_ERRORBUFFER, t->complaint},
        {CURLOPT_CAINFO, server->ca_file},
        {0},
    };
    bool ok = rl_curl.easy_setopt(t->easy, CURLOPT_HEADERFUNCTION, take_header) == CURLE_OK &&
              rl_curl.easy_setopt(t->easy, CURLOPT_WRITEFUNCTION, take_body) == CURLE_OK;
    return ok && rl_curl_set(t->easy, numbers, pointers);
}

rl_rpc *rl_rpc_begin(rl_channel *channel, const char *method, rl_slice request) {
    rl_arena arena = {0};
    transfer *t = RL_NEW(&arena, transfer);
    *t = (transfer){.rpc = {.arena = arena, .body.arena = &t->rpc.arena},
                    .channel = channel,
                    .easy = rl_curl.easy_init()};
    if (!t->easy || !configure(t, method, framed(&t->rpc.arena, request)) ||
        rl_curl.multi_add_handle(channel->multi, t->easy) != CURLM_OK) {
        t->rpc.is_done = true;
        t->rpc.fault = "libcurl cannot make the request";
    }
    return &t->rpc;
}

static void conclude(CURL *easy, CURLcode result) {
    transfer *t = NULL;
    long http_status = 0;
    rl_curl.easy_getinfo(easy, CURLINFO_PRIVATE, &t);
    rl_curl.easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &http_status);
    rl_rpc *rpc = &t->rpc;
    rpc->is_done = true;
    rpc->is_unverified = result == CURLE_PEER_FAILED_VERIFICATION;
    /* A server that refuses a call may hang up before all of it has been sent. */
    if (rpc->outcome.has_status && (result == CURLE_OK || rpc->outcome.status != RL_GRPC_OK))
        return;
    if (result != CURLE_OK)
        rpc->fault = t->complaint[0] ? t->complaint : rl_curl.easy_strerror(result);
    else if (http_status != HTTP_OK)
        rpc->fault = rl_format(&rpc->arena, "the reply is HTTP status %ld", http_status);
    else
        rpc->fault = "the reply ends before its status";
}

void rl_channel_advance(rl_channel *channel) {
    int count = 0;
    rl_curl.multi_poll(channel->multi, NULL, 0, NAP_MS, NULL);
    rl_curl.multi_perform(channel->multi, &count);
    for (const CURLMsg *news; (news = rl_curl.multi_info_read(channel->multi, &count));)
        if (news->msg == CURLMSG_DONE)
            conclude(news->easy_handle, news->data.result);
}

void rl_rpc_end(rl_rpc *rpc) {
    transfer *t = (transfer *)rpc;
    if (!t)
        return;
    rl_curl.multi_remove_handle(t->channel->multi, t->easy);
    rl_curl.easy_cleanup(t->easy);
    rl_arena_release(&rpc->arena);
}
