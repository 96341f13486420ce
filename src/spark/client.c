/* The numbers of the fields are those in Spark's spark/connect/base.proto and relations.proto. */
#include "spark/client.h"

#include "base/time.h"
#include "spark/channel.h"
#include "spark/protobuf.h"

#include <string.h>
#include <sys/random.h>

enum { REQUEST_SESSION = 1, REQUEST_USER = 2, REQUEST_SERVER_SESSION = 8, USER_ID = 1 };
enum { EXECUTE_PLAN = 3, PLAN_ROOT = 1, RELATION_SQL = 10, SQL_QUERY = 1 };
enum { CONFIG_OPERATION = 3, OPERATION_SET = 1, SET_PAIR = 1, PAIR_KEY = 1, PAIR_VALUE = 2 };
enum { INTERRUPT_TYPE = 4, INTERRUPT_ALL = 1 };

/* How long to wait for a server to stop a statement, and then to end the session. */
static const double FAREWELL_S = 2;

struct rl_spark {
    rl_arena arena;
    rl_spark_options options;
    rl_channel *channel;
    const char *session;
    /* The server's name for it. A server that has restarted, and so lost it, refuses this. */
    const char *server_session;
};

/* Requests */

static rl_rpc *begin(const rl_spark *spark, const char *method, rl_slice own_fields) {
    rl_arena scratch = {0};
    rl_text request = {.arena = &scratch};
    rl_slice user = rl_proto_text(&scratch, USER_ID, spark->options.server.user);
    rl_text_append(&request, rl_proto_text(&scratch, REQUEST_SESSION, spark->session));
    rl_text_append(&request, rl_proto_bytes(&scratch, REQUEST_USER, user));
    rl_text_append(&request, own_fields);
    rl_rpc *rpc = rl_rpc_begin(spark->channel, method, (rl_slice){request.data, request.length});
    rl_arena_release(&scratch);
    return rpc;
}

static rl_rpc *begin_config(const rl_spark *spark, rl_strings settings) {
    rl_arena scratch = {0};
    rl_text pairs = {.arena = &scratch};
    for (size_t i = 0; i + 1 < settings.count; i += 2) {
        rl_text pair = {.arena = &scratch};
        rl_text_append(&pair, rl_proto_text(&scratch, PAIR_KEY, settings.items[i]));
        rl_text_append(&pair, rl_proto_text(&scratch, PAIR_VALUE, settings.items[i + 1]));
        rl_text_append(&pairs,
                       rl_proto_bytes(&scratch, SET_PAIR, (rl_slice){pair.data, pair.length}));
    }
    rl_slice set =
        rl_proto_bytes(&scratch, OPERATION_SET, (rl_slice){rl_text_get(&pairs), pairs.length});
    rl_rpc *rpc = begin(spark, "Config", rl_proto_bytes(&scratch, CONFIG_OPERATION, set));
    rl_arena_release(&scratch);
    return rpc;
}

static rl_rpc *begin_statement(const rl_spark *spark, const char *sql) {
    rl_arena scratch = {0};
    rl_slice plan = rl_proto_text(&scratch, SQL_QUERY, sql);
    plan = rl_proto_bytes(&scratch, PLAN_ROOT, rl_proto_bytes(&scratch, RELATION_SQL, plan));
    rl_text fields = {.arena = &scratch};
    rl_text_append(&fields, rl_proto_bytes(&scratch, EXECUTE_PLAN, plan));
    rl_text_append(&fields, rl_proto_text(&scratch, REQUEST_SERVER_SESSION, spark->server_session));
    rl_rpc *rpc = begin(spark, "ExecutePlan", (rl_slice){fields.data, fields.length});
    rl_arena_release(&scratch);
    return rpc;
}

/* Failures */

static rl_status lost(const rl_spark *spark, const char *cause, rl_error *err) {
    const rl_spark_server *server = &spark->options.server;
    return rl_fail(err, RL_ERR_SYSTEM, NULL, "%s the Spark server at %s: %s",
                   spark->server_session ? "lost" : "cannot connect to", server->place, cause);
}

