#include "net/http.h"

#include "base/ascii.h"
#include "base/bytes.h"
#include "base/time.h"
#include "net/address.h"
#include "net/curl.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    NAP_MS = 100,
    EVENTS_AT_ONCE = 64,
    LONGEST_SERVER = 300,
    DEFAULT_TIMEOUT_S = 30,
    DEFAULT_LARGEST_REPLY = 1 << 20,
    LONGEST_HEAD = 1 << 16,
    LONGEST_WAIT_S = 86400
};

typedef struct exchange {
    LIST_ENTRY(exchange) link;
    CURL *easy;
    struct curl_slist *headers, *route;
    char server[LONGEST_SERVER]; /* for messages: a path or query could hold a secret */
    void *context;
    rl_bytes body;
    size_t largest;
    bool is_too_large;
    rl_arena arena;
    rl_text head; /* of the reply */
    rl_http_source source;
    rl_http_sink sink;
    int64_t patience_us, heard_us; /* of a stream: its longest silence, and its latest piece */
    rl_error stream_error;
    char complaint[CURL_ERROR_SIZE];
} exchange;

struct rl_http {
    rl_http_options options;
    CURLM *multi;
    int epoll; /* so that the requests that wait cost nothing, however many they are */
    LIST_HEAD(, exchange) exchanges;
    exchange *lent; /* the one whose reply the caller has */
    bool has_streamed;
};

static void end_exchange(rl_http *http, exchange *e) {
    if (!e)
        return;
    LIST_REMOVE(e, link);
    rl_curl.multi_remove_handle(http->multi, e->easy);
    rl_curl.easy_cleanup(e->easy);
    rl_curl.slist_free_all(e->headers);
    rl_curl.slist_free_all(e->route);
    rl_arena_release(&e->arena);
    rl_bytes_release(&e->body);
    free(e);
}

static void take_back_reply(rl_http *http) {
    end_exchange(http, http->lent);
    http->lent = NULL;
}

static void end_all(rl_http *http) {
    http->lent = NULL;
    for (exchange *e = LIST_FIRST(&http->exchanges), *next; e; e = next) {
        next = LIST_NEXT(e, link);
        end_exchange(http, e);
    }
}

/* When connecting times out, libcurl closes the socket before it has it removed. By then the number
 * may be another thread's. That is harmless, since it is in no set of ours, but ThreadSanitizer
 * would take epoll_ctl() for a use of it. */
static int watch_socket(CURL *easy, curl_socket_t socket, int what, void *context, void *unused) {
    (void)easy, (void)unused;
    const rl_http *http = context;
    struct epoll_event event = {.events = (what & CURL_POLL_IN ? EPOLLIN : 0) |
                                          (what & CURL_POLL_OUT ? EPOLLOUT : 0),
                                .data.fd = socket};
    if (what == CURL_POLL_REMOVE)
        syscall(SYS_epoll_ctl, http->epoll, EPOLL_CTL_DEL, socket, NULL);
    else if (epoll_ctl(http->epoll, EPOLL_CTL_MOD, socket, &event) != 0)
        epoll_ctl(http->epoll, EPOLL_CTL_ADD, socket, &event);
    return 0;
}

rl_status rl_http_create(rl_http **out, const rl_http_options *options, rl_error *err) {
    *out = NULL;
    rl_status status = rl_curl_load("HTTP", err);
    if (status != RL_OK)
        return status;
    rl_http *http = malloc(sizeof *http);
    if (!http)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    *http = (rl_http){.options = options ? *options : (rl_http_options){0},
                      .multi = rl_curl.multi_init(),
                      .epoll = epoll_create1(EPOLL_CLOEXEC)};
    if (!http->multi || http->epoll < 0) {
        status = rl_fail(err, RL_ERR_SYSTEM, NULL, "cannot start HTTP: %s", strerror(errno));
        rl_http_destroy(http);
        return status;
    }
    rl_curl.multi_setopt(http->multi, CURLMOPT_SOCKETFUNCTION, watch_socket);
    rl_curl.multi_setopt(http->multi, CURLMOPT_SOCKETDATA, http);
    *out = http;
    return RL_OK;
}

