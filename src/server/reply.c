#include "server/reply.h"

#include "base/ascii.h"
#include "base/number.h"
#include "net/address.h"
#include "render/json.h"
#include "server/routes.h"

#include <string.h>

enum { MOST_DOWNLOADS = 32 };

static const struct error_name {
    int status;
    const char *ours, *influx;
} error_names[] = {
    {RL_BAD_REQUEST, "usage", "invalid"},
    {RL_UNAUTHORIZED, "unauthorized", "unauthorized"},
    {RL_FORBIDDEN, "forbidden", "forbidden"},
    {RL_NOT_FOUND, "not_found", "not found"},
    {RL_WRONG_METHOD, "usage", "method not allowed"},
    {RL_CONFLICT, "conflict", "conflict"},
    {RL_TOO_LARGE, "usage", "request too large"},
    {RL_WRONG_ENCODING, "usage", "unsupported media type"},
    {RL_UNPROCESSABLE, "no_answer", "unprocessable entity"},
    {RL_BUSY, "busy", "too many requests"},
    {RL_UNAVAILABLE, "busy", "unavailable"},
    {0, "system", "internal error"},
};

void rl_reply_release(rl_request *request) {
    if (request->reply.download.disposition)
        request->server->downloads--;
    rl_buffer_release(&request->reply.body);
    request->reply = (rl_reply){0};
}

/* Errors, chores and news of a change must get through however little room there is, and are
 * small. Downloads are counted instead. */
static bool holds_answers(rl_lane lane) {
    return lane == RL_LANE_QUESTIONS || lane == RL_LANE_BOARDS || lane == RL_LANE_REPLAYS ||
           lane == RL_LANE_HDFS;
}

static rl_buffer *begin(rl_request *request, int status, const char *type) {
    rl_server *server = request->server;
    rl_reply_release(request);
    request->reply = (rl_reply){status, type, .body.longest = SIZE_MAX};
    if (status < RL_BAD_REQUEST && holds_answers(request->route->lane)) {
        request->reply.body.budget = &server->answer_budget;
        request->reply.body.longest = (size_t)server->options.limits.answer_bytes;
    }
    return &request->reply.body;
}

/* Says whether the reply stands. */
static bool finish(rl_request *request) {
    const rl_buffer *body = &request->reply.body;
    if (body->fault == RL_BUFFER_TOO_LONG)
        return rl_refuse(request, RL_UNPROCESSABLE,
                         request->route->lane == RL_LANE_QUESTIONS
                             ? "ask for fewer rows, with --where, --from, --every or --limit"
                             : "its operator can raise that with --max",
                         "the answer is longer than the server's limit of %zu bytes",
                         body->longest);
    return !body->fault || rl_refuse_as_busy(request, "too many answers are being sent");
}

void rl_reply_text(rl_request *request, int status, const char *type, const char *text) {
    rl_buffer_append(begin(request, status, type), rl_slice_of(text));
    finish(request);
}

static int append_json(const char *data, size_t length, void *buffer) {
    return rl_buffer_append(buffer, (rl_slice){data, length}) ? 0 : -1;
}

void rl_reply_json(rl_request *request, int status, json_t *json) {
    if (!json) {
        rl_refuse(request, RL_FAILED, NULL, "the reply cannot be written as JSON");
        return;
    }
    rl_buffer *body = begin(request, status, RL_JSON_TYPE);
    json_dump_callback(json, append_json, body, JSON_COMPACT);
    json_decref(json);
    rl_buffer_append(body, rl_slice_of("\n"));
    finish(request);
}

static rl_status write_through(rl_request *request, FILE *stream, rl_reply_writer *write,
                               void *context, rl_error *err) {
    rl_status status = RL_OK;
    if (stream) {
        status = write(stream, context, err);
        fclose(stream);
    }
    return finish(request) ? status : RL_OK;
}

rl_status rl_reply_stream(rl_request *request, const char *type, rl_reply_writer *write,
                          void *context, rl_error *err) {
    FILE *stream = rl_buffer_stream(begin(request, RL_DONE, type));
    return write_through(request, stream, write, context, err);
}

static bool takes_gzip(const rl_request *request) {
    const char *header = rl_request_header(request, "Accept-Encoding");
    for (rl_slice rest = rl_slice_of(header ? header : ""); rest.data;) {
        rl_slice choice = rl_slice_cut(&rest, ',');
        if (!rl_is_word(rl_slice_trim(rl_slice_cut(&choice, ';')), "gzip"))
            continue;
        double weight = 1;
        if (choice.data)
            rl_slice_cut(&choice, '=');
        return !choice.data || (rl_number_parse(&weight, choice) && weight > 0);
    }
    return false;
}

rl_status rl_reply_packed(rl_request *request, const char *type, rl_reply_writer *write,
                          void *context, rl_error *err) {
    if (!takes_gzip(request))
        return rl_reply_stream(request, type, write, context, err);
    FILE *stream = rl_buffer_gzip_stream(begin(request, RL_DONE, type));
    request->reply.is_packed = true;
    return write_through(request, stream, write, context, err);
}