static rl_status explain_fault(const rl_spark *spark, const rl_rpc *rpc, rl_error *err) {
    lost(spark, rpc->fault, err);
    if (rpc->is_unverified)
        rl_error_hint(err, "if your site has an authority of its own, name its certificate in "
                           "$RACKLENS_SPARK_CA_FILE");
    else if (!spark->server_session)
        rl_error_hint(err, "check that Spark Connect listens there, %s",
                      spark->options.server.uses_tls
                          ? "with TLS"
                          : "and add '/;use_ssl=true' to the address if it has TLS");
    return RL_ERR_SYSTEM;
}

static rl_status explain_refusal(const rl_spark *spark, rl_rpc *rpc, rl_error *err) {
    const rl_spark_server *server = &spark->options.server;
    int status = rpc->outcome.status;
    const char *message = rpc->outcome.message;
    if (status == RL_GRPC_UNAUTHENTICATED || status == RL_GRPC_DENIED) {
        rl_error_set(err, RL_ERR_SYSTEM, NULL, "the Spark server at %s %s", server->place,
                     server->token ? "refused the token" : "wants a token");
        rl_error_hint(err, "put it in $SPARK_CONNECT_AUTHENTICATE_TOKEN, or in the file that "
                           "$RACKLENS_SPARK_TOKEN_FILE names");
        return RL_ERR_SYSTEM;
    }
    if (!message || (server->token && strstr(message, server->token)))
        message = rl_format(&rpc->arena, "gRPC status %d", status);
    bool is_sparks = status == RL_GRPC_INTERNAL || status == RL_GRPC_UNKNOWN;
    if (!is_sparks || !spark->server_session || strstr(message, "[INVALID_HANDLE"))
        return lost(spark, message, err);
    return rl_fail(err, RL_ERR_INPUT, NULL, "Spark: %s", message);
}

/* Waiting */

static void await_briefly(const rl_spark *spark, const rl_rpc *rpc) {
    for (double until_s = rl_steady_s() + FAREWELL_S; !rpc->is_done && rl_steady_s() < until_s;)
        rl_channel_advance(spark->channel);
}

/* The statement's own reply ends once the server has stopped it. */
static rl_status interrupt(rl_spark *spark, const rl_rpc *statement, rl_error *err) {
    if (spark->server_session) {
        rl_rpc *rpc = begin(spark, "Interrupt",
                            rl_proto_number(&spark->arena, INTERRUPT_TYPE, INTERRUPT_ALL));
        await_briefly(spark, statement);
        rl_rpc_end(rpc);
    }
    return rl_fail(err, RL_ERR_CANCELLED, NULL, "cancelled");
}

/* A statement may run for hours without a word, so the server is asked whether it is there. */
typedef struct vigil {
    size_t bytes_heard;
    double heard_s, asked_s;
    rl_rpc *ping;
} vigil;

static bool is_alive(vigil *v, const rl_spark *spark, const rl_rpc *rpc) {
    double patience_s = spark->options.server.patience_s;
    double time_s = rl_steady_s();
    if (rpc->bytes_heard > v->bytes_heard)
        v->heard_s = v->asked_s = time_s;
    v->bytes_heard = rpc->bytes_heard;
    if (v->ping && v->ping->is_done) {
        if (!v->ping->fault && v->ping->outcome.status == RL_GRPC_OK)
            v->heard_s = time_s;
        rl_rpc_end(v->ping);
        v->ping = NULL;
    }
    if (!v->ping && spark->server_session && time_s - v->asked_s > patience_s / 4) {
        v->ping = begin_config(spark, (rl_strings){0});
        v->asked_s = time_s;
    }
    return time_s - v->heard_s < patience_s;
}

