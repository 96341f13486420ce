#include "server/daemon.h"

#include "base/ascii.h"
#include "base/time.h"
#include "server/gate.h"
#include "server/routes.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CONNECTION_BYTES = 16 * 1024, /* which bounds a request's head */
    LONGEST_OTHER_BODY = 256 * 1024,
    SENT_AT_ONCE = 256 * 1024, /* of a download */
    MOST_THREADS = 4,
    CORES_FOR_THREAD = 4,
};

/* The body */

static bool is_gzip(const rl_request *request) {
    const char *encoding = rl_request_header(request, "Content-Encoding");
    return encoding && rl_is_word(rl_slice_of(encoding), "gzip");
}

static bool is_upload(const rl_request *request) {
    return rl_equal(request->route->method, "PUT");
}

static rl_buffer new_body(const rl_request *request, int64_t longest_write) {
    rl_server *server = request->server;
    if (request->route->lane == RL_LANE_WRITES)
        return (rl_buffer){.budget = &server->write_budget, .longest = (size_t)longest_write};
    if (is_upload(request))
        return (rl_buffer){.budget = &server->upload_budget,
                           .longest = (size_t)server->options.limits.upload_bytes};
    return (rl_buffer){.budget = &server->answer_budget,
                       .longest =
                           rl_equal(request->route->method, "POST") ? LONGEST_OTHER_BODY : 0};
}

static bool refuse_size(rl_request *request, const char *what) {
    const char *hint = is_upload(request) ? "'racklens hadoop upload' takes a file of any size"
                                          : "send less at a time";
    return rl_refuse(request, RL_TOO_LARGE, hint,
                     "the %s is longer than the server's limit of %zu bytes", what,
                     request->body.longest);
}

static bool check_body(rl_request *request, const char *what) {
    if (request->body.fault == RL_BUFFER_TOO_LONG)
        return refuse_size(request, what);
    return !request->body.fault || rl_refuse_as_busy(request, "too many bodies are in memory");
}

static bool expect_body(rl_request *request) {
    const char *encoding = rl_request_header(request, "Content-Encoding");
    if (encoding && *encoding && !is_gzip(request) &&
        !rl_is_word(rl_slice_of(encoding), "identity"))
        return rl_refuse(request, RL_WRONG_ENCODING, NULL, "the only Content-Encoding is gzip");
    const char *declared = rl_request_header(request, "Content-Length");
    size_t length = declared ? strtoull(declared, NULL, 10) : 0;
    request->body = new_body(request, request->server->options.limits.body_bytes);
    if (length > request->body.longest)
        return refuse_size(request, "body");
    rl_buffer_expect(&request->body, length);
    return true;
}

static bool inflate_body(rl_request *request) {
    rl_buffer packed = request->body;
    request->body = new_body(request, request->server->options.limits.inflated_bytes);
    bool is_sound = rl_buffer_inflate(&request->body, rl_buffer_bytes(&packed));
    rl_buffer_release(&packed);
    return check_body(request, "inflated body") &&
           (is_sound || rl_refuse(request, RL_BAD_REQUEST, NULL, "the body is not whole gzip"));
}

/* The work */

/* Some clients call even an absent body gzip. */
static void handle(rl_request *request) {
    if (!request->body.length || !is_gzip(request) || inflate_body(request))
        request->route->handle(request);
    rl_buffer_release(&request->body);
}

static void run_job(rl_job *job) {
    rl_request *request = (rl_request *)job;
    handle(request);
    MHD_resume_connection(request->http);
}

/* Whose jobs may not fill the lane: a caller's questions, or those that wait for one thing. */
static const char *owner_of(const rl_request *request) {
    switch (request->route->lane) {
    case RL_LANE_QUESTIONS:
        return request->caller.name;
    case RL_LANE_REPLAYS:
        return rl_request_given(request, "recording");
    case RL_LANE_HDFS:
    case RL_LANE_DOWNLOADS:
        return rl_request_given(request, "cluster");
    default:
        return NULL;
    }
}