typedef struct rendering {
    rl_renderer *render;
    rl_cursor *rows;
    const rl_render_options *options;
} rendering;

static rl_status write_rows(FILE *stream, void *context, rl_error *err) {
    const rendering *r = context;
    return r->render(stream, r->rows, r->options, err);
}

rl_status rl_reply_rows(rl_request *request, rl_cursor *rows, const char *format,
                        const rl_render_options *options, rl_error *err) {
    bool is_csv = rl_equal(format, "csv");
    rendering r = {is_csv                        ? rl_render_csv
                   : rl_equal(format, "records") ? rl_render_records
                                                 : rl_render_json,
                   rows, options};
    return rl_reply_stream(request, is_csv ? "text/csv; charset=utf-8" : RL_JSON_TYPE, write_rows,
                           &r, err);
}

/* Downloads */

void rl_reply_download(rl_request *request, const char *name, uint64_t length, rl_piece_maker *make,
                       void *context) {
    rl_text disposition = {.arena = &request->arena};
    rl_text_add(&disposition, "attachment; filename*=UTF-8''");
    rl_url_encode(&disposition, name, ".");
    begin(request, RL_DONE, "application/octet-stream")->longest = RL_PIECE_BYTES;
    request->reply.download = (rl_download){rl_text_get(&disposition), length, 0, make, context};
    if (++request->server->downloads > MOST_DOWNLOADS)
        rl_refuse_as_busy(request, "too many downloads are under way");
    else if (length)
        make(request, context);
}

/* Errors */

static void print_member(rl_printer *printer, const char *opening, const char *text) {
    rl_print(printer, opening);
    rl_print_json_string(printer, text[0] ? text : NULL);
}

static void print_error(rl_printer *printer, rl_error_shape shape, int status,
                        const rl_error *err) {
    const struct error_name *name = error_names;
    while (name->status && name->status != status)
        name++;
    char both[sizeof err->message + sizeof err->hint + 2];
    snprintf(both, sizeof both, "%s%s%s", err->message, err->hint[0] ? "; " : "", err->hint);
    switch (shape) {
    case RL_SHAPE_OURS:
        print_member(printer, "{\"version\":1,\"status\":", name->ours);
        print_member(printer, ",\"message\":", err->message);
        print_member(printer, ",\"hint\":", err->hint);
        break;
    case RL_SHAPE_INFLUX_1:
        print_member(printer, "{\"error\":", both);
        break;
    case RL_SHAPE_INFLUX_2:
        print_member(printer, "{\"code\":", name->influx);
        print_member(printer, ",\"message\":", both);
        break;
    }
    rl_print(printer, "}\n");
}

bool rl_refuse_for(rl_request *request, int status, const rl_error *err) {
    rl_printer printer = {.file = rl_buffer_stream(begin(request, status, RL_JSON_TYPE))};
    if (printer.file) {
        print_error(&printer, request->route ? request->route->error_shape : RL_SHAPE_OURS, status,
                    err);
        rl_printer_flush(&printer, NULL);
        fclose(printer.file);
    }
    return false;
}

bool rl_refuse(rl_request *request, int status, const char *hint, const char *format, ...) {
    rl_error err = {0};
    va_list args;
    va_start(args, format);
    vsnprintf(err.message, sizeof err.message, format, args);
    va_end(args);
    rl_error_hint(&err, "%s", hint ? hint : "");
    return rl_refuse_for(request, status, &err);
}

/* Telegraf's output for InfluxDB 1 drops a batch at any status from 400 to 499, 429 included. */
static bool drops_on_429(const rl_request *request) {
    const char *agent = rl_request_header(request, "User-Agent");
    return request->route->error_shape == RL_SHAPE_INFLUX_1 && agent &&
           strcasestr(agent, "telegraf");
}

bool rl_refuse_as_busy(rl_request *request, const char *cause) {
    bool is_stopping = request->server->is_stopping;
    return rl_refuse(request, is_stopping || drops_on_429(request) ? RL_UNAVAILABLE : RL_BUSY,
                     "try again shortly", "%s", is_stopping ? "the server is stopping" : cause);
}

bool rl_refuse_as_failure(rl_request *request, int status, const char *what, const rl_error *err) {
    const char *place = !err->file[0] ? ""
                        : err->line   ? rl_format(&request->arena, "%s:%d: ", err->file, err->line)
                                      : rl_format(&request->arena, "%s: ", err->file);
    rl_server_log(request->server, "%s: %s%s", what, place, err->message);
    if (request->caller.scope.rights & RL_MAY_ADMINISTER)
        return rl_refuse(request, status, err->hint, "%s: %s%s", what, place, err->message);
    return rl_refuse(request, status, "the server's log has the cause", "%s", what);
}
