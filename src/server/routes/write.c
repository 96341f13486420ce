/* The part of InfluxDB's interface that its writers use. Databases, buckets, organisations and
 * retention policies are accepted and ignored, since a store is one whole. */
#include "base/ascii.h"
#include "base/time.h"
#include "ingest/points.h"
#include "server/routes.h"

#include <string.h>
#include <strings.h>

#define SECOND_NS INT64_C(1000000000)

static bool read_precision(int64_t *out_ns, rl_request *request) {
    static const struct {
        const char *name;
        int64_t ns;
    } units[] = {
        {"ns", 1},
        {"n", 1},
        {"us", 1000},
        {"u", 1000},
        {"µ", 1000},
        {"µs", 1000},
        {"ms", 1000000},
        {"s", SECOND_NS},
        {"m", 60 * SECOND_NS},
        {"h", 3600 * SECOND_NS},
    };
    const char *name = rl_request_parameter(request, "precision");
    if (!name || !*name)
        return true;
    for (size_t i = 0; i < RL_COUNT_OF(units); i++) {
        if (rl_equal(units[i].name, name)) {
            *out_ns = units[i].ns;
            return true;
        }
    }
    return rl_refuse(request, RL_BAD_REQUEST, "it is ns, us, ms, s, m or h",
                     "there is no precision '%s'", name);
}

/* Clients drop a batch at 400 and 422, and send it again at 429 and from 500. */
static void refuse_write(rl_request *request, rl_points_outcome outcome, const rl_error *err) {
    switch (outcome.refusal) {
    case RL_REFUSED_MALFORMED:
        if (!outcome.bad_lines) { /* it is the store that refuses, so no line was kept */
            rl_refuse_for(request, RL_UNPROCESSABLE, err);
            break;
        }
        rl_refuse(request, RL_BAD_REQUEST, err->hint, "%sunable to parse %zu of the lines: %s",
                  outcome.rows ? "partial write: " : "", outcome.bad_lines, err->message);
        break;
    case RL_REFUSED_FORBIDDEN:
        rl_refuse_for(request, RL_FORBIDDEN, err);
        break;
    case RL_REFUSED_PAST_LIMIT:
        rl_server_log(request->server, "refused a write by %s: %s", request->caller.name,
                      err->message);
        rl_refuse_for(request, RL_UNPROCESSABLE, err);
        break;
    case RL_REFUSED_BUSY:
        rl_refuse_as_busy(request, "the store is behind with its sealing");
        break;
    case RL_REFUSED_DISK_FULL:
        rl_refuse_as_failure(request, RL_DISK_FULL, "the store's disk is full", err);
        break;
    case RL_REFUSED_FOR_FAILURE:
        rl_refuse_as_failure(request, RL_FAILED, "a write failed", err);
        break;
    }
}

void rl_handle_write(rl_request *request) {
    rl_points_options options = {.format = RL_POINTS_INFLUX,
                                 .now_us = rl_time_now(),
                                 .allowed_nodes = request->caller.scope.nodes};
    if (!read_precision(&options.precision_ns, request))
        return;
    rl_points_outcome outcome = {0};
    rl_error err;
    rl_status status = rl_ingest_points(&outcome, request->server->store,
                                        rl_buffer_bytes(&request->body), &options, &err);
    request->server->bad_lines += (long long)outcome.bad_lines;
    if (status == RL_OK)
        rl_reply_text(request, RL_NO_CONTENT, NULL, "");
    else
        refuse_write(request, outcome, &err);
}

static bool creates_database(const char *statement) {
    static const char *const spellings[] = {"create database", "create+database",
                                            "create%20database"};
    for (size_t i = 0; i < RL_COUNT_OF(spellings); i++)
        if (strncasecmp(statement, spellings[i], strlen(spellings[i])) == 0)
            return true;
    return false;
}

/* The statement is in the URL or in a form. It is never run. */
void rl_handle_influxql(rl_request *request) {
    const char *statement = rl_request_parameter(request, "q");
    for (rl_slice form = rl_buffer_bytes(&request->body); !statement && form.data;) {
        rl_slice field = rl_slice_cut(&form, '&');
        if (rl_slice_strip_start(&field, "q="))
            statement = rl_copy(&request->arena, field);
    }
    if (statement && creates_database(statement))
        rl_reply_text(request, RL_DONE, RL_JSON_TYPE, "{\"results\":[{\"statement_id\":0}]}\n");
    else
        rl_refuse(request, RL_BAD_REQUEST, "ask questions at /api/v1/query",
                  "the only InfluxQL here is CREATE DATABASE, which does nothing");
}