/* libmicrohttpd leaves a suspended connection alone, so its lane has the request to itself. */
static void hand_to_lane(rl_request *request, void (*run)(rl_job *job)) {
    rl_lane lane = request->route->lane;
    const char *owner = owner_of(request);
    request->job.run = run;
    request->job.owner = owner ? rl_index_hash(rl_slice_of(owner)) : 0;
    rl_connection_enter(request->connection, RL_PHASE_WORKING);
    MHD_suspend_connection(request->http);
    if (!rl_pool_submit(request->server->lanes[lane], &request->job)) {
        rl_refuse_as_busy(request, "too many requests are waiting");
        MHD_resume_connection(request->http);
    }
}

/* Downloads */

static void make_piece(rl_job *job) {
    rl_request *request = (rl_request *)job;
    rl_download *download = &request->reply.download;
    download->offset += request->reply.body.length;
    rl_buffer_release(&request->reply.body);
    download->make(request, download->context);
    rl_connection_enter(request->connection, RL_PHASE_SENDING);
    MHD_resume_connection(request->http);
}

/* The head has gone, so a failure can only show as a body that is short of its length. */
static ssize_t read_download(void *context, uint64_t position, char *out, size_t room) {
    rl_request *request = context;
    const rl_reply *reply = &request->reply;
    if (!reply->download.make || request->server->is_stopping)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    size_t sent = (size_t)(position - reply->download.offset);
    size_t length = reply->body.length - sent < room ? reply->body.length - sent : room;
    if (length)
        memcpy(out, reply->body.data + sent, length);
    else
        hand_to_lane(request, make_piece);
    return (ssize_t)length;
}

/* The reply */

static const char *allowed_methods(rl_request *request) {
    rl_strings methods = {0};
    const char *operand = NULL;
    for (const rl_http_route *route = rl_routes; route->method; route++)
        if (rl_http_route_matches(&operand, route, request->path))
            RL_PUSH(&request->arena, &methods, route->method);
    return rl_join(&request->arena, methods, ", ");
}