void rl_http_destroy(rl_http *http) {
    if (!http)
        return;
    end_all(http);
    rl_curl.multi_cleanup(http->multi);
    if (http->epoll >= 0)
        close(http->epoll);
    free(http);
}

/* Requests */

static int status_of(const exchange *e) {
    long status = 0;
    rl_curl.easy_getinfo(e->easy, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t take_header(char *data, size_t size, size_t count, void *context) {
    exchange *e = context;
    rl_slice line = {data, size * count};
    if (rl_slice_strip_start(&line, "HTTP/")) /* a reply may follow a challenge */
        e->head.length = 0;
    else if (e->head.length < LONGEST_HEAD)
        rl_text_append(&e->head, line);
    return size * count;
}

static size_t give_body(char *buffer, size_t size, size_t count, void *context) {
    exchange *e = context;
    size_t length = 0;
    e->stream_error.status =
        e->source.read(&length, e->source.context, buffer, size * count, &e->stream_error);
    e->heard_us = rl_steady_us();
    return e->stream_error.status == RL_OK ? length : CURL_READFUNC_ABORT;
}

static size_t take_body(char *data, size_t size, size_t count, void *context) {
    exchange *e = context;
    if (e->sink.write && status_of(e) / 100 == 2) {
        e->stream_error.status =
            e->sink.write(e->sink.context, (rl_slice){data, size * count}, &e->stream_error);
        e->heard_us = rl_steady_us();
        return e->stream_error.status == RL_OK ? size * count : 0;
    }
    e->is_too_large = e->body.length + size * count > e->largest;
    if (e->is_too_large || !rl_bytes_reserve(&e->body, size * count + 1))
        return 0;
    rl_bytes_append(&e->body, (rl_slice){data, size * count});
    e->body.data[e->body.length] = '\0';
    return size * count;
}

static bool add_header(exchange *e, const char *header) {
    for (const char *c = header; *c; c++)
        if (*c < ' ' || *c > '~')
            return false;
    struct curl_slist *longer = rl_curl.slist_append(e->headers, header);
    e->headers = longer ? longer : e->headers;
    return longer != NULL;
}

static bool add_headers(exchange *e, const rl_http_request *request) {
    bool ok = add_header(e, "Expect:"); /* or libcurl would wait for leave to send a body */
    rl_arena scratch = {0};
    if (request->token)
        ok &= add_header(e, rl_format(&scratch, "Authorization: Bearer %s", request->token));
    rl_arena_release(&scratch);
    RL_EACH (header, request->headers)
        ok &= add_header(e, *header);
    return ok;
}

static bool configure(exchange *e, const rl_http *http, const rl_http_request *request,
                      const rl_url *url) {
    int64_t timeout_us =
        request->timeout_us ? request->timeout_us : DEFAULT_TIMEOUT_S * RL_SECOND_US;
    e->patience_us = request->source.read || request->sink.write ? timeout_us : 0;
    rl_place place = url->place;
    if (request->via) {
        if (!rl_place_parse(&place, rl_slice_of(request->via)))
            return false;
        e->route = rl_curl.slist_append(NULL, rl_format(&e->arena, "::%s", request->via));
    }
    bool is_alone =
        http->options.keeps_no_connections || request->is_sent_once || request->source.read;
    const rl_curl_number numbers[] = {
        {CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1},
        {CURLOPT_POSTFIELDSIZE, (long)request->body.length},
        {CURLOPT_TIMEOUT_MS, e->patience_us ? 0 : (timeout_us + 999) / 1000},
        {CURLOPT_FRESH_CONNECT, is_alone},
        {CURLOPT_FORBID_REUSE, is_alone},
        {CURLOPT_TCP_KEEPALIVE, 1},
        {0},
    };
    const rl_curl_pointer pointers[] = {
        {CURLOPT_URL, request->url},
        {CURLOPT_PROXY, rl_host_is_loopback(place.host) ? "" : NULL},
        {CURLOPT_CONNECT_TO, e->route},
        {CURLOPT_CUSTOMREQUEST, request->method},
        {CURLOPT_HTTPHEADER, e->headers},
        {CURLOPT_USERAGENT, "racklens/" RL_VERSION},
        {CURLOPT_ACCEPT_ENCODING, "gzip"},
        {CURLOPT_POSTFIELDS, request->body.data},
        {CURLOPT_WRITEDATA, e},
        {CURLOPT_HEADERDATA, e},
        {CURLOPT_READDATA, e},
        {CURLOPT_PRIVATE, e},
        {CURLOPT_ERRORBUFFER, e->complaint},
        {CURLOPT_CAINFO, http->options.ca_file},
        {0},
    };
    bool ok = rl_curl.easy_setopt(e->easy, CURLOPT_WRITEFUNCTION, take_body) == CURLE_OK &&
              rl_curl.easy_setopt(e->easy, CURLOPT_HEADERFUNCTION, take_header) == CURLE_OK;
    if (request->source.read)
        ok &= rl_curl.easy_setopt(e->easy, CURLOPT_READFUNCTION, give_body) == CURLE_OK &&
              rl_curl.easy_setopt(e->easy, CURLOPT_UPLOAD, 1L) == CURLE_OK;
    if (request->negotiates)
        ok &= rl_curl.easy_setopt(e->easy, CURLOPT_HTTPAUTH, CURLAUTH_NEGOTIATE) == CURLE_OK &&
              rl_curl.easy_setopt(e->easy, CURLOPT_USERPWD, ":") == CURLE_OK;
    ok &= rl_curl_set(e->easy, numbers, pointers);
    if (http->options.ca_file)
        rl_curl.easy_setopt(e->easy, CURLOPT_CAPATH, NULL);
    return ok;
}

rl_status rl_http_begin(rl_http *http, const rl_http_request *request, rl_error *err) {
    take_back_reply(http);
    rl_url url;
    rl_status status = rl_url_parse(&url, request->url, err);
    if (status != RL_OK)
        return status;

    exchange *e = malloc(sizeof *e);
    if (!e)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "out of memory");
    *e = (exchange){
        .easy = rl_curl.easy_init(),
        .context = request->context,
        .largest = request->largest_reply ? request->largest_reply : DEFAULT_LARGEST_REPLY,
        .head = {.arena = &e->arena},
        .source = request->source,
        .sink = request->sink,
        .heard_us = rl_steady_us(),
    };
    snprintf(e->server, sizeof e->server, "%.*s", (int)(url.path.data - request->url),
             request->url);
    LIST_INSERT_HEAD(&http->exchanges, e, link);
    if (!add_headers(e, request))
        status = rl_fail(err, RL_ERR_USAGE, NULL, "a token or header must be one line of ASCII");
    else if (!e->easy || !configure(e, http, request, &url) ||
             rl_curl.multi_add_handle(http->multi, e->easy) != CURLM_OK)
        status = rl_fail(err, RL_ERR_SYSTEM, NULL, "libcurl cannot make the request");
    http->has_streamed |= e->patience_us != 0;
    if (status != RL_OK)
        end_exchange(http, e);
    return status;
}

/* Replies */

bool rl_http_header(rl_slice *out, rl_slice *headers, const char *name) {
    while (headers->data) {
        rl_slice line = rl_slice_cut(headers, '\n');
        if (rl_is_word(rl_slice_cut(&line, ':'), name) && line.data) {
            *out = rl_slice_trim(line);
            return true;
        }
    }
    return false;
}

static void conclude(rl_http_reply *out, const exchange *e, CURLcode result, rl_error *err) {
    long bytes_sent = 0;
    rl_curl.easy_getinfo(e->easy, CURLINFO_REQUEST_SIZE, &bytes_sent);
    *out = (rl_http_reply){.context = e->context, .is_unsent = result != CURLE_OK && !bytes_sent};
    if (e->stream_error.status != RL_OK) {
        if (err)
            *err = e->stream_error;
    } else if (e->is_too_large) {
        rl_error_set(err, RL_ERR_SYSTEM, NULL, "the reply from %s is longer than %zu bytes",
                     e->server, e->largest);
    } else if (result != CURLE_OK) {
        rl_error_set(err, RL_ERR_SYSTEM, NULL, "no reply from %s: %s", e->server,
                     e->complaint[0] ? e->complaint : rl_curl.easy_strerror(result));
    } else {
        curl_off_t wait_s = 0;
        rl_curl.easy_getinfo(e->easy, CURLINFO_RETRY_AFTER, &wait_s);
        out->status = status_of(e);
        out->headers = (rl_slice){e->head.data, e->head.length};
        out->body = rl_bytes_from(&e->body, 0);
        if (wait_s > 0)
            out->retry_after_us =
                (wait_s < LONGEST_WAIT_S ? wait_s : LONGEST_WAIT_S) * RL_SECOND_US;
    }
}

static const CURLMsg *read_news(rl_http *http) {
    int count = 0;
    return rl_curl.multi_info_read(http->multi, &count);
}

static void advance(rl_http *http, int wait_ms) {
    long due_ms = -1;
    rl_curl.multi_timeout(http->multi, &due_ms);
    struct epoll_event events[EVENTS_AT_ONCE];
    int count = epoll_wait(http->epoll, events, EVENTS_AT_ONCE,
                           due_ms >= 0 && due_ms < wait_ms ? (int)due_ms : wait_ms);
    int running = 0;
    for (int i = 0; i < count; i++)
        rl_curl.multi_socket_action(http->multi, events[i].data.fd, 0, &running);
    rl_curl.multi_socket_action(http->multi, CURL_SOCKET_TIMEOUT, 0, &running);
}

/* libcurl's own limit on slowness would count the time that a source or a sink takes. */
static exchange *find_silent_stream(const rl_http *http) {
    int64_t now_us = rl_steady_us();
    exchange *e = LIST_FIRST(&http->exchanges);
    while (e && !(e->patience_us && now_us - e->heard_us > e->patience_us))
        e = LIST_NEXT(e, link);
    return e;
}

bool rl_http_next(rl_http_reply *out, rl_http *http, int wait_ms, rl_error *err) {
    take_back_reply(http);
    const CURLMsg *news = read_news(http);
    if (!news) {
        advance(http, wait_ms);
        news = read_news(http);
    }
    if (news)
        rl_curl.easy_getinfo(news->easy_handle, CURLINFO_PRIVATE, &http->lent);
    else if (http->has_streamed)
        http->lent = find_silent_stream(http);
    if (http->lent)
        conclude(out, http->lent, news ? news->data.result : CURLE_OPERATION_TIMEDOUT, err);
    return http->lent != NULL;
}

rl_status rl_http_send(rl_http_reply *out, rl_http *http, const rl_http_request *request,
                       rl_error *err) {
    *out = (rl_http_reply){0};
    rl_status status = rl_http_begin(http, request, err);
    if (status != RL_OK)
        return status;
    while (!rl_http_next(out, http, NAP_MS, err)) {
        if (http->options.is_cancelled && http->options.is_cancelled(http->options.context)) {
            end_all(http);
            return rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
        }
    }
    if (http->lent->stream_error.status != RL_OK)
        return http->lent->stream_error.status;
    return out->status ? RL_OK : RL_ERR_SYSTEM;
}