static rl_status await(rl_spark *spark, rl_rpc *rpc, rl_error *err) {
    vigil v = {.heard_s = rl_steady_s(), .asked_s = rl_steady_s()};
    rl_status status = RL_OK;
    while (status == RL_OK && !rpc->is_done) {
        rl_channel_advance(spark->channel);
        if (spark->options.is_cancelled(spark->options.context)) {
            status = interrupt(spark, rpc, err);
        } else if (!rpc->is_done && !is_alive(&v, spark, rpc)) {
            status = lost(
                spark,
                rl_format(&rpc->arena, "no answer in %g s", spark->options.server.patience_s), err);
            rl_error_hint(err, "$RACKLENS_SPARK_TIMEOUT sets how long to wait");
        }
    }
    rl_rpc_end(v.ping);
    if (status != RL_OK)
        return status;
    if (rpc->fault)
        return explain_fault(spark, rpc, err);
    return rpc->outcome.status == RL_GRPC_OK ? RL_OK : explain_refusal(spark, rpc, err);
}

static rl_slice body_of(const rl_rpc *rpc) {
    return (rl_slice){rl_text_get(&rpc->body), rpc->body.length};
}

/* Sessions */

static const char *random_uuid(rl_arena *arena) {
    uint16_t parts[8];
    if (getentropy(parts, sizeof parts) != 0)
        return NULL;
    return rl_format(arena, "%04x%04x-%04x-4%03x-8%03x-%04x%04x%04x", parts[0], parts[1], parts[2],
                     parts[3] >> 4, parts[4] >> 4, parts[5], parts[6], parts[7]);
}

static rl_status open_session(rl_spark *spark, rl_error *err) {
    spark->session = random_uuid(&spark->arena);
    if (!spark->session)
        return rl_fail(err, RL_ERR_SYSTEM, NULL, "the system gives no random numbers");
    rl_rpc *rpc = begin_config(spark, spark->options.settings);
    rl_slice name = {0};
    rl_status status = await(spark, rpc, err);
    if (status == RL_OK && !rl_reply_session(&name, body_of(rpc)))
        status = lost(spark, "its reply is not that of Spark 4", err);
    if (status == RL_OK)
        spark->server_session = rl_copy(&spark->arena, name);
    rl_rpc_end(rpc);
    return status;
}

rl_status rl_spark_connect(rl_spark **out, const rl_spark_options *options, rl_error *err) {
    rl_arena arena = {0};
    rl_spark *spark = RL_NEW(&arena, rl_spark);
    *spark = (rl_spark){.arena = arena, .options = *options};
    rl_status status = rl_channel_create(&spark->channel, &spark->options.server, err);
    if (status == RL_OK)
        status = open_session(spark, err);
    *out = status == RL_OK ? spark : NULL;
    if (status != RL_OK)
        rl_spark_close(spark);
    return status;
}

void rl_spark_close(rl_spark *spark) {
    if (!spark)
        return;
    if (spark->server_session) {
        rl_rpc *rpc = begin(spark, "ReleaseSession", rl_slice_of(""));
        await_briefly(spark, rpc);
        rl_rpc_end(rpc);
    }
    rl_channel_destroy(spark->channel);
    rl_arena_release(&spark->arena);
}

rl_status rl_spark_execute(rl_spark *spark, const char *sql, rl_error *err) {
    rl_rpc *rpc = begin_statement(spark, sql);
    rl_status status = await(spark, rpc, err);
    rl_rpc_end(rpc);
    return status;
}

rl_status rl_spark_ask(const char **out, rl_arena *arena, rl_spark *spark, const char *query,
                       rl_error *err) {
    rl_rpc *rpc = begin_statement(spark, query);
    rl_slice cell = {0};
    rl_status status = await(spark, rpc, err);
    if (status == RL_OK && !rl_reply_cell(&cell, body_of(rpc)))
        status = lost(spark, "its reply is malformed", err);
    *out = status == RL_OK && cell.data ? rl_copy(arena, cell) : NULL;
    rl_rpc_end(rpc);
    return status;
}