/* The page loads only its own files, and no text can become markup or script in it. */
static const char POLICY[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

/* No header holds a client's text, but for a download's name, which is percent-encoded. */
static void add_headers(struct MHD_Response *response, rl_request *request) {
    int status = request->reply.status;
    const char *disposition = request->reply.download.disposition;
    bool has_body = request->reply.body.length > 0 || disposition;
    bool is_influx = request->route && request->route->error_shape != RL_SHAPE_OURS;
    const rl_named headers[] = {
        {"Content-Type", has_body ? request->reply.type : NULL},
        {"Content-Encoding", request->reply.is_packed ? "gzip" : NULL},
        {"Content-Disposition", disposition},
        {"Cache-Control", has_body ? "no-store" : NULL},
        {"X-Content-Type-Options", has_body ? "nosniff" : NULL},
        {"Content-Security-Policy", has_body ? POLICY : NULL},
        {"X-Influxdb-Version", is_influx ? "racklens-" RL_VERSION : NULL},
        {"WWW-Authenticate", status == RL_UNAUTHORIZED ? "Bearer" : NULL},
        {"Allow", status == RL_WRONG_METHOD ? allowed_methods(request) : NULL},
        {"Retry-After", status == RL_BUSY || status == RL_UNAVAILABLE ? "2" : NULL},
    };
    for (size_t i = 0; i < RL_COUNT_OF(headers); i++)
        if (headers[i].value)
            MHD_add_response_header(response, headers[i].name, headers[i].value);
}

/* The body is not copied, since the request outlasts its sending. */
static enum MHD_Result send_reply(rl_request *request) {
    const rl_reply *reply = &request->reply;
    rl_buffer_release(&request->body);
    if (request->caller.name)
        rl_connection_enter(request->connection, RL_PHASE_SENDING);
    request->server->replies[reply->status]++;
    struct MHD_Response *response =
        reply->download.length > reply->body.length
            ? MHD_create_response_from_callback(reply->download.length, SENT_AT_ONCE, read_download,
                                                request, NULL)
            : MHD_create_response_from_buffer(reply->body.length, reply->body.data,
                                              MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    add_headers(response, request);
    enum MHD_Result result = MHD_queue_response(request->http, (unsigned)reply->status, response);
    MHD_destroy_response(response);
    return result;
}

/* libmicrohttpd's calls */

static int socket_of(struct MHD_Connection *http) {
    return MHD_get_connection_info(http, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static void on_connection(void *context, struct MHD_Connection *http, void **connection,
                          enum MHD_ConnectionNotificationCode code) {
    rl_server *server = context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED)
        *connection = rl_connection_add(server->connections, socket_of(http));
    else
        rl_connection_remove(*connection);
}

static enum MHD_Result on_head(void **out, rl_server *server, struct MHD_Connection *http,
                               const char *path, const char *method) {
    rl_connection *connection =
        MHD_get_connection_info(http, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    rl_request *request = *out = connection ? malloc(sizeof *request) : NULL;
    if (!request)
        return MHD_NO;
    *request = (rl_request){.server = server,
                            .http = http,
                            .connection = connection,
                            .socket = socket_of(http),
                            .began_us = rl_steady_us(),
                            .path = path};
    if (!rl_gate_admit(request, method) || !expect_body(request)) {
        rl_connection_linger(connection);
        return send_reply(request);
    }
    if (request->caller.name)
        rl_connection_enter(connection, RL_PHASE_RECEIVING);
    return MHD_YES;
}

/* Called for the head, for each piece of the body, at its end, and again on being resumed. It
 * allows no reply between the first two, so the rest of a body that is too much is dropped. */
static enum MHD_Result on_request(void *server, struct MHD_Connection *http, const char *path,
                                  const char *method, const char *version, const char *piece,
                                  size_t *piece_length, void **context) {
    (void)version;
    rl_request *request = *context;
    if (!request)
        return on_head(context, server, http, path, method);
    if (*piece_length) {
        rl_buffer_append(&request->body, (rl_slice){piece, *piece_length});
        *piece_length = 0;
        return MHD_YES;
    }
    if (request->job.run || !check_body(request, "body"))
        return send_reply(request);
    if (request->route->lane == RL_LANE_NONE) {
        handle(request);
        return send_reply(request);
    }
    hand_to_lane(request, run_job);
    return MHD_YES;
}

static void on_completed(void *server, struct MHD_Connection *http, void **context,
                         enum MHD_RequestTerminationCode code) {
    (void)server, (void)http, (void)code;
    rl_request *request = *context;
    if (!request)
        return;
    rl_connection_enter(request->connection,
                        request->caller.name ? RL_PHASE_IDLE : RL_PHASE_STRANGER);
    rl_buffer_release(&request->body);
    rl_reply_release(request);
    rl_edition_give_back(request->keyring);
    rl_arena_release(&request->arena);
    free(request);
    *context = NULL;
}

/* Starting and stopping */

static unsigned network_threads(void) {
    long wanted = sysconf(_SC_NPROCESSORS_ONLN) / CORES_FOR_THREAD;
    return wanted > MOST_THREADS ? MOST_THREADS : wanted > 1 ? (unsigned)wanted : 0;
}

rl_status rl_daemon_start(rl_server *server, size_t most_connections, rl_error *err) {
    rl_listener *listener = &server->listener;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener->socket, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, network_threads(), NULL},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)most_connections, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES, NULL},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)on_connection, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)on_completed, server},
        {listener->certificate ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0,
         (void *)listener->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, (void *)listener->key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags = MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME |
                     (listener->certificate ? MHD_USE_TLS : 0);
    server->daemon = MHD_start_daemon(flags, 0, NULL, NULL, on_request, server, MHD_OPTION_ARRAY,
                                      options, MHD_OPTION_END);
    listener->socket = -1;
    if (server->daemon)
        return RL_OK;
    if (!listener->certificate)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "libmicrohttpd failed to start");
    rl_error_set(err, RL_ERR_INPUT, NULL, "cannot serve TLS with '%s' and '%s'",
                 server->options.certificate, server->options.key);
    rl_error_hint(err, "the key must be the certificate's, with no passphrase");
    return RL_ERR_INPUT;
}

void rl_daemon_stop(rl_server *server) {
    if (!server->daemon)
        return;
    rl_connections_settle(server->connections);
    MHD_stop_daemon(server->daemon);
}
